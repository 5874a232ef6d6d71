import { NO_ROUND } from '../../../templates/executor.ts';
import { executorCaches } from '../../audit/execute/packages.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/codex/events.ts';
import type { Decision } from '../../run/journal/store.ts';
import type { Project } from '../../run/project.ts';
import { forgetPrompts } from '../../run/prompts.ts';
import { type Round, runningRound, unsettledRound } from '../../run/state.ts';
import { removeNext } from '../../run/state-folder.ts';
import { briefOf, setbackOf } from '../brief.ts';
import { logsPath, sessionFolder, unfinishedRun } from './turn.ts';

/** Binds the sealed contract to the agent that has just started, and briefs it. */
export async function onExecutorStart(project: Project, event: EventOf<'agent-start'>, agent: string): Promise<Answer> {
  const current = unfinishedRun(project);
  if (!current) return { context: NO_ROUND };
  const { run, previous } = await project.store.update(current.id, (now): Decision & { previous?: Round | null } => {
    if (now.sealed?.turn.session !== event.session || runningRound(now))
      return { events: [{ type: 'dismissed', agent }] };
    // Before the round shows as started, because the manager may then write the next contract.
    removeNext(sessionFolder(project, now.sealed.turn));
    const deadline = Date.now() + now.policy.executorTimeout * 1000;
    return {
      events: [{ type: 'started', agent, transcript: event.transcript, deadline }],
      previous: unsettledRound(now),
    };
  });
  const round = runningRound(run);
  if (round?.agent !== agent) return { context: NO_ROUND };
  // The run holds the user's words now; they are no part of the next run's request.
  forgetPrompts(project.repo.privateDir, event.session);
  const setback = setbackOf(previous ?? null, logsPath(project, run));
  return { context: briefOf(run, round, { setback, caches: executorCaches(project, event.transcript) }) };
}
