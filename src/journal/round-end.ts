// The events that end a round, for the loop and for recovery alike.
import { agentTitle } from '../hosts/worker.ts';
import { clip, count } from '../system/text.ts';
import type { Ended, Pause, RunEvent } from './events.ts';
import { type Run, runningRound } from './state.ts';

const MAX_CLAIM_KEPT = 2000;

export const pause = (cause: Pause['cause'], why: string): RunEvent => ({ type: 'paused', pause: { cause, why } });

/** Ends the running round, and pauses the run if that is one failure too many. */
export function closeRound(run: Run, ending: Omit<Ended, 'type' | 'n'>): RunEvent[] {
  const round = runningRound(run);
  if (!round) return [];
  const failures = run.counts.failures + 1;
  const enough = ending.strike && failures >= run.policy.maxFailures && run.status === 'open';
  // With no audit to look at, the pause is all that says what went wrong.
  const last = ending.verdict === 'interrupted' ? `; the last time, ${ending.reasons[0]}` : '';
  return [
    { type: 'ended', n: round.n, ...ending, claim: ending.claim && clip(ending.claim, MAX_CLAIM_KEPT) },
    ...(enough ? [pause('limit', `${count(failures, 'round')} in a row did not pass (max_failures)${last}`)] : []),
  ];
}

export function interruption(run: Run, reason: string): RunEvent[] {
  return closeRound(run, { verdict: 'interrupted', reasons: [reason], strike: false });
}

export function timeOut(run: Run): RunEvent[] {
  const reasons = [`the executor timed out after ${run.policy.executorTimeout} s (executor_timeout)`];
  return closeRound(run, { verdict: 'interrupted', reasons, strike: true });
}

export function branchChange(run: Run, branch: string | null): string | undefined {
  const name = (value: string | null) => value ?? 'a detached HEAD';
  return branch === run.branch ? undefined : `the branch changed from ${name(run.branch)} to ${name(branch)}`;
}

export const USER_INTERRUPTED = 'the user interrupted the turn';

export const RUNNER_KILLED = 'the unattended run was killed';

export const sessionEnded = (agent: string | undefined): string => `its ${agentTitle(agent)} session ended`;
