// Files that are too large for a snapshot are followed by their size, time and inode.
import { toRaw } from './git.ts';
import { lstatWithin, signature } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import type { Change } from './trees.ts';

/** Each file's signature, by its path. */
export type Oversized = Record<string, string>;

export function signaturesOf({ root }: Repository, paths: string[]): Oversized {
  const lstat = lstatWithin(root);
  return Object.fromEntries(paths.map((path) => [path, signature(lstat(toRaw(path)))]).filter(([, seen]) => seen));
}

/** What has become of the files `before`, and which of those that are too large `now` are new. */
export function oversizedChanges(repo: Repository, before: Oversized, now: string[]): Change[] {
  const after = new Map(Object.entries(signaturesOf(repo, Object.keys(before))));
  const changed = Object.keys(before).filter((path) => after.get(path) !== before[path]);
  return [
    ...changed.map((path): Change => ({ path, status: after.has(path) ? 'modified' : 'deleted' })),
    ...now.filter((path) => !Object.hasOwn(before, path)).map((path): Change => ({ path, status: 'added' })),
  ];
}
