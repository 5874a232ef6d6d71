import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../system/errors.ts';
import { ifPresent, readBytes, writeAtomic } from '../system/files.ts';
import { fromRaw, type GitOptions, git, gitRawList, NO_FILE, rawInput } from './git.ts';
import { withTemporaryPath } from './private-folder.ts';
import { diskPath, foldersAbove, lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo, snapshotGitDir } from './snapshot-repo.ts';
import { checkOut, hasObject, rawChanges, treeRows } from './trees.ts';

const IGNORE_FILE = /(^|[/\t])\.gitignore$/;
const MAX_RULES_BYTES = 1024 * 1024;

/** The raw text of `.gitignore` files, by their folder: `''` or `src/`. */
export type Rules = Record<string, string>;

const ruleRows = async (repo: Repository, tree: string): Promise<string[]> =>
  (await treeRows(repo, tree)).filter((row) => row.startsWith('100') && IGNORE_FILE.test(row));

/** Each path comes back with `./` in front, which keeps a name that starts with a colon from being read as pathspec magic. */
function checkIgnore(options: GitOptions, paths: string[], ...flags: string[]): Promise<string[]> {
  const input = rawInput(paths.map((path) => `./${path}`));
  return gitRawList(['check-ignore', '--no-index', '-z', '--stdin', ...flags], { ...options, input, allow: [1] });
}

/** The raw paths that the rules in `folder` ignore, and no others. */
export async function ignoredByRules(repo: Repository, folder: string, paths: string[]): Promise<Set<string>> {
  const alone = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.excludesFile', GIT_CONFIG_VALUE_0: NO_FILE };
  const matches = await checkIgnore(inSnapshotRepo(repo, { GIT_WORK_TREE: folder, ...alone }), paths);
  return new Set(matches.map((path) => path.slice(2)));
}

/** The raw paths that a tree's own rules ignore. No rule reaches into one of the `submodules` from above. */
export async function ignoredByTree(
  repo: Repository,
  tree: string,
  paths: string[],
  submodules: string[] = [],
): Promise<Set<string>> {
  const topOf = (path: string) => submodules.find((top) => path.startsWith(top)) ?? '';
  const rows = paths.length > 0 ? await ruleRows(repo, tree) : [];
  if (rows.length === 0) return new Set();
  return withTemporaryPath(repo, 'rules', async (folder) => {
    await checkOut(repo, rows, folder);
    const ignored = new Set<string>();
    for (const top of new Set(paths.map(topOf))) {
      const rules = join(folder, fromRaw(top));
      const below = paths.filter((path) => topOf(path) === top).map((path) => path.slice(top.length));
      for (const path of existsSync(rules) ? await ignoredByRules(repo, rules, below) : []) ignored.add(top + path);
    }
    return ignored;
  });
}

/**
 * The same for a snapshot, which holds the lock, and for paths that the working tree's rules do not ignore. The
 * base's rules stay checked out until a base has other ones, and git is asked only where the two differ.
 */
export async function ignoredByBase(repo: Repository, base: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const [folder, label] = [join(snapshotGitDir(repo), 'rules'), join(snapshotGitDir(repo), 'rules-of')];
  const held = ifPresent(() => readFileSync(label, 'utf8'));
  if (held !== base) {
    const changes = held && (await hasObject(repo, held)) ? await rawChanges(repo, held, base) : undefined;
    if (!changes || changes.some(({ raw }) => IGNORE_FILE.test(raw))) {
      rmSync(label, { force: true });
      rmSync(folder, { recursive: true, force: true });
      await checkOut(repo, await ruleRows(repo, base), folder);
    }
    writeAtomic(label, base);
  }
  const doubtful = underOtherRules(repo, rulesIn(folder), paths);
  return doubtful.length > 0 ? ignoredByRules(repo, folder, doubtful) : new Set();
}

