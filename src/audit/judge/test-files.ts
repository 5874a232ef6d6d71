import type { Versions } from '../../git/versions.ts';
import { isOfKind } from '../../toolchains/lookup.ts';
import { editsInlineTests, mayHoldInlineTests } from './inline.ts';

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
