import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { folderOf, upwards } from '../system/folders.ts';
import { fromRaw, git } from './git.ts';
import type { Repository } from './repository.ts';
import { type Change, changesBetween } from './trees.ts';

/** When a path last changed. For one that is gone, that is when the nearest folder above it did. */
function changedAt(path: string): number {
  return ifPresent(() => lstatSync(path).ctimeMs) ?? changedAt(dirname(path));
}

/** How the working tree, snapshotted as `tree`, differs from HEAD in files that were touched after `since`. */
export async function uncommittedSince(repo: Repository, tree: string, since: number): Promise<Change[]> {
  const head = await git(['rev-parse', '--quiet', '--verify', 'HEAD^{tree}'], { cwd: repo.root, allow: [1] });
  const changes = head ? await changesBetween(repo, head, tree) : [];
  return changes.filter(({ path }) => changedAt(join(repo.root, path)) > since);
}

/** Tells whether a `.gitignore` above a raw path may have been written or removed after `since`. */
export function rulesChangedSince(repo: Repository, since: number): (path: string) => boolean {
  const known = new Map<string, boolean>();
  const isRecent = (folder: string) => {
    if (!known.has(folder)) known.set(folder, changedAt(join(repo.root, fromRaw(folder), '.gitignore')) > since);
    return known.get(folder);
  };
  return (path) => upwards(folderOf(path)).some(isRecent);
}