/** The raw paths that these rules ignore, together with the user's own in `info/exclude` and `core.excludesFile`. */
export async function ignoredByCopies(
  repo: Repository,
  rules: Rules,
  paths: string[],
  folders: string[] = [],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  return withTemporaryPath(repo, 'rules', async (cwd) => {
    // Git looks on disk to tell whether a path is a folder.
    for (const folder of ['', ...folders, ...Object.keys(rules)]) mkdirSync(diskPath(cwd, folder), { recursive: true });
    for (const [scope, text] of Object.entries(rules))
      writeFileSync(diskPath(cwd, `${scope}.gitignore`), text, 'latin1');
    const env = { GIT_DIR: join(repo.privateDir, '..'), GIT_WORK_TREE: cwd };
    return new Set((await checkIgnore({ cwd, env }, paths)).map((path) => path.slice(2)));
  });
}

/** The raw paths above which the working tree has other rules than `then`. */
export function underOtherRules(repo: Repository, then: (scope: string) => string | null, paths: string[]): string[] {
  const now = rulesIn(repo.root);
  const differs = (scope: string) => {
    const rules = now(scope);
    return rules === null || rules !== then(scope);
  };
  const scopesOf = (path: string) => ['', ...foldersAbove(path).map((above) => `${above}/`)];
  const changed = new Set([...new Set(paths.flatMap(scopesOf))].filter(differs));
  return paths.filter((path) => scopesOf(path).some((scope) => changed.has(scope)));
}

/** The raw paths that a rule in the working tree takes in by their very name, as `!.env.example` does. */
export async function includedByName(repo: Repository, paths: string[]): Promise<string[]> {
  // Git refuses a path behind a link, which a staged file's can be.
  const present = paths.filter(lstatWithin(repo.root));
  const fields = present.length > 0 ? await checkIgnore(inSnapshotRepo(repo), present, '--verbose') : [];
  return fields.flatMap((rule, at) =>
    at % 4 === 2 && /^![^*?[]+$/.test(rule) ? (fields[at + 1] as string).slice(2) : [],
  );
}

/** Reads a folder's `.gitignore`. It gives null for one that is no plain file, is too large, or may not be read. */
export function rulesIn(root: string): (scope: string) => string | null {
  const lstat = lstatWithin(root);
  return (scope) => {
    const stats = lstat(`${scope}.gitignore`);
    if (stats === undefined) return '';
    if (stats === 'denied' || !stats.isFile()) return null;
    const bytes = attempt(() => readBytes(join(root, fromRaw(scope), '.gitignore'), MAX_RULES_BYTES));
    return bytes?.toString('latin1') ?? null;
  };
}

/** The folders of those raw paths that are `.gitignore` files, each as the prefix of what is in it. */
export const scopesAmong = (paths: string[]): string[] =>
  paths.filter((path) => IGNORE_FILE.test(path)).map((path) => path.slice(0, -'.gitignore'.length));

/** Every `.gitignore` in force. One that ignores itself, as in a virtual environment, is in no snapshot. */
export async function presentRules(repo: Repository): Promise<Rules> {
  const flags = ['--cached', '--others', '--exclude-standard', '--exclude=!.gitignore'];
  const files = await gitRawList(['ls-files', '-z', ...flags, '--', ':(glob)**/.gitignore'], { cwd: repo.root });
  const read = rulesIn(repo.root);
  return Object.fromEntries(scopesAmong(files).map((scope) => [scope, read(scope) ?? '']));
}

/** The files of rules that a nested repository has besides its `.gitignore` files: the user's own, and `info/exclude`. */
export async function excludeFiles(cwd: string): Promise<string[]> {
  const ask = (...args: string[]) => git(args, { cwd, allow: [1, 128] });
  const names = await Promise.all([
    ask('config', '--type=path', 'core.excludesFile'),
    ask('rev-parse', '--git-path', 'info/exclude'),
  ]);
  return names.map((name) => resolve(cwd, name)).filter((path) => attempt(() => statSync(path))?.isFile());
}

/** Git refuses to judge a path behind a link, so that one is not ignored. */
export async function isIgnored(folder: string, name: string): Promise<boolean> {
  return (await git(['check-ignore', '--', name], { cwd: folder, allow: [1, 128] })) !== '';
}
