import { type Answer, combine } from '../../hosts/answer.ts';
import type { ToolCall, ToolEvent } from '../../hosts/codex/tool-events.ts';
import { runAsOf } from '../../recovery/sleep.ts';
import type { Project } from '../../run/project.ts';
import { type Run, runningRound } from '../../run/state.ts';
import { briefOf } from '../brief.ts';
import { deliverNews, hasNews } from '../news.ts';
import type { EditWatcher } from './after-edit.ts';
import { objectionTo } from './guards.ts';
import { mayEdit } from './may-edit.ts';

/** Answers the events that come with every tool call. It lives as long as its thread. */
export function residentHandler(project: Project): (event: ToolEvent) => Promise<Answer> {
  /** Subagents whose brief went with their compaction. Codex takes no context at that event, so it comes later. */
  const unbriefed = new Set<string>();

  const rebrief = async (run: Run, agent: string): Promise<Answer> => {
    if (!unbriefed.delete(agent)) return {};
    const round = runningRound(run);
    if (round?.agent === agent) {
      const { executorCaches } = await import('../../audit/execute/packages.ts');
      const lessons = await (await import('../experience.ts')).lessonsFor(project, round);
      return { context: briefOf(run, round, { caches: executorCaches(project, round.transcript), lessons }) };
    }
    if (run.reviewer?.agent !== agent) return {};
    const { reviewBriefOf } = await import('../review.ts');
    return { context: await reviewBriefOf(project, run, run.reviewer.subject) };
  };

  let watching: { agent: string; watcher: Promise<EditWatcher> } | undefined;

  const afterEdit = async (call: ToolCall, run: Run): Promise<Answer> => {
    const round = runningRound(run);
    if (call.kind !== 'after-tool' || round?.agent !== call.agent || !mayEdit(call)) return {};
    // The parsers are loaded only now, since most threads never edit in a round.
    if (watching?.agent !== round.agent) {
      watching = {
        agent: round.agent,
        watcher: import('./after-edit.ts').then(({ editWatcher }) => editWatcher(project)),
      };
    }
    return (await watching.watcher)(call, run, round);
  };

  const inRun = async (call: ToolCall, run: Run, now: number): Promise<Answer> => {
    const refuse = call.kind === 'before-tool' ? objectionTo(call, run, project.repo.root, now) : undefined;
    if (call.agent) {
      const said = refuse ? { refuse } : await afterEdit(call, run);
      return combine(await rebrief(run, call.agent), said);
    }
    return combine(hasNews(run) ? await deliverNews(project, call.session) : {}, { refuse });
  };

  return async (event) => {
    if (event.kind === 'compacted') {
      if (event.agent) unbriefed.add(event.agent);
      return {};
    }
    const now = Date.now();
    const run = await runAsOf(project, now);
    return run ? inRun(event, run, now) : {};
  };
}
