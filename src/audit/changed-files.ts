import { posix } from 'node:path';
import { pathsMatching } from '../git/contents.ts';
import type { Repository } from '../git/repository.ts';
import { type Change, changesBetween, patchBetween } from '../git/trees.ts';
import { type Versions, versionsBetween } from '../git/versions.ts';
import { literally } from '../system/text.ts';
import { languageOf } from '../toolchains/lookup.ts';
import { mayHoldInlineTests } from './judge/inline.ts';
import {
  type ChangedFile,
  isSetUp,
  isShipped,
  isSource,
  isTestEdit,
  isTestFile,
  mayHoldTests,
} from './judge/test-files.ts';

const NOT_INPUT = /(^|\/)(src|lib|app|docs?)\/|\.(md|rst)$|(^|\/)(CHANGE|HISTORY|README|LICEN)[^/]*$/i;
const MAX_FOLDERS = 10;

/**
 * Counts as tests the changed data that tests name and the project's code does not. Such input is regenerated together
 * with the snapshots made from it, and the earlier snapshots say nothing about the new input.
 */
export async function withTestInputs(repo: Repository, tree: string, files: ChangedFile[]): Promise<ChangedFile[]> {
  if (!files.some(isTestEdit)) return files;
  const data = files.filter(
    ({ path, isTest }) => !isTest && !isSource(path) && !isSetUp(path) && !NOT_INPUT.test(path),
  );
  // At the root each file stands alone.
  const placeOf = ({ path }: ChangedFile) => (path.includes('/') ? posix.dirname(path) : path);
  const inputs = new Set<ChangedFile>();
  for (const place of [...new Set(data.map(placeOf))].slice(0, MAX_FOLDERS)) {
    const group = data.filter((file) => placeOf(file) === place);
    const folder = literally(posix.basename(place));
    const names = group.slice(0, 100).map(({ path }) => literally(posix.basename(path)));
    const readers = await pathsMatching(repo, tree, [...names, `[/'"\`]${folder}/`, `([,/] ?['"]|\\./)${folder}['"]`]);
    if (readers.some(isTestFile) && !readers.some(isShipped)) for (const file of group) inputs.add(file);
  }
  return files.map((file) => (inputs.has(file) ? { ...file, isTest: true } : file));
}

/**
 * These changed files, with their text if they are code; or none, if no change can have touched a test. `ran`
 * holds the files that a runner found tests in, whatever they are called.
 */
export async function filesAroundTests(
  repo: Repository,
  from: string,
  to: string,
  changes: Change[],
  ran = new Set<string>(),
): Promise<ChangedFile[]> {
  if (!changes.some(({ path }) => mayHoldTests(path) || ran.has(path))) return [];
  const files = await versionsBetween(repo, from, to, (path) => languageOf(path) !== undefined);
  const onlyTests = ({ path, before, after }: Versions) =>
    ran.has(path) && !mayHoldInlineTests(path) && !languageOf(path)?.testsInSource?.test((before ?? after)?.text ?? '');
  const paths = new Set(changes.map(({ path }) => path));
  return files
    .filter(({ path }) => paths.has(path))
    .map((file) => ({ ...file, isTest: isTestFile(file.path) || onlyTests(file) }));
}

/** The before and after of tests that existed at `from` and were edited or removed by `to`. */
export async function testEdits(repo: Repository, from: string, to: string): Promise<string> {
  const files = await filesAroundTests(repo, from, to, await changesBetween(repo, from, to));
  const paths = files.filter(isTestEdit).map(({ path }) => path);
  return paths.length > 0 ? patchBetween(repo, from, to, ['-p'], paths.slice(0, 100)) : '';
}

/** The same files, with the texts of code in any language and of snapshots. */
export async function withAllTexts(
  repo: Repository,
  from: string,
  to: string,
  files: ChangedFile[],
): Promise<ChangedFile[]> {
  const read = await versionsBetween(repo, from, to, (path) => isSource(path) || path.endsWith('.snap'));
  return files.map((file) => ({ ...file, ...read.find(({ raw }) => raw === file.raw) }));
}
