import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { git } from './git.ts';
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
