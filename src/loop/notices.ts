// What the user reads in their host. What a model reads is in templates/.

import { basename } from 'node:path';
import type { Pause } from '../journal/events.ts';
import type { Round, Run } from '../journal/state.ts';
import type { Checklist } from '../plan/users-edits.ts';
import { describeCompletion, describeOutcome, isAllGreen } from '../report/describe.ts';
import { describeNewCode } from '../report/new-code.ts';
import { describeChecklist, planReport } from '../report/plan.ts';
import { advice } from '../system/self.ts';
import { capitalised, clip, count, lines, oneLine } from '../system/text.ts';

const short = (text: string, limit = 200): string => clip(oneLine(text), limit);

export function verdictNotice({ n, verdict, contract, reasons, flags, audit }: Round): string {
  const passed = verdict === 'pass' ? audit : undefined;
  const held = passed && describeNewCode(passed);
  const head = `[lh] Round ${n} ${verdict.toUpperCase()}: ${short(contract.step, 100)}`;
  return lines(
    head,
    passed && !isAllGreen(passed) && `  ${short(capitalised(describeOutcome(passed)), 300)}`,
    held && `  ${capitalised(held)}`,
    ...(passed?.handover?.adopted ?? []).map(({ run }) => `  ${adoptionNotice(run)}`),
    ...reasons.slice(0, 3).map((reason) => `  ${short(reason)}`),
    ...flagLines(flags, flags.length, 3),
  );
}

export const adoptionNotice = (command: string): string =>
  `\`${short(command)}\` is now a check for the rest of this run. Add it to the policy in AGENTS.md to keep it.`;

export const pinnedNotice = (checklist?: Checklist): string | undefined =>
  checklist && `[lh] ${describeChecklist(checklist)}`;

/** A line under a notice. */
export function planLine(run: Run): string | undefined {
  const { words } = planReport(run);
  return words && `  ${words}`;
}

function flagLines(flags: string[], total: number, limit: number): string[] {
  const shown = flags.slice(-limit).map((flag) => `  Flag: ${short(flag)}`);
  return total > shown.length
    ? [...shown, `  ${count(total - shown.length, 'more flag')} in .lh-state/verified.md`]
    : shown;
}

export function completionNotice(run: Run): string {
  return lines(
    `[lh] Run complete: ${describeCompletion(run)}. The record is in .lh-state/verified.md.`,
    planLine({ ...run, status: 'complete' }),
    ...(run.review?.findings ?? []).slice(0, 5).map((finding) => `  The reviewer found: ${short(finding, 400)}`),
    ...flagLines(run.flags, run.flagged, 8),
  );
}

export function pauseNotice({ cause, why }: Pause): string {
  const lead = { blocked: 'the manager says it is blocked: ', ask: 'the manager asks: ' }[cause as string] ?? '';
  return `[lh] Run paused, NOT complete: ${lead}${short(why, 1200)}\n  Your next message resumes it; ${advice('abandon')} drops it.`;
}

export function faultNotice(message: string): string {
  return `[lh] lh-codex-kit failed, so this step was NOT checked: ${short(message, 600)}\n  Run ${advice('doctor')}.`;
}

export const NOTICE = {
  opened: (goal: string) => `[lh] Run opened: ${short(goal)}`,
  planted: (program: string, aside: string) =>
    `${program} appeared, which Codex would have run outside the sandbox; it is now ${basename(aside)}`,
  unfinished: (run: Run) =>
    `[lh] A run is ${run.status}: ${short(run.goal, 100)} (${count(run.passes, 'round')} verified)`,
  heldBack: (times: number, most: number) =>
    `[lh] Not done yet: the manager was sent back (${times} of ${most} times).`,
  reviewNext: '[lh] Final audit PASS. A fresh reviewer is next.',
  off: (restart?: string) =>
    `[lh] Off: LH_DISABLE=1 is set, so nothing is checked.${restart ? ` If you did not set it, run \`${restart}\`.` : ''}`,
  review: (verdict: string, finding = '') => `[lh] Review ${verdict.toUpperCase()}${finding && `: ${short(finding)}`}`,
  overtaken: '[lh] The run changed during its final audit, so it is NOT complete. Ask the manager to finish again.',
  goalUnverified:
    '[lh] The model marked its goal complete, but the run is NOT complete: its final audit has not passed.',
  unpublished: (problem: string) => `[lh] .lh-state/verified.md is out of date: ${short(problem, 400)}`,
  diskFull: '[lh] The disk is full, so files cannot be written. The run can go on once there is room.',
  noRound: '[lh] No round has run, so nothing was verified.',
  otherSession: '[lh] Another session is running a round here, so this turn was not audited.',
  badPolicy: (problem: string) => `[lh] The policy cannot be read. ${short(problem, 400)}`,
  policyChanged: (keys: string[]) => `[lh] Your change to the policy now applies: ${keys.join(', ')}.`,
  policyInDoubt: (keys: string[]) =>
    `[lh] The policy in AGENTS.md changed during an agent's turn (${keys.join(', ')}), so it does not apply and rounds will fail. ` +
    'Undo it; or, if it is yours, edit the block once more between turns (a comment will do).',
} as const;
