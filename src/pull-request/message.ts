// A commit's message: the manager's words, the evidence in brief, and the trailers.

import { auditReport } from '../report/audit.ts';
import { describeOutcome } from '../report/describe.ts';
import { describeNewCode } from '../report/new-code.ts';
import { capitalised, clip, count, lines, listSome, oneLine } from '../system/text.ts';
import { harmless, TRAILER, waiverValue } from './trailers.ts';
import type { Work } from './work.ts';

const WIDTH = 72;
/** What commit linters allow in any line. */
const LONGEST = 100;
const MAX_BODY = 4000;
const MAX_ITEM = 300;

/**
 * Some tools look for `Signed-off-by:` and the like at the start of any line, `---` ends a patch's message, and a rebase
 * folds a `fixup!` into another commit.
 */
const MISLEADING = /^\s*(\w+-[\w-]+\s*:|---|#|(fixup|squash|amend)!)/;

const CONVENTIONAL = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\(.+\))?!?: /;

/** What a message may go by. */
export interface Style {
  /** The repository's recent subjects. */
  subjects: string[];
  /** What the user asked for, in their own words. */
  request: string;
}

/** A subject as the repository's linter wants it, where most of its subjects are Conventional Commits. */
function inConvention(subject: string, { subjects }: Style): string {
  const isDue = 2 * subjects.filter((each) => CONVENTIONAL.test(each)).length > subjects.length;
  if (!isDue || /^[a-z]+(\(.+\))?!?: /.test(subject)) return MISLEADING.test(subject) ? `Step: ${subject}` : subject;
  return `chore: ${subject.replace(/^./u, (letter) => letter.toLowerCase())}`;
}

/** Breaks a line at single spaces, but never before a word that would mislead there. */
function wrapped(line: string, first = '', others = first): string {
  const rows: string[] = [];
  for (const word of line.split(/(?<=\S) (?=\S)/)) {
    const last = rows.at(-1);
    if (last === undefined) rows.push(first + word);
    else if (last.length + word.length < WIDTH || MISLEADING.test(word)) rows[rows.length - 1] += ` ${word}`;
    else rows.push(others + word);
  }
  return rows.join('\n');
}

const fitted = (text: string): string => text.replace(/^.+$/gm, (line) => clip(line.trimEnd(), LONGEST));

/** A main clause makes a whole subject. Failing that, it is cut between words. */
function shortened(subject: string, limit: number): string {
  if (subject.length <= limit) return subject;
  const [main = ''] = subject.split(/, (?=which |with |so )|; | so that /);
  return main.length <= limit ? main : `${clip(subject, limit).replace(/\s+\S*$|…$/, '')}…`;
}

/** The contract's `commit`, or else as much of its step as makes a subject, with the whole below. */
function wordsOf({ commit, step }: Pick<Work, 'commit' | 'step'>, style: Style): [subject: string, body: string] {
  const known = [style.request, ...style.subjects.map((subject) => subject.replace(/[#!]\d+/g, ''))].join('\n');
  const text = harmless(commit?.trim() || step, known).trim();
  const [first = '', ...rest] = text.split('\n');
  const sentence = oneLine(commit ? first : (first.split(/(?<=\w\w\.) (?=[A-Z])/)[0] ?? '')).replace(/\.$/, '');
  const whole = inConvention(sentence || '(no step)', style);
  const subject = shortened(whole, commit ? LONGEST : WIDTH);
  const isSaid = subject === whole && (commit || text.length <= sentence.length + 1);
  const body = clip(isSaid ? rest.join('\n') : text, MAX_BODY).replace(/^\s*\n/, '');
  const rows = body.split('\n').map((row) => wrapped(row, MISLEADING.test(row) || (row && !commit) ? '> ' : ''));
  return [subject, fitted(rows.join('\n'))];
}

function evidenceOf({ round, audit }: Pick<Work, 'round' | 'audit'>, remarks: string[]): string {
  const { tests } = auditReport(audit);
  const tally = tests?.passed ? ` (${count(tests.passed, 'test')})` : '';
  const shown = `${describeOutcome(audit, round === null)}${tally}`;
  const held = describeNewCode(audit);
  const items = [
    `${round === null ? 'The final audit' : `The audit of round ${round}`}: ${shown}`,
    ...(held ? [capitalised(held)] : []),
    ...remarks,
  ];
  return fitted(lines(...items.map((text) => wrapped(clip(harmless(oneLine(text)), MAX_ITEM), '- ', '  '))));
}

const joined = (...paragraphs: string[]): string => `${paragraphs.filter(Boolean).join('\n\n')}\n`;

/**
 * No one else's words can add a trailer or end the message early. `mixed`: files that also hold changes from outside
 * the run. `refused`: hidden files whose change is left out.
 */
export function messageFor(
  run: string,
  work: Pick<Work, 'round' | 'step' | 'commit' | 'audit' | 'flags' | 'waivers'>,
  { mixed, refused }: { mixed: string[]; refused: string[] },
  style: Style,
): string {
  const remarks = [
    ...work.flags.map((flag) => `Flag: ${flag}`),
    ...(mixed.length > 0 ? [`Also holds changes from outside the run, in ${listSome(mixed)}`] : []),
    ...(refused.length > 0 ? [`Lacks the change to ${listSome(refused)}, which has a local version`] : []),
  ];
  return joined(
    ...wordsOf(work, style),
    evidenceOf(work, remarks),
    lines(
      `${TRAILER.run}: ${run}`,
      `${TRAILER.round}: ${work.round ?? 'final'}`,
      ...work.waivers.map((waiver) => wrapped(waiverValue(waiver), `${TRAILER.waiver}: `, ' ')),
    ),
  );
}

/** For a commit that no round made. */
export const ownMessage = (run: string, subject: string, body: string, style: Style): string =>
  joined(shortened(inConvention(harmless(subject), style), WIDTH), wrapped(body), `${TRAILER.run}: ${run}`);
