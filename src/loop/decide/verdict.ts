import { askForTests, sentBack } from '../../../templates/executor.ts';
import { evidenceOf } from '../../../templates/manager.ts';
import type { Checkpoint } from '../../git/checkpoints.ts';
import type { RunEvent } from '../../journal/events.ts';
import { type Audit, hasPassed } from '../../journal/results.ts';
import { closeRound, interruption, pause, timeOut } from '../../journal/round-end.ts';
import { type Round, type Run, runningRound } from '../../journal/state.ts';
import { lessonsIn } from '../../lessons/message.ts';
import { describeGaps } from '../../report/new-code.ts';
import { messageOf } from '../../system/errors.ts';
import type { ProcessId } from '../../system/liveness.ts';
import { clip, oneLine } from '../../system/text.ts';
import { type Decision, refusal, silently } from './decision.ts';

const MAX_NAMED_WAIVERS = 8;

/** An executor that ends after its deadline gets no audit. */
export function beginAudit(run: Run, auditor: ProcessId, now: number): Decision {
  const { deadline } = runningRound(run) as Round;
  return silently(now > deadline ? timeOut(run) : [{ type: 'auditing', auditor }]);
}

/** The user does not see a subagent's warnings, so a fault of the kit's must travel as the round's reason. */
export function auditFailed(run: Run, error: unknown): Decision {
  const why = `the audit itself failed: ${clip(oneLine(messageOf(error)), 400)}`;
  return silently([...interruption(run, why), pause('cannot-run', why)]);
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
  const round = runningRound(run);
  if (!round || audit.cannotRun || round.repairs >= run.policy.repairs) return false;
  return audit.failures.length > 0 || (audit.untested?.mayAddTests === true && !round.askedForTests);
}

/** The deadline moves by `auditMs`, since the audit's time is not the executor's. */
export function sendBack(run: Run, audit: Audit, logs: string, auditMs: number): Decision {
  const { failures, byproducts, untested } = audit;
  const deadline = (runningRound(run) as Round).deadline + auditMs;
  const event = { type: 'sent-back', deadline, byproducts } as const;
  const gaps = describeGaps(audit);
  if (untested && failures.length === 0) {
    return refusal(askForTests(untested.text, gaps), { ...event, reasons: [untested.text], forTests: true });
  }
  const reason = sentBack(evidenceOf(failures, logs), missingWaivers(audit).length > 0, gaps);
  return refusal(reason, { ...event, reasons: failures.map(({ text }) => text) });
}

/** The verdict follows from the audit alone. `claim` is kept for the record. */
export function concludeRound(run: Run, audit: Audit, saved: Checkpoint, claim: string): RunEvent[] {
  const record = { audit, saved, claim };
  if (audit.cannotRun) {
    const ended = closeRound(run, { ...record, verdict: 'interrupted', reasons: [audit.cannotRun], strike: false });
    return [...ended, pause('cannot-run', audit.cannotRun)];
  }
  if (hasPassed(audit)) {
    return closeRound(run, { ...record, taught: lessonsIn(claim), verdict: 'pass', reasons: [], strike: false });
  }
  const reasons = audit.failures.map(({ text }) => text);
  return closeRound(run, { ...record, verdict: 'fail', reasons, strike: missingWaivers(audit).length === 0 });
}
