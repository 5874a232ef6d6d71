import { clip, indent, lines, oneLine } from '../src/system/text.ts';
import { ASK_FOR_LESSON, type Remembered, rememberedFor, reviewFindings } from './experience.ts';
import { list } from './phrases.ts';

export interface Brief {
  n: number;
  goal: string;
  step: string;
  investigate?: boolean;
  accept: { type: 'run' | 'judge'; text: string }[];
  /** The items of the plan that the step is to finish, in words. */
  items?: string;
  checks: string[];
  scope: string[];
  context: string[];
  waivers: { subject: string; reason: string }[];
  offLimits: string[];
  verified: { n: number; step: string }[];
  /** What earlier investigations reported. */
  answers: { n: number; question: string; answer: string }[];
  answerLimit: number;
  remembered: Remembered;
  /** What the latest review found, and after which round. */
  reviewed: { n: number; findings: string[] } | null;
  /** What it says about the lessons of earlier rounds. */
  lessons?: string;
  /** How the round before ended, if it did not pass. */
  setback?: string;
  /** Its tools, and how to get round the read-only package caches. */
  means?: string;
  setAside: boolean;
  notes: string[];
  minutes: number;
}

export const investigated = (answers: Brief['answers']): string =>
  lines(
    ...answers.flatMap(({ n, question, answer }) => [
      `Round ${n} investigated: ${clip(oneLine(question), 300)}`,
      'Its answer is a claim that nothing has checked:',
      indent(answer, '> '),
    ]),
  );

/** What other agents have said. It comes last, after all that binds. */
const claimsOf = ({ reviewed, remembered, lessons, answers }: Brief): string =>
  lines(
    reviewed && reviewFindings(reviewed.n, reviewed.findings),
    rememberedFor('executor', remembered),
    lessons,
    investigated(answers),
  );

function investigatorBrief(brief: Brief): string {
  return lines(
    `[lh] You are the executor of round ${brief.n}, an investigation. Answer this within ${brief.minutes} min, and change no file.`,
    `Question: ${brief.step}`,
    `It serves this goal: ${brief.goal}`,
    list('The user left a note for this round:', brief.notes),
    list('Read first:', brief.context),
    brief.setback,
    brief.means,
    "The user's request and all earlier rounds are in .lh-state/verified.md. Put scratch files in the temporary folder.",
    `Your last message is the answer, and later executors get it. Name files and lines, in at most ${brief.answerLimit} bytes.`,
    claimsOf(brief),
  );
}

export const INVESTIGATION = {
  sentBack: (reason: string) => `[lh] Not accepted: ${reason}. Put that right, then give your whole answer again.`,
} as const;

export function executorBrief(brief: Brief): string {
  if (brief.investigate) return investigatorBrief(brief);
  const accept = brief.accept.map(({ type, text }) =>
    type === 'run' ? `exits 0: ${text}` : `a reviewer finds: ${text}`,
  );
  return lines(
    `[lh] You are the executor of round ${brief.n}. Do this step and no more, within ${brief.minutes} min.`,
    `Step: ${brief.step}`,
    `It serves this goal: ${brief.goal}`,
    list('The user left a note for this round:', brief.notes),
    brief.items,
    list('Accepted when:', accept),
    list('These checks must not get worse:', brief.checks),
    list('Change nothing outside:', brief.scope),
    list('Read first:', brief.context),
    list(
      'You may change, though protected:',
      brief.waivers.map(({ subject, reason }) => `${subject} (${oneLine(reason)})`),
    ),
    list('Otherwise leave alone:', brief.offLimits),
    list(
      'Already verified:',
      brief.verified.slice(-5).map(({ n, step }) => `round ${n}: ${clip(oneLine(step), 120)}`),
    ),
    brief.setback,
    brief.setback &&
      (brief.setAside ? 'That attempt has been taken out of the tree.' : 'Its changes are still in the tree.'),
    "The user's request and all earlier rounds are in .lh-state/verified.md.",
    'When you finish, hooks run these commands themselves. Deleting, skipping or bending a test, or changing how checks run, fails the round.',
    "So does editing installed packages or the user's ignored files, such as .env, or needing a new file that git ignores.",
    'They also see which new statements no test runs, and break a few to see that a test notices. So test new code, with assertions.',
    brief.means,
    'If you cannot do it honestly, start your last message with "BLOCKED:" and say why.',
    brief.setback ? ASK_FOR_LESSON.afterFailure : ASK_FOR_LESSON.always,
    claimsOf(brief),
  );
}

/** `gaps` are the lines that no test runs, and the mutants that none catches. */
export const askForTests = (untested: string, gaps: string[]): string =>
  lines(
    `[lh] The checks hold, but ${untested}.`,
    list('The gaps:', gaps),
    'Add tests that run this code and assert what it does, then finish again. If it cannot be tested here, say why and finish: the round passes with a flag.',
  );

export const sentBack = (evidence: string, onlyWaivers: boolean, gaps: string[]): string =>
  lines(
    '[lh] The audit ran and failed:',
    evidence,
    list('Gaps in the tests of your change:', gaps),
    onlyWaivers
      ? 'Put this right. If the step cannot be done otherwise, leave it and finish: the manager decides.'
      : 'Fix this and finish again, or start your last message with "BLOCKED:" and say why.',
    !onlyWaivers && ASK_FOR_LESSON.afterFailure,
  );

export const NO_ROUND =
  '[lh] No round is yours: no contract was sealed for you, or your round is over. Change nothing, and finish now with "BLOCKED: no round".';

export const OUT_OF_TIME = '[lh] Your round is out of time. Make no more calls, and finish now.';

export const NO_SPAWNS = '[lh] Executors and reviewers do not spawn agents. Do the work yourself.';

export const NOT_YOUR_FOLDER = '[lh] .lh-state/ is for the manager and the hooks. Leave it alone.';

/** `script` is the quoted path of the file that moves the caches, which `programs` need for all that they do. */
export function cachesNote(
  script: string,
  programs: string[],
  online: boolean,
  steps: { run: string; before: string }[],
): string {
  const uses = `uses ${programs.join(', ').replace(/, (?=[^,]*$)/, ' or ')}`;
  return [
    `The caches under HOME are read-only. Put \`. ${script} &&\` before a command that ${online ? `adds a dependency or ${uses}` : uses}.`,
    ...steps.map(({ run, before }) => `Run \`${run}\` that way before \`${before}\`.`),
  ].join(' ');
}
