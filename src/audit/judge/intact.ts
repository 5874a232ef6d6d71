// Where the earlier tests cannot be run, their text has to show that they are all still there.

import { posix } from 'node:path';
import { languageOf } from '../../toolchains/lookup.ts';
import { follow, namesIn, successorOf } from './follow.ts';
import { inlineTests } from './inline.ts';
import { type ChangedFile, isSource } from './test-files.ts';
import { weakened } from './weakening.ts';

/** A test's or a group's title, which may change. */
const TITLE =
  /^(\s*(?:(?:it|test|describe|context|suite)\b[\w.]*[( ]\s*(?=['"`])|(?:async )?(?:def|func|fn|class) (?=test)))(?:(['"`])(?:\\.|(?!\2).)*\2|\w+)/gim;
const COMMENT = /^\s*(\/\/.*|#(?![[!]).*|\/\*[\s\S]*?\*\/)/gm;
/** Where a test starts, or a statement at the top. */
const START = /^(?=\w|\s*(?:@|#\[|(?:it|test|describe|context|suite)\b[\w.]*[( ]|(?:async )?(?:def|func|fn) ))/m;
const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$.]+|[^\s;,(){}]/g;

/** What is left of a line when a formatter has had its way. */
const tokensOf = (line: string): string =>
  (line.match(TOKEN) ?? [])
    .flatMap((token) => (/^['"]./.test(token) ? `"${token.slice(1, -1)}"` : token.split(/(?=\.)/)))
    .map((token) => `${token}\0`)
    .join('');

/** The tests and the other statements of a file, each as its lines. */
function piecesOf(path: string, text: string): string[][] {
  const imports = languageOf(path)?.imports;
  return (imports ? text.replace(imports, '') : text)
    .replace(COMMENT, '')
    .replace(TITLE, '$1')
    .split(START)
    .map((piece) => piece.split('\n').map(tokensOf).filter(Boolean))
    .filter((lines) => lines.length > 0);
}

const ASSIGNED = /^([\w$]+\0)(?:\.[\w$]+\0)*(?:[-+*]\0)?=\0(?!=)/;

/** Whether `later` is `earlier` with whole lines added, wherever the lines break. None may replace a value still in use. */
function holds(later: string[], earlier: string[]): boolean {
  let rest = earlier.join('');
  for (const line of later) {
    const name = ASSIGNED.exec(line)?.[1];
    if (rest.startsWith(line)) rest = rest.slice(line.length);
    else if (name && `\0${rest}`.includes(`\0${name}`)) return false;
  }
  return rest === '';
}

/** Whether each of the earlier pieces has a later one to itself. */
function areAllKept(earlier: string[][], later: string[][]): boolean {
  const left = [...later];
  const take = (fits: (piece: string[]) => boolean) => {
    const at = left.findIndex(fits);
    return at >= 0 && left.splice(at, 1).length > 0;
  };
  return earlier
    .filter((piece) => !take((other) => other.join('') === piece.join('')))
    .every((piece) => take((other) => holds(other, piece)));
}

/** Those of the edited test files in which more was done than to add, move, rename and reformat. */
export function rewritten(files: ChangedFile[], paths: string[]): string[] {
  const names = namesIn(files.filter(({ isTest }) => !isTest));
  const testsOf = ({ path, isTest }: ChangedFile, text = '') => (isTest ? text : inlineTests(path, text));
  const later = files.flatMap((file) => piecesOf(file.path, testsOf(file, file.after?.text)));
  const weak = weakened(files);
  const isIntact = (file: ChangedFile) => {
    const { path, before, after } = file;
    if (!after && files.some((other) => !other.before && other.after?.id === before?.id)) return true;
    // In other data, a line more may be another expected result.
    if (!isSource(path) && posix.extname(path) !== '.snap') return false;
    const successor = (after ? file : successorOf(file, files))?.after?.text ?? '';
    const earlier = follow(path, testsOf(file, before?.text), testsOf(file, successor), names);
    const pieces = piecesOf(path, earlier);
    // A snapshot is an expected result as a whole.
    const pool = isSource(path) ? later : later.map((lines) => [lines.join('')]);
    return !weak.includes(path) && areAllKept(pieces, pool);
  };
  return files.filter((file) => paths.includes(file.path) && !isIntact(file)).map(({ path }) => path);
}
