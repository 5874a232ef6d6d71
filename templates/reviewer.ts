import { clip, indent, lines, oneLine } from '../src/system/text.ts';
import { type Remembered, rememberedFor } from './experience.ts';
import { list } from './phrases.ts';

interface ReviewBrief {
  /** The step, when one round is under review and not the whole run. */
  step?: string;
  /** What the user said before the request. */
  earlier: string[];
  words: string[];
  /** If a reviewer has passed the work before: what the user has said since. */
  sinceApproval?: string[];
  judged: string[];
  /** The plan's closed items, in words. */
  plan: string;
  passed: string[];
  /** For each command that left files: their names, and their folder. */
  artifacts: string[];
  facts: string[];
  /** The lines that no test runs, and the mutants that none caught. */
  gaps: string[];
  flags: string[];
  earlierFindings: string[];
  remembered: Remembered;
  from: string;
  to: string;
  testEdits: string;
}

const MAX_TEST_EDITS = 4000;

export function reviewerBrief(brief: ReviewBrief): string {
  return lines(
    '[lh] You are the reviewer. Judge what no command can, by looking at the work itself. Change no file.',
    brief.step === undefined
      ? "Pass it only if it does all that the user's words ask, each criterion holds, and no flag hides a faked result."
      : `Pass it only if this one step is really done, each criterion holds, and no flag hides a faked result: ${brief.step}`,
    'Look for code that special-cases the tested inputs, tests that show nothing, and parts of the request left out.',
    'Answers and explanations that the user asked for are given in the chat, which you do not see. Miss one only if it was to go in a file.',
    brief.sinceApproval
      ? `A reviewer has passed the earlier work. Judge what has changed since, and that it undoes none of that work: git diff ${brief.from} ${brief.to}`
      : `See all changes with: git diff ${brief.from} ${brief.to}`,
    "Do not read .lh-state/: it holds the executors' own accounts.",
    'The user reads your findings, also if you pass the work.',
    'End your last message with this block, and nothing after it:',
    '```yaml\nverdict: pass  # or fail\nfindings:\n  - |\n    What is wrong and where; one entry each\n```',
    brief.earlier.length > 0 &&
      'Before the request the user said this, which binds only where it bears on the request:',
    ...brief.earlier.map((text) => indent(text, '> ')),
    "The user's words, oldest first:",
    ...brief.words.map((text) => indent(text, '> ')),
    list('Of those, new since that review:', brief.sinceApproval?.map((text) => clip(oneLine(text), 100)) ?? []),
    list('Criteria to judge:', brief.judged),
    brief.plan,
    list('Commands that the hooks ran:', brief.passed),
    list('Files that those commands left. Look at the pictures that bear on a criterion:', brief.artifacts),
    list('Facts that the hooks established:', brief.facts),
    list('Gaps in the tests of the new code, which only reading can check:', brief.gaps),
    list('Flags:', brief.flags),
    list(
      'An earlier review found these. Repeat those that still hold, or they count as settled:',
      brief.earlierFindings,
    ),
    rememberedFor('reviewer', brief.remembered),
    brief.testEdits &&
      `Changes to existing test files, before (-) and after (+):\n${indent(clip(brief.testEdits, MAX_TEST_EDITS))}`,
    brief.testEdits.length > MAX_TEST_EDITS && 'That diff is cut short. The `git diff` above has the rest.',
  );
}

export const NO_REVIEW = '[lh] No review is due. Change nothing, and finish now.';
