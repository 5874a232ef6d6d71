import type { Answer } from '../../hosts/answer.ts';
import type { Origin } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { type Run, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { briefOf, lessonsFor, meansOf } from '../brief.ts';
import { reviewBriefOf } from '../reviewer-brief.ts';

/** For a subagent whose brief went with its compaction. */
export async function briefAgain(project: Project, host: Host, run: Run, origin: Origin): Promise<Answer> {
  const round = runningRound(run);
  if (round?.agent === origin.agent) {
    const means = meansOf(project, host.reachesOut(project, round.transcript), true);
    return { context: briefOf(run, round, { means, lessons: await lessonsFor(project, round) }) };
  }
  if (run.reviewer?.agent !== origin.agent) return {};
  return { context: await reviewBriefOf(project, run, run.reviewer.subject) };
}
