import type { Checkpoint } from '../git/checkpoints.ts';
import { keep } from '../git/checkpoints.ts';
import { snapshot } from '../git/snapshot.ts';
import { describeFailure, type ModelFailure } from '../hosts/model-failure.ts';
import { transcriptsOf } from '../hosts/transcripts.ts';
import type { RunEvent, Turn } from '../journal/events.ts';
import {
  closeRound,
  interruption,
  RUNNER_KILLED,
  sessionEnded,
  timeOut,
  USER_INTERRUPTED,
} from '../journal/round-end.ts';
import { isUnfinished, type Round, type Run, runningRound } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { isAlive } from '../system/liveness.ts';
import { lastSignOfLife, treeLeft } from './last-sign.ts';
import { runAsOf } from './sleep.ts';

/** What can be seen of a running round from outside it. */
export interface Signs {
  now: number;
  auditAlive: boolean;
  hostGone: boolean;
  executorEnded: boolean;
  /** The user ended it, on a host that has no hook for that. */
  interrupted?: boolean;
  /** The model request that ended the executor. */
  failure?: ModelFailure;
}

function signsOf({ auditor, turn, transcript }: Round, now: number): Signs {
  const { turnHasEnded, turnFailure, wasInterrupted } = transcriptsOf(turn.agent);
  const executorEnded = transcript !== null && turnHasEnded(transcript);
  return {
    now,
    auditAlive: auditor !== null && isAlive(auditor),
    hostGone: turn.host !== null && !isAlive(turn.host),
    executorEnded,
    interrupted: executorEnded && wasInterrupted?.(transcript),
    failure: executorEnded ? turnFailure(transcript) : undefined,
  };
}

/** `run` waits a limit out and ends at a lasting error. In plain `codex`, only the count of failures stops the tries. */
const isExcused = (cause: ModelFailure | string, turn: Turn | null): boolean =>
  typeof cause !== 'string' && cause.kind !== 'passing' && turn?.unattended === true;

/** Closes the running round of an executor whose model request failed, or whose program did for this reason. */
export function executorFailed(run: Run, cause: ModelFailure | string): RunEvent[] {
  const reasons = [typeof cause === 'string' ? cause : describeFailure('executor', cause)];
  return closeRound(run, { verdict: 'interrupted', reasons, strike: !isExcused(cause, run.round?.turn ?? null) });
}

/** Likewise for a review. */
export function reviewFailed({ reviewer, turn }: Run, cause: ModelFailure | string): RunEvent[] {
  if (!reviewer) return [];
  const findings = [typeof cause === 'string' ? cause : describeFailure('reviewer', cause)];
  const review = { ...reviewer.subject, verdict: 'unreviewed', findings } as const;
  return [{ type: 'reviewed', review, excused: isExcused(cause, turn) || undefined }];
}

/** An executor that `run` starts itself has no transcript, and `run` is its host. */
const hostsEnd = ({ turn, transcript }: Round): string =>
  turn.unattended && !transcript ? RUNNER_KILLED : sessionEnded(turn.agent);

/** Closes a running round that can no longer reach a verdict. Codex sends no event for any of these ends. */
export function closeIfDead(run: Run, signs: Signs): RunEvent[] {
  const round = runningRound(run);
  if (!round || signs.auditAlive) return [];
  if (signs.failure) return executorFailed(run, signs.failure);
  if (signs.hostGone) return interruption(run, hostsEnd(round));
  if (signs.interrupted) return interruption(run, USER_INTERRUPTED);
  if (round.auditor)
    return closeRound(run, { verdict: 'interrupted', reasons: ['its audit was cut short'], strike: true });
  if (signs.now > round.deadline) return timeOut(run);
  if (!signs.executorEnded) return [];
  return closeRound(run, { verdict: 'interrupted', reasons: ['the executor failed or was stopped'], strike: true });
}

function closeFailedReview(run: Run): RunEvent[] {
  const failure = run.reviewer?.transcript && transcriptsOf(run.turn?.agent).turnFailure(run.reviewer.transcript);
  return failure ? reviewFailed(run, failure) : [];
}

export function overdueEvents(run: Run, now = Date.now()): RunEvent[] {
  const round = runningRound(run);
  return round ? closeIfDead(run, signsOf(round, now)) : isUnfinished(run) ? closeFailedReview(run) : [];
}

/** `overdueEvents`, with the time at which a round really ended. */
export function endsOverdue(project: Project, run: Run, now = Date.now()): RunEvent[] {
  return overdueEvents(run, now).map((event) =>
    event.type === 'ended' ? { ...event, lastSeen: lastSignOfLife(project, run, run.round as Round) } : event,
  );
}

/** Nothing while its executor may still be editing, or if no snapshot can be had. */
async function attemptOf(project: Project, run: Run, now: number): Promise<Checkpoint | undefined> {
  const round = runningRound(run);
  const signs = round && signsOf(round, now);
  if (!round || !(signs?.hostGone || signs?.executorEnded)) return undefined;
  const { repo } = project;
  const { tree } = await snapshot(repo, run.base.tree);
  const left = await treeLeft(repo, round.tree ?? run.base.tree, tree, lastSignOfLife(project, run, round));
  return keep(repo, left, { run: run.id, label: `attempt-${round.n}`, parent: run.base.commit });
}

/** After this, a round that is still running is live. With `patienceMs`, there is no time to keep its files. */
export async function closeDeadRound(project: Project, patienceMs?: number): Promise<void> {
  const now = Date.now();
  const run = await runAsOf(project, now, patienceMs);
  if (!run || overdueEvents(run, now).length === 0) return;
  const saved = patienceMs === undefined ? await attemptOf(project, run, now).catch(() => undefined) : undefined;
  await project.store.update(run.id, (latest) => ({
    events: endsOverdue(project, latest, now).map((event) =>
      event.type === 'ended' && event.n === run.round?.n ? { ...event, saved } : event,
    ),
  }));
}
