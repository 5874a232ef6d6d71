// Git knows only the executable bit. For a restore, this remembers which files and folders were private during the run.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { limitOf, readersOf } from '../system/modes.ts';
import { parseStoredLines } from '../system/stored-json.ts';
import { gitRawList } from './git.ts';
import { foldersAbove, lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';

const fileOf = (repo: Repository): string => join(repo.privateDir, 'modes.jsonl');

export const forgetModes = (repo: Repository): void => rmSync(fileOf(repo), { force: true });

/** Notes those of these raw paths, and of the folders above them, that not everyone may read. */
export function noteModes(repo: Repository, paths: string[], lstat = lstatWithin(repo.root)): void {
  const limits = [...new Set(paths.flatMap((path) => [path, ...foldersAbove(path)]))].flatMap((path) => {
    const stats = lstat(path);
    if (typeof stats !== 'object' || readersOf(stats) === 0o044) return [];
    return [[stats.isDirectory() ? `${path}/` : path, limitOf(stats)]];
  });
  if (limits.length > 0) appendFileSync(fileOf(repo), `\n${JSON.stringify(limits)}`);
}

/** The same for a whole tree, or for its folders. A snapshot looks only at files that have changed. */
export async function noteModesIn(repo: Repository, tree: string, what: 'all' | 'folders'): Promise<void> {
  const args = ['ls-tree', '-r', '-z', '--name-only', ...(what === 'folders' ? ['-d'] : []), tree];
  noteModes(repo, await gitRawList(args, inSnapshotRepo(repo)));
}

/** Gives the most that a raw path may allow: the least that it has been seen to. A folder's path ends in `/`. */
export function readLimits(repo: Repository): (path: string) => number {
  const limits = new Map<string, number>();
  const limitFor = (path: string) => limits.get(path) ?? 0o777;
  const text = ifPresent(() => readFileSync(fileOf(repo), 'utf8'));
  // A kill can cut a row short.
  const rows = parseStoredLines<[string, number][]>(text, (row) => row.every(Array.isArray)).values;
  for (const [path, limit] of rows.flat()) limits.set(path, limit & limitFor(path));
  return limitFor;
}
