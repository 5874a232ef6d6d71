// The tests that a change adds, and which of its code they are about.

import { posix } from 'node:path';
import { inlineTests } from '../judge/inline.ts';
import { asserts } from '../judge/weakening.ts';
import { hasRunTests } from '../selection.ts';
import type { Facts } from '../stage.ts';
import type { MeasuredStatement, NewStatement } from './statement.ts';
import { isMissed } from './statement.ts';

export interface NewTests {
  files: { path: string; isNew: boolean }[];
  /** Whether any of their lines asserts. */
  assert: boolean;
  /** Whether they name the statement's function, or are new along with its file and are called after it. */
  name(statement: NewStatement): boolean;
}

/** What a source file and its test file have in common. */
export const stemOf = (path: string): string =>
  posix.basename(path).replace(/^test[_-]|([._-](test|spec))?\.\w+$/g, '');

/** Undefined unless a test passes that was not there before. Where no test is listed, a new test file stands for one. */
export function newTestsOf({ tests }: Facts): NewTests | undefined {
  const files = tests.files.flatMap(({ path, isTest, before, after }) => {
    const [earlier, text] = [before, after].map((version) =>
      isTest ? (version?.text ?? '') : inlineTests(path, version?.text),
    ) as [string, string];
    const known = new Set(earlier.split('\n').map((row) => row.trim()));
    const rows = text.split('\n').filter((row) => row.trim() && !known.has(row.trim()));
    return rows.length > 0 ? [{ path, isNew: !before, rows }] : [];
  });
  // By name alone, since a test that has moved is not new.
  const earlier = [...tests.guarded, ...tests.pairs.flatMap(({ before }) => before ?? [])];
  const known = new Set(earlier.flatMap(({ list }) => list.map(({ name }) => name)));
  const listed = tests.own.flatMap(({ now }) => now.list);
  const hasNew =
    listed.length > 0
      ? listed.some(({ name, status }) => status === 'passed' && (name === '' || !known.has(name)))
      : files.some(({ isNew }) => isNew) && tests.own.some(hasRunTests);
  if (!hasNew || files.length === 0) return undefined;
  const words = new Set(
    files
      .flatMap(({ rows }) => rows)
      .join('\n')
      .match(/[\w$]+/g),
  );
  const stems = new Set(files.flatMap(({ path, isNew }) => (isNew ? stemOf(path) : [])));
  return {
    files,
    assert: files.some(({ path, rows }) => rows.some((row) => asserts(path, row))),
    name: ({ inFunction, file }) => words.has(inFunction ?? '') || (file.isNew && stems.has(stemOf(file.path))),
  };
}

const isInFunction = ({ inFunction }: NewStatement): boolean => inFunction !== undefined;

/** The new functions that the new tests are about, if no test runs any changed function at all. */
export function namedButNotRun(statements: MeasuredStatement[], tests: NewTests | undefined): MeasuredStatement[] {
  if (!tests || statements.some((statement) => isInFunction(statement) && statement.status === 'run')) return [];
  return statements.filter((statement) => isMissed(statement) && statement.inNewFunction && tests.name(statement));
}
