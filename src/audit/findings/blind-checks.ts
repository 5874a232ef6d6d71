// Why a check verifies nothing, and how to fix that.

import { LAYOUT } from '../../hosts/layout.ts';
import type { CommandResult } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { clip, count, oneLine } from '../../system/text.ts';
import type { Denial } from '../judge/denied.ts';
import { nameOf } from './judgement.ts';

export type BlindCause =
  | { why: 'timeout' }
  | { why: 'errors'; errors: number }
  | { why: 'sandbox'; denial: Denial }
  | { why: 'not-found' | 'fails'; said: string };

const CORRECT = `correct the check in ${LAYOUT.instructions}`;

function causeAndFix(check: CommandResult, cause: BlindCause): string {
  const said = 'said' in cause ? clip(oneLine(cause.said), 200) : '';
  switch (cause.why) {
    case 'timeout':
      return `It timed out after ${check.timeout} s, before any work. Raise its \`timeout\` in ${LAYOUT.instructions}; with \`on: final\` a slow check runs only at the end.`;
    case 'errors':
      return `It stops at ${count(cause.errors, 'error')}, before any test runs. Fix them, or make the tests a check of their own.`;
    case 'sandbox':
      return `${cause.denial.cause} ${cause.denial.fix}`;
    case 'not-found':
      return `A program was not found (${said}). Install it, or ${CORRECT}.`;
    case 'fails':
      return `Before any work it ${describeResult(check)}, so a new failure would not show${said && ` (${said})`}. Make it pass, or ${CORRECT}.`;
  }
}

export function describeBlind(check: CommandResult, cause: BlindCause): string {
  const extent = check.tests?.passed && check.gap === 'no-start' ? ' in a part of the project' : '';
  return `${nameOf(check)} verifies nothing${extent}. ${causeAndFix(check, cause)}`;
}
