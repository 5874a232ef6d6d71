import { readFileSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { ifPresent, temporaryName, writeAtomic } from '../system/files.ts';
import { gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow, shadowFolder } from './shadow.ts';
import { checkOut, hasObject, rawChanges } from './trees.ts';

const IGNORE_FILE = /(^|[/\t])\.gitignore$/;

/** Makes `folder` hold the tree's `.gitignore` files and nothing else. */
async function checkOutRules(repo: Repository, tree: string, folder: string): Promise<void> {
  const entries = await gitRawList(['ls-tree', '-r', '-z', tree], shadow(repo));
  const rules = entries.filter((entry) => entry.startsWith('100') && IGNORE_FILE.test(entry));
  rmSync(folder, { recursive: true, force: true });
  await checkOut(repo, rules, folder);
}

/** The raw paths that the rules in `folder` ignore. */
async function ignoredByRules(repo: Repository, folder: string, paths: string[]): Promise<Set<string>> {
  const args = ['-c', `core.excludesFile=${devNull}`, 'check-ignore', '--no-index', '-z', '--stdin'];
  // The prefix keeps a name that starts with a colon from being read as pathspec magic.
  const input = rawInput(paths.map((path) => `./${path}`));
  const matches = await gitRawList(args, { ...shadow(repo, { GIT_WORK_TREE: folder }), input, allow: [1] });
  return new Set(matches.map((path) => path.slice(2)));
}

/** The raw paths that a tree's own rules ignore. */
export async function ignoredByTree(repo: Repository, tree: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const folder = temporaryName(join(repo.vault, 'rules'));
  try {
    await checkOutRules(repo, tree, folder);
    return await ignoredByRules(repo, folder, paths);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The same for a snapshot, which holds the lock: the rules stay checked out until a base has other ones. */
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
  return ignoredByRules(repo, folder, paths);
}
