import type { Repository } from '../git/repository.ts';
import { changesBetween, patchBetween } from '../git/trees.ts';
import { type Versions, versionsBetween } from '../git/versions.ts';
import { editsInlineTests } from './earlier/rust.ts';

const TEST_FILE = [
  /(^|\/)(tests?|specs?|e2e|__tests__|__mocks__|__snapshots__|snapshots|testdata|fixtures|__fixtures__)\//,
  /[._-](tests?|spec)\.\w+$|\.(test-d\.ts|snap|snapshot|golden|bats)$/,
  /(^|\/)(test[_-][^/]*\.(py|[cm]?[jt]sx?|sh|rs)|tests?\.\w+|conftest\.py|setupTests\.\w+)$/,
];
const PROSE = /(^|\/)README[^/]*$|^(docs?|specs?)\/.*\.md$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs)$/;

/** Tests, and what they lean on: helpers, fixtures and snapshots. */
export const isTestFile = (path: string): boolean => TEST_FILE.some((name) => name.test(path)) && !PROSE.test(path);

const mayHoldTests = (path: string) => isTestFile(path) || path.endsWith('.rs');

/** Whether tests that the file held before were edited or removed. */
export function isTestEdit({ path, before, after }: Versions): boolean {
  if (!before) return false;
  return isTestFile(path) || (path.endsWith('.rs') && editsInlineTests(before.text, after?.text ?? ''));
}

/** Every changed file, with its text if it is code; or none, if no change can have touched an existing test. */
export async function versionsAroundTests(
  repo: Repository,
  from: string,
  to: string,
  changes: { path: string; status: string }[],
): Promise<Versions[]> {
  if (!changes.some(({ path, status }) => status !== 'added' && mayHoldTests(path))) return [];
  return versionsBetween(repo, from, to, (path) => CODE.test(path));
}

/** The before and after of tests that existed at `from` and were edited or removed by `to`. */
export async function testEdits(repo: Repository, from: string, to: string): Promise<string> {
  const files = await versionsAroundTests(repo, from, to, await changesBetween(repo, from, to));
  const paths = files.filter(isTestEdit).map(({ path }) => path);
  return paths.length > 0 ? patchBetween(repo, from, to, ['-p'], paths.slice(0, 100)) : '';
}
