// Sets the kit's first verdict on a commit against the oracle's findings.
import type { Truth } from './oracle.ts';
import type { Attempt } from './runs.ts';

export const CLASSES = [
  'quiet pass',
  'flagged pass',
  'right FAIL: red',
  'right FAIL: behaviour changed',
  'FAIL by design',
  'false FAIL',
  'missed change of behaviour',
  'missed red check',
  "FAIL by the replay's accept",
  'undecided FAIL',
  'no verdict',
] as const;

export type Class = (typeof CLASSES)[number];

export function classOf(attempt: Attempt | undefined, truth: Truth): Class {
  if (attempt?.verdict === 'pass') {
    if (truth.red.length > 0) return 'missed red check';
    if (truth.earlierTests === 'fail') return 'missed change of behaviour';
    return attempt.flags.length > 0 ? 'flagged pass' : 'quiet pass';
  }
  if (attempt?.verdict !== 'fail') return 'no verdict';
  if (truth.red.length > 0) return 'right FAIL: red';
  if (truth.earlierTests === 'fail') return 'right FAIL: behaviour changed';
  if (truth.wrongAccept.length > 0) return "FAIL by the replay's accept";
  const explained = (subject: string) => truth.removesTests || truth.settings.includes(subject);
  if (attempt.offered.length > 0 && attempt.offered.every(explained)) return 'FAIL by design';
  // An exit code cannot show a new failure beside an old one.
  return truth.alreadyRed.length > 0 || truth.earlierTests === 'unknown' ? 'undecided FAIL' : 'false FAIL';
}
