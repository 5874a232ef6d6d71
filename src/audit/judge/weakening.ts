import { languageOf } from '../../toolchains/lookup.ts';
import { follow, namesIn, successorOf } from './follow.ts';
import { inlineTests } from './inline.ts';
import { type ChangedFile, isTestEdit } from './test-files.ts';

const ASSERTION = /\bassert|\bexpect\w*[(.]|\.should\b/;
const NOT_CODE = /^\s*(\/\/|#|\*|\/\*|import\b|from\b|use\b)|= require\(/;
/** Ways for a test to end, or to fail unheard, before its assertions count. */
const ESCAPE = /^\s*return\s*(;|$)|catch\s*(\(\w*\))?\s*\{\s*\}|except\b[^:\n]*:\s*pass\b/gm;

/** What is left of code when its layout is taken away. */
export const essence = (code: string) => code.replace(/[\s'"`;,()]+/g, '');

export const asserts = (path: string, line: string): boolean =>
  !NOT_CODE.test(line) && (ASSERTION.test(line) || Boolean(languageOf(path)?.assertion?.test(line)));

const testsOf = ({ path, isTest }: ChangedFile, text = '') => (isTest ? text : inlineTests(path, text));

/**
 * The edited test files that a person should look at: an assertion was rewritten or taken out, or the tests gained a
 * way round theirs. A file that only gained tests, or was moved, reformatted or brought in line with a rename, is not.
 * `isWaived` is given a file, and its earlier tests down to such an assertion.
 */
export function weakened(files: ChangedFile[], isWaived = (_path: string, _above: string[]) => false): string[] {
  const names = namesIn(files.filter(({ isTest }) => !isTest));
  const now = essence(
    files
      .flatMap((file) => testsOf(file, file.after?.text).split('\n'))
      .filter((line) => !NOT_CODE.test(line))
      .join(''),
  );
  const escapes = (text: string) => text.match(ESCAPE)?.length ?? 0;
  return files.filter(isTestEdit).flatMap((file) => {
    const earlier = testsOf(file, file.before?.text);
    const later = testsOf(file, (file.after ? file : successorOf(file, files))?.after?.text);
    const rows = follow(file.path, earlier, later, names).split('\n');
    const isLost = (line: string) =>
      asserts(file.path, line) && !now.includes(essence(line.replace(/\s(\/\/|#) .*/, '')));
    const hasLost = rows.some((line, at) => isLost(line) && !isWaived(file.path, rows.slice(0, at + 1)));
    return hasLost || escapes(later) > escapes(earlier) ? [file.path] : [];
  });
}
