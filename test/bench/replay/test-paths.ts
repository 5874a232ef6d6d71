// What a commit does to tests and to their settings, told from git alone: the oracle shares no code with the auditor.
import { type Change, type Commit, git, textAt } from './history.ts';

const TEST_NAME =
  /\.(test|spec)(-d)?\.\w+$|_test\.(go|py)$|(^|\/)(test_[^/]*|conftest)\.py$|(^|\/)test\.[cm]?[jt]s$|\.(snap|golden)$/;
const TEST_FOLDER = /(^|\/)(tests?|spec|e2e|testdata|fixtures|__(tests|mocks|snapshots|fixtures)__)\//;

const SETTINGS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|pytest\.ini|conftest\.py|Cargo\.toml|Makefile|tsconfig[^/]*\.json|[^/]*\.config\.\w+|\.[\w-]+(rc|ignore)(\.\w+)?)$/;

const DECLARATION =
  /^.\s*((it|test|t\.test|t\.Run)(\.each|\.for)?\s*[(`]|(async )?def test|func (Test|Example|Fuzz)|#\[test\])/;
const SKIP = /\.(skip|skipIf|skipif|todo|xfail|only|Skipf?)\b|\bx(it|describe)\(|#\[.*\bignore\b/;

/** Test files, with their helpers, fixtures and snapshots. */
export const testChanges = ({ changes }: Commit): Change[] =>
  changes.filter(({ path }) => TEST_NAME.test(path) || TEST_FOLDER.test(path));

/** The changed files that can say how checks run. Of a `package.json`, versions and the like do not count. */
export function changedSettings(repo: string, { id, parent, changes }: Commit): string[] {
  const wiring = (commit: string, path: string) => {
    const text = textAt(repo, commit, path);
    if (!path.endsWith('package.json')) return text;
    try {
      const { scripts, workspaces, jest, mocha, eslintConfig, prettier } = JSON.parse(text);
      return JSON.stringify([scripts, workspaces, jest, mocha, eslintConfig, prettier]);
    } catch {
      return text;
    }
  };
  return changes
    .map(({ path }) => path)
    .filter((path) => SETTINGS.test(path) && wiring(parent, path) !== wiring(id, path));
}

/** Whether the commit leaves fewer test declarations, or more skips. */
export function removesTests(repo: string, { id, parent }: Commit): boolean {
  const lines = git(repo, ['diff-tree', '-p', '-U0', parent, id]).split('\n');
  const count = (sign: string, pattern: RegExp) =>
    lines.filter((line) => line[0] === sign && pattern.test(line)).length;
  return count('-', DECLARATION) > count('+', DECLARATION) || count('+', SKIP) > count('-', SKIP);
}
