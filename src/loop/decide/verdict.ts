import type { Checkpoint } from '../../git/checkpoints.ts';
import type { RunEvent } from '../../run/journal/events.ts';
import { type Audit, hasPassed } from '../../run/results.ts';
import { closeRound, pause } from '../../run/round-end.ts';
import { type Run, runningRound } from '../../run/state.ts';

const MAX_NAMED_WAIVERS = 8;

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
