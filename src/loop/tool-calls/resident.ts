import { type Answer, combine } from '../../hosts/answer.ts';
import type { ToolCall, ToolEvent } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { type Run, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { runAsOf } from '../../recovery/sleep.ts';
import { deliverNews, hasNews } from '../news.ts';
import type { EditWatcher } from './after-edit.ts';
import { approval, objectionTo } from './guards.ts';
import { mayEdit } from './may-edit.ts';

/** Answers the events that come with every tool call. It lives as long as its thread. */
export function residentHandler(project: Project, host: Host): (event: ToolEvent) => Promise<Answer> {
  /** Subagents whose brief went with their compaction. It comes back with their next call. */
  const unbriefed = new Set<string>();

  let watching: { agent: string; watcher: Promise<EditWatcher> } | undefined;

  const afterEdit = async (call: ToolCall, run: Run): Promise<Answer> => {
    const round = runningRound(run);
    if (call.kind !== 'after-tool' || round?.agent !== call.agent || !mayEdit(call)) return {};
    // The parsers are loaded only now, since most threads never edit in a round.
    if (watching?.agent !== round.agent) {
      watching = {
        agent: round.agent,
        watcher: import('./after-edit.ts').then(({ editWatcher }) => editWatcher(project, host)),
      };
    }
    return (await watching.watcher)(call, run, round);
  };

  const inRun = async (call: ToolCall, run: Run, now: number): Promise<Answer> => {
    const refuse = call.kind === 'before-tool' ? objectionTo(call, run, project.repo.root, now) : undefined;
    if (call.agent) {
      const said = refuse ? { refuse } : await afterEdit(call, run);
      if (!unbriefed.delete(call.agent)) return said;
      return combine(await (await import('../session/brief-again.ts')).briefAgain(project, host, run, call), said);
    }
    return combine(hasNews(run) ? await deliverNews(project, call.session) : {}, { refuse });
  };

  return async (event) => {
    if (event.kind === 'compacted') {
      if (event.agent && event.lostBrief) unbriefed.add(event.agent);
      return {};
    }
    const now = Date.now();
    const run = await runAsOf(project, now);
    if (!run) return {};
    const answer = await inRun(event, run, now);
    return event.mayAsk ? combine(answer, approval(project, host, run, event)) : answer;
  };
}
