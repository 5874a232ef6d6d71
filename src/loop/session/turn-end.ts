import { policyDigest } from '../../config/policy.ts';
import { keep } from '../../git/checkpoints.ts';
import { currentBranch } from '../../git/repository.ts';
import { snapshot } from '../../git/snapshot.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { transcriptsOf } from '../../hosts/transcripts.ts';
import { interruption, sessionEnded, USER_INTERRUPTED } from '../../journal/round-end.ts';
import { isUnfinished, type Run, runningRound } from '../../journal/state.ts';
import { leavePlan } from '../../project/checklist-file.ts';
import type { Project } from '../../project/project.ts';
import { unfinishedRun } from '../../project/project.ts';
import { isAlive, type ProcessId } from '../../system/liveness.ts';
import { drives, untoldNotes } from '../news.ts';
import { type ManagersExit, meansToFinish } from './next-file.ts';

/** Where `run` is itself the host, it asks only once its agents are gone. */
const mayHaveAgents = (host: ProcessId | null): boolean => host === null || (host.pid !== process.pid && isAlive(host));

/** Whether a session other than this one is in the middle of a turn of the run. */
export function drivenElsewhere({ turn }: Run, session: string | null): boolean {
  return turn !== null && turn.session !== session && mayHaveAgents(turn.host);
}

/** A note that came at the last moment must not be lost to a run that completes without anyone reading it. */
export function noteWaits(run: Run, session: string, exit: ManagersExit): boolean {
  const finishing = run.status === 'open' && !runningRound(run) && meansToFinish(exit);
  return finishing && drives(run, session) && untoldNotes(run).some(({ round }) => round === null);
}

/** An executor outlives its round when that is closed over its head, and may go on editing. */
function executorMayBeLive({ round }: Run): boolean {
  if (round?.verdict !== 'interrupted' && round?.verdict !== 'running') return false;
  if (!mayHaveAgents(round.turn.host)) return false;
  return round.transcript === null || !transcriptsOf(round.turn.agent).turnHasEnded(round.transcript);
}

/** The present tree, with a ref so that a `git gc` between turns cannot take it. */
async function keptTree({ repo }: Project, run: Run): Promise<string> {
  const { tree } = await snapshot(repo, run.base.tree);
  if (tree !== run.base.tree && tree !== run.round?.saved?.tree) await keep(repo, tree, { run: run.id, label: 'left' });
  return tree;
}

/**
 * Records how the turn left things, which is what later tells the user's changes from an agent's.
 * With no `session`, it ends only a turn whose host is gone.
 */
export async function endTurn(project: Project, session: string | null): Promise<void> {
  const run = unfinishedRun(project);
  if (!run || drivenElsewhere(run, session)) return;
  // On another branch the earlier record stays, so that switching back finds things as they were.
  const away = (await currentBranch(project.repo)) !== run.branch;
  let { left } = run;
  if (executorMayBeLive(run)) left = null;
  else if (!away) {
    left = { tree: await keptTree(project, run), policy: policyDigest(project.root) };
    leavePlan(project, run.plan);
  }
  await project.store.update(run.id, (now) => ({
    events: isUnfinished(now) && now.updatedAt === run.updatedAt ? [{ type: 'turn-ended', left }] : [],
  }));
}

/** Esc, or the end of the session. Codex gives these hooks three seconds, so the round is closed first. */
export async function onInterrupt(
  project: Project,
  host: Host,
  event: EventOf<'interrupt' | 'session-end'>,
): Promise<Answer> {
  const run = unfinishedRun(project);
  if (!run) return {};
  const reason = event.kind === 'interrupt' ? USER_INTERRUPTED : sessionEnded(host.name);
  await project.store.update(run.id, (now) => {
    const round = runningRound(now);
    return { events: round?.turn.session === event.session && !round.auditor ? interruption(now, reason) : [] };
  });
  // After a turn that ended well, the changes since are the user's and must stay so.
  if (event.kind === 'interrupt' || run.turn?.session === event.session) await endTurn(project, event.session);
  return {};
}
