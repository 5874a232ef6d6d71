// The `LESSON:` and `WRONG LESSON:` lines of an executor's last message.

import type { LessonLines } from '../journal/events.ts';
import { clipBytes, plain, visibleLine } from '../system/text.ts';

export const MAX_LESSON_BYTES = 400;
const MAX_PER_ROUND = 5;
const MAX_MESSAGE_CHARS = 64 * 1024;

const FENCED = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?^[ \t]*\1/gm;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const LABEL =
  /^(?:[\s>#+•-]|\* |\d+[.)] |\p{Extended_Pictographic}\ufe0f?)*([*_`]{0,3})(wrong[ _-])?lessons?(?: learn(?:ed|t))?(?: #?\d+)?([*_`]{0,3}) ?[:：]([*_`]{1,3}(?=\s|$))?(.*)$/iu;
/** Only in capitals, since prose may well speak of a lesson. */
const AFTER_A_SENTENCE = /(?<=[.!]) (?=[*_`]{0,3}(?:WRONG )?LESSON[*_`]{0,3}:)/g;
const NOTHING = /^\P{L}*(?:(?:none|n\/a|nothing|no lessons?)(?: new| to \w+| this \w+| needed)?|text)?\P{L}*$/iu;

/** What stands under a bare label: a list, or else one line. */
function beneath(rows: string[]): string[] {
  const filled = rows.slice(rows[0]?.trim() ? 0 : 1);
  const end = filled.findIndex((row) => !BULLET.test(row) || LABEL.test(row));
  const items = filled.slice(0, end < 0 ? undefined : Math.max(end, 1));
  return items.filter((row) => !LABEL.test(row)).map((row) => row.replace(BULLET, ''));
}

/** With each wrapped line joined to the one before. Code blocks hold output and files, and no word of the executor's. */
function rowsOf(message: string): string[] {
  return plain(message.slice(-MAX_MESSAGE_CHARS))
    .replace(FENCED, '')
    .replace(AFTER_A_SENTENCE, '\n')
    .replace(/(?<=[^\s.!?:])\n[ \t]*(?=\p{Ll})(?!(?:wrong[ _-])?lesson)/gu, ' ')
    .split('\n');
}

export function lessonsIn(message: string): LessonLines | undefined {
  const said = rowsOf(message).flatMap((row, at, rows) => {
    const [label, opening = '', wrong, closed, closedAfter, rest = ''] = LABEL.exec(row) ?? [];
    if (!label) return [];
    const wrapsTheLine = opening && !closed && !closedAfter;
    const text = wrapsTheLine ? rest.replace(new RegExp(`[${opening}]{${opening.length}}(\\.?)\\s*$`), '$1') : rest;
    const texts = text.trim() ? [text] : beneath(rows.slice(at + 1, at + 20));
    return texts.map((each) => ({ wrong, text: visibleLine(each) }));
  });
  const few = (items: string[]) => [...new Set(items)].slice(0, MAX_PER_ROUND);
  const lessons = few(said.flatMap(({ wrong, text }) => (wrong || NOTHING.test(text) ? [] : text)));
  const wrong = few(said.flatMap(({ wrong, text }) => (wrong && text.toLowerCase().match(/\b[\da-f]{8}\b/g)) || []));
  if (lessons.length + wrong.length === 0) return undefined;
  return { lessons: lessons.map((text) => clipBytes(text, MAX_LESSON_BYTES)), wrong };
}
