import type { Checkpoint } from '../../git/checkpoints.ts';
import type { Ended, RunEvent } from '../../run/journal/events.ts';
import { type Audit, hasPassed } from '../../run/results.ts';
import { type Run, runningRound } from '../../run/state.ts';
import { clip, count } from '../../system/text.ts';
import { pause } from './decision.ts';

const MAX_CLAIM_KEPT = 2000;
const MAX_NAMED_WAIVERS = 8;

/** Ends the running round, and pauses the run if that is one failure too many. */
export function closeRound(run: Run, ending: Omit<Ended, 'type' | 'n'>): RunEvent[] {
  const round = runningRound(run);
  if (!round) return [];
  const failures = run.counts.failures + 1;
  const enough = ending.strike && failures >= run.policy.maxFailures && run.status === 'open';
  return [
    { type: 'ended', n: round.n, ...ending, claim: ending.claim && clip(ending.claim, MAX_CLAIM_KEPT) },
    ...(enough ? [pause('limit', `${count(failures, 'round')} in a row did not pass (max_failures)`)] : []),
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

/** The waivers that would turn this audit into a pass; none if anything else is wrong. */
export function missingWaivers({ failures }: Audit): string[] {
  if (failures.some(({ waiver }) => waiver === undefined)) return [];
  // A name waives less than its file does, unless the file has to be waived anyway.
  const paths = new Set(failures.flatMap(({ waiver, tests }) => (tests ? [] : (waiver as string))));
  const named = failures.flatMap(({ waiver = '', tests = [] }) => (paths.has(waiver) ? [] : tests));
  const subjects = [...new Set([...paths, ...named])];
  return subjects.length <= MAX_NAMED_WAIVERS ? subjects : [...new Set(failures.map(({ waiver }) => waiver as string))];
}

export function deservesRepair(run: Run, audit: Audit): boolean {
  const repairs = runningRound(run)?.repairs ?? Number.POSITIVE_INFINITY;
  return audit.failures.length > 0 && !audit.cannotRun && repairs < run.policy.repairs;
}

/** The verdict follows from the audit alone. `claim` is kept for the record. */
export function concludeRound(run: Run, audit: Audit, saved: Checkpoint, claim: string): RunEvent[] {
  const record = { audit, saved, claim };
  if (audit.cannotRun) {
    const ended = closeRound(run, { ...record, verdict: 'interrupted', reasons: [audit.cannotRun], strike: false });
    return [...ended, pause('cannot-run', audit.cannotRun)];
  }
  if (hasPassed(audit)) return closeRound(run, { ...record, verdict: 'pass', reasons: [], strike: false });
  const reasons = audit.failures.map(({ text }) => text);
  return closeRound(run, { ...record, verdict: 'fail', reasons, strike: missingWaivers(audit).length === 0 });
}
