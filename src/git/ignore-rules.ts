import { rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { temporaryName } from '../system/files.ts';
import { gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';
import { checkOut } from './trees.ts';

export const IGNORE_FILE = /(^|[/\t])\.gitignore$/;

/** Makes `folder` hold the tree's `.gitignore` files and nothing else. */
export async function checkOutRules(repo: Repository, tree: string, folder: string): Promise<void> {
  const entries = await gitRawList(['ls-tree', '-r', '-z', tree], shadow(repo));
  const rules = entries.filter((entry) => entry.startsWith('100') && IGNORE_FILE.test(entry));
  rmSync(folder, { recursive: true, force: true });
  await checkOut(repo, rules, folder);
}

/** The raw paths that the rules in `folder` ignore. */
export async function ignoredByRules(repo: Repository, folder: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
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
