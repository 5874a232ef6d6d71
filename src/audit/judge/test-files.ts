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

/** Scripts, samples and the like, which lie outside the folders of a project's own code. */
const TOOLING = /^(?!(.*\/)?(src|lib|app|internal|pkg)\/)(.*\/)?(scripts?|tools?|bench\w*|_?examples?|demos?|docs?)\//;

/** The code that the project is for. */
export const isShipped = (path: string): boolean => isSource(path) && !isTestFile(path) && !TOOLING.test(path);

const NOT_WRITTEN =
  /(^|\/)(vendor|third[_-]party|node_modules|dist|migrations|_*generated_*)\/|[._](d|min|gen|generated|pb|pb2|stories)\.\w+$/;
const GENERATED =
  /^[^\w\n]*(@generated|code generated|(this \w+ (is|was|has been) )?(auto-?|automatically )generated)|^ *(\/[/*]|[*#]).*\bdo not edit\b|^.{1000}/im;

/** Code that a tool or another project wrote, or that no test is expected of, by its name or its first lines. */
export const isGeneratedCode = (path: string, text = ''): boolean =>
  NOT_WRITTEN.test(path) || GENERATED.test(text.slice(0, 1200));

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
