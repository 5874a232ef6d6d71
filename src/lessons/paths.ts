// The files that a lesson names, and whether they are still anywhere.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { git } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';

const MAX_PATHS = 8;

/** A word with a dot or a slash in it. A bare `test` or `build` is more likely a word than a folder. */
function pathWords(text: string): string[] {
  const words = text.split(/[\s`'"(),;:=]+/).map((word) => word.replace(/^\.\/|[.!?]+$/g, ''));
  return words.filter((word) => /[./]/.test(word) && /\p{L}/u.test(word));
}

/** Those of `files`, and of their folders, that the text names: in full, from `dir`, or by an ending that only one has. */
export function pathsNamed(text: string, files: string[], dir: string): string[] {
  const named = pathWords(text).flatMap((word) => {
    const whole = [posix.join(dir, word), word]
      .map((path) => path.replace(/\/$/, ''))
      .find((path) => files.some((file) => file === path || file.startsWith(`${path}/`)));
    const alike = files.filter((file) => file.endsWith(`/${word}`));
    return whole ?? (alike.length === 1 ? alike : []);
  });
  return [...new Set(named)].slice(0, MAX_PATHS);
}

/** The files of a tree, or else those of the worktree that git does not ignore. */
export async function filesOf({ root }: Repository, tree?: string): Promise<string[]> {
  const query = tree ? ['ls-tree', '-rz', '--name-only', tree] : ['ls-files', '-zco', '--exclude-standard'];
  // A pruned run's trees may be gone.
  return (await git(query, { cwd: root, allow: [128] })).split('\0').filter(Boolean);
}

/** Those that are in no worktree and on no other local branch. A worktree speaks for the branch that it has checked out. */
export async function pathsGone({ root }: Repository, paths: string[]): Promise<Set<string>> {
  const notHere = [...new Set(paths)].filter((path) => !existsSync(join(root, path)));
  if (notHere.length === 0) return new Set();
  const listing = await git(['worktree', 'list', '--porcelain'], { cwd: root });
  const worktrees = listing
    .split('\n\n')
    .map((entry) => ({ folder: /^worktree (.*)/.exec(entry)?.[1] ?? '', branch: /^branch (.*)/m.exec(entry)?.[1] }))
    .filter(({ folder }) => existsSync(folder));
  const missing = notHere.filter((path) => !worktrees.some(({ folder }) => existsSync(join(folder, path))));
  const branches = (await git(['for-each-ref', '--format=%(refname)', 'refs/heads'], { cwd: root }))
    .split('\n')
    .filter((name) => name && !worktrees.some(({ branch }) => branch === name));
  const input = branches.flatMap((branch) => missing.map((path) => `${branch}:${path} ${path}\n`)).join('');
  const found = new Set((await git(['cat-file', '--batch-check=found %(rest)'], { cwd: root, input })).split('\n'));
  return new Set(missing.filter((path) => !found.has(`found ${path}`)));
}
