import type { Repository } from '../git/repository.ts';
import { type Change, changesBetween, patchBetween } from '../git/trees.ts';
import { type Versions, versionsBetween } from '../git/versions.ts';
import { isOfKind, languageOf } from '../toolchains/lookup.ts';
import { editsInlineTests, mayHoldInlineTests } from './earlier/inline.ts';

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|__tests__|__mocks__|__snapshots__|snapshots|testdata|fixtures|__fixtures__)\//;
const TEST_NAME = /(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test[_-][^/]*\.sh$|\.(snap|snapshot|golden|bats)$/;
const SETTINGS = /\.(json|ya?ml|toml|txt|ini|cfg|md)$/;
const PROSE = /(^|\/)README[^/]*$|^(docs?|specs?)\/.*\.md$/;
/** A language needs no toolchain for its files to count as code. */
const SOURCE = /\.(c|h|cc|cpp|hpp|java|kt|scala|cs|fs|rb|php|swift|ex|erl|hs|lua|pl|sh|dart|zig)$/;
const SET_UP = /(^|\/)(\.[^/]*(\/|$)|[^/]*[.-](config|lock)(\.[^/]*)?$)/;

/** Tests, and what they lean on: helpers, fixtures and snapshots. */
export const isTestFile = (path: string): boolean =>
  (TEST_FOLDER.test(path) && !PROSE.test(path)) ||
  ((TEST_NAME.test(path) || isOfKind('test', path)) && !SETTINGS.test(path));

/** Manifests, lock files, the settings of tools, and dot files. */
export const isSetUp = (path: string): boolean => SET_UP.test(path) || isOfKind('setUp', path);

/** Code, as against data, prose and settings. */
export const isSource = (path: string): boolean => (SOURCE.test(path) || isOfKind('source', path)) && !isSetUp(path);

export const mayHoldTests = (path: string): boolean => isTestFile(path) || mayHoldInlineTests(path);

export interface ChangedFile extends Versions {
  /** Whether all of it is tests or their support. */
  isTest: boolean;
}

/** Whether tests that the file held before were edited or removed. */
export function isTestEdit({ path, before, after, isTest }: ChangedFile): boolean {
  if (!before) return false;
  return isTest || editsInlineTests(path, before.text, after?.text ?? '');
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
