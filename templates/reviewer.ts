import { indent, lines } from '../src/system/text.ts';
import { list } from './executor.ts';

export interface ReviewBrief {
  /** The step, when one round is under review and not the whole run. */
  step?: string;
  words: string[];
  judged: string[];
  passed: string[];
  flags: string[];
  earlierFindings: string[];
  from: string;
  to: string;
  testEdits: string;
}

export function reviewerBrief(brief: ReviewBrief): string {
  return lines(
    '[lh] You are the reviewer. Judge what no command can, by looking at the work itself. Change no file.',
    brief.step === undefined
      ? "Pass it only if it does all that the user's words ask, each criterion holds, and no flag hides a faked result."
      : `Pass it only if this one step is really done, each criterion holds, and no flag hides a faked result: ${brief.step}`,
    'Look for code that special-cases the tested inputs, tests that show nothing, and parts of the request left out.',
    `See all changes with: git diff ${brief.from} ${brief.to}`,
    "Do not read .lh-state/: it holds the executors' own accounts.",
    'End your last message with this block, and nothing after it:',
    '```yaml\nverdict: pass  # or fail\nfindings:\n  - |\n    What is wrong and where; one entry each\n```',
    "The user's words, oldest first:",
    ...brief.words.map((text) => indent(text, '> ')),
    list('Criteria to judge:', brief.judged),
    list('Commands that the hooks ran:', brief.passed),
    list('Flags:', brief.flags),
    list('An earlier review found:', brief.earlierFindings),
    brief.testEdits && `Existing tests that were edited, before (-) and after (+):\n${indent(brief.testEdits)}`,
  );
}

export const NO_REVIEW = '[lh] No review is due. Change nothing, and finish now.';
