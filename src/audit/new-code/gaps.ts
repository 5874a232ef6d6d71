// What counts as a real amount of code that no test runs.

import { posix } from 'node:path';
import { isShipped, isTestFile } from '../judge/test-files.ts';
import { stemOf } from './new-tests.ts';
import type { MeasuredStatement } from './statement.ts';
import { isMissed } from './statement.ts';

/** Fewer in a row are mostly the handling of one error. */
const STRETCH = 3;
const REAL_AMOUNT = 6;

/** The missed statements that follow each other with none between that ran or is old. */
function stretchesOf(statements: MeasuredStatement[]): MeasuredStatement[][] {
  const stretches: MeasuredStatement[][] = [];
  for (const statement of statements.filter(isMissed)) {
    const last = stretches.at(-1)?.at(-1);
    if (last?.file === statement.file && last.index + 1 === statement.index) stretches.at(-1)?.push(statement);
    else stretches.push([statement]);
  }
  return stretches.map((stretch) => stretch.filter(({ onlyLogs }) => !onlyLogs));
}

export const hasUntestedStretch = (statements: MeasuredStatement[]): boolean =>
  stretchesOf(statements).some((stretch) => stretch.length >= STRETCH);

/** Empty unless they are many, or most of the change. */
export function gapAmong(statements: MeasuredStatement[]): MeasuredStatement[] {
  const gap = stretchesOf(statements).flatMap((stretch) => (stretch.length >= STRETCH ? stretch : []));
  const isWholeFunction = gap.some(({ inNewFunction }) => inNewFunction) && 2 * gap.length > statements.length;
  return gap.length >= REAL_AMOUNT || isWholeFunction ? gap : [];
}

/** A file's kind: all pages and components are one, and so is a folder that has no file with a test named after it. */
export function areasIn(paths: string[]): (path: string) => string {
  const tested = new Set(paths.filter(isTestFile).map(stemOf));
  const testedFolders = new Set(
    paths.filter((path) => isShipped(path) && tested.has(stemOf(path)) && stemOf(path) !== 'index').map(posix.dirname),
  );
  return (path) => {
    if (/\.(jsx|tsx|vue|svelte)$/.test(path)) return 'pages';
    const folder = /^(.*\/)?(pages|views|components)(?=\/)/.exec(path)?.[0] ?? posix.dirname(path);
    return testedFolders.has(folder) ? path : `${folder}/`;
  };
}
