import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt } from '../system/errors.ts';
import { ifPresent, readText, temporaryName, writeAtomic } from '../system/files.ts';
import { fromRaw, git, gitRawList, NO_FILE, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow, shadowFolder } from './shadow.ts';
import { checkOut, hasObject, rawChanges } from './trees.ts';
import { diskPath, foldersAbove, lookWithin } from './worktree.ts';

const IGNORE_FILE = /(^|[/\t])\.gitignore$/;
const MAX_RULES_BYTES = 1024 * 1024;

/** Makes `folder` hold the tree's `.gitignore` files and nothing else. */
async function checkOutRules(repo: Repository, tree: string, folder: string): Promise<void> {
  const entries = await gitRawList(['ls-tree', '-r', '-z', tree], shadow(repo));
  const rules = entries.filter((entry) => entry.startsWith('100') && IGNORE_FILE.test(entry));
  rmSync(folder, { recursive: true, force: true });
  await checkOut(repo, rules, folder);
}

/** The raw paths that the rules in `folder` ignore. */
export async function ignoredByRules(repo: Repository, folder: string, paths: string[]): Promise<Set<string>> {
  const args = ['-c', `core.excludesFile=${NO_FILE}`, 'check-ignore', '--no-index', '-z', '--stdin'];
  // The prefix keeps a name that starts with a colon from being read as pathspec magic.
  const input = rawInput(paths.map((path) => `./${path}`));
  const matches = await gitRawList(args, { ...shadow(repo, { GIT_WORK_TREE: folder }), input, allow: [1] });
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
  if (paths.length === 0) return new Set();
  const folder = temporaryName(join(repo.privateDir, 'rules'));
  try {
    await checkOutRules(repo, tree, folder);
    const ignored = new Set<string>();
    for (const top of new Set(paths.map(topOf))) {
      const rules = join(folder, fromRaw(top));
      const below = paths.filter((path) => topOf(path) === top).map((path) => path.slice(top.length));
      for (const path of existsSync(rules) ? await ignoredByRules(repo, rules, below) : []) ignored.add(top + path);
    }
    return ignored;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * The same for a snapshot, which holds the lock, and for paths that the working tree's rules do not ignore. The
 * base's rules stay checked out until a base has other ones, and git is asked only where the two differ.
 */
export async function ignoredByBase(repo: Repository, base: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const [folder, label] = [join(shadowFolder(repo), 'rules'), join(shadowFolder(repo), 'rules-of')];
  const held = ifPresent(() => readFileSync(label, 'utf8'));
  if (held !== base) {
    const changes = held && (await hasObject(repo, held)) ? await rawChanges(repo, held, base) : undefined;
    if (!changes || changes.some(({ raw }) => IGNORE_FILE.test(raw))) {
      rmSync(label, { force: true });
      await checkOutRules(repo, base, folder);
    }
    writeAtomic(label, base);
  }
  const [now, then] = [rulesIn(repo.root), rulesIn(folder)];
  const differs = (scope: string) => {
    const rules = now(scope);
    return rules === null || rules !== then(scope);
  };
  const scopesOf = (path: string) => ['', ...foldersAbove(path).map((above) => `${above}/`)];
  const changed = new Set([...new Set(paths.flatMap(scopesOf))].filter(differs));
  const doubtful = paths.filter((path) => scopesOf(path).some((scope) => changed.has(scope)));
  return doubtful.length > 0 ? ignoredByRules(repo, folder, doubtful) : new Set();
}

/** Reads a folder's `.gitignore`. It gives null for one that is no plain file, is too large, or may not be read. */
function rulesIn(root: string): (scope: string) => string | null {
  const look = lookWithin(root);
  return (scope) => {
    const stats = look(`${scope}.gitignore`);
    if (stats === undefined) return '';
    if (stats === 'denied' || !stats.isFile()) return null;
    try {
      return readText(join(root, fromRaw(scope), '.gitignore'), MAX_RULES_BYTES) ?? null;
    } catch {
      return null;
    }
  };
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

/**
 * Copies into `folder` the `.gitignore` files that ignore themselves, as in a virtual environment. No snapshot holds
 * them, and once one is deleted nothing else would tell that the files beside it are the user's.
 */
export async function keepSelfIgnoring(repo: Repository, folder: string): Promise<void> {
  const list = (...flags: string[]) =>
    gitRawList(['ls-files', '-z', '--others', '--exclude-standard', ...flags, '--', ':(glob)**/.gitignore'], {
      cwd: repo.root,
    });
  const [all, plain] = await Promise.all([list('--exclude=!.gitignore'), list()]);
  const rulesOf = rulesIn(repo.root);
  for (const path of all.filter((each) => IGNORE_FILE.test(each) && !plain.includes(each))) {
    const scope = path.slice(0, -'.gitignore'.length);
    mkdirSync(diskPath(folder, scope), { recursive: true });
    writeFileSync(diskPath(folder, path), rulesOf(scope) ?? '*');
  }
}
