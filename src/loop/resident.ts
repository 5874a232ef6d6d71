import { type Answer, combine } from '../codex/answers.ts';
import type { ToolCall, ToolEvent } from '../codex/tool-events.ts';
import type { Project } from '../run/project.ts';
import { type Run, runningRound } from '../run/state.ts';
import { briefOf } from './brief.ts';
import { objectionTo } from './guards.ts';
import { deliverNews, hasNews } from './news.ts';
import { reviewBriefOf } from './review.ts';

/** Answers the events that come with every tool call. It lives as long as its thread. */
export function residentHandler(project: Project): (event: ToolEvent) => Promise<Answer> {
  /** Subagents whose brief went with their compaction. Codex takes no context at that event, so it comes later. */
  const unbriefed = new Set<string>();

  const rebrief = async (run: Run, agent: string): Promise<Answer> => {
    if (!unbriefed.delete(agent)) return {};
    const round = runningRound(run);
    if (round?.agent === agent) return { context: briefOf(run, round) };
    return run.reviewer?.agent === agent ? { context: await reviewBriefOf(project, run, run.reviewer.subject) } : {};
  };

  const inRun = async (call: ToolCall, run: Run): Promise<Answer> => {
    const refuse = call.kind === 'before-tool' ? objectionTo(call, run, project.repo.root, Date.now()) : undefined;
    if (call.agent) return combine(await rebrief(run, call.agent), { refuse });
    return combine(hasNews(run) ? await deliverNews(project, call.session) : {}, { refuse });
  };

  return async (event) => {
    if (event.kind === 'compacted') {
      if (event.agent) unbriefed.add(event.agent);
      return {};
    }
    const run = project.store.latest();
    return run ? inRun(event, run) : {};
  };
}
