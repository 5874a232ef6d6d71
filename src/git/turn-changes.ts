// What has changed since the user last spoke, before there is a run and so a snapshot to compare with.

import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { child, folderOf, upwards } from '../system/folders.ts';
import { fromRaw, gitRawList } from './git.ts';
import type { Repository } from './repository.ts';
import { amend, type Change, rawChanges } from './trees.ts';
import { indexFlags, isSparse } from './user-index.ts';

export interface TurnStart {
  /** In milliseconds since the epoch. */
  since: number;
  /** What `missingFiles` gave then. A deletion has no time of its own. */
  missing?: string[];
}

/** The raw paths of HEAD and of the index that the working tree lacks. Before the first commit, none. */
export function missingFiles({ root }: Repository): Promise<string[]> {
  return gitRawList(['ls-files', '-z', '--deleted', '--with-tree=HEAD'], { cwd: root, allow: [128] });
}

/** When a path last changed. For one that is gone, that is at the latest when the nearest folder above it did. */
export function changedAt(path: string): number {
  return ifPresent(() => lstatSync(path).ctimeMs) ?? changedAt(dirname(path));
}

/** Tells whether a raw path may have been written or removed in the turn. */
function touchedIn({ root }: Repository, { since, missing }: TurnStart): (raw: string) => boolean {
  const wasMissing = new Set(missing);
  return (raw) => {
    const path = join(root, fromRaw(raw));
    return (wasMissing.has(raw) ? (ifPresent(() => lstatSync(path).ctimeMs) ?? 0) : changedAt(path)) > since;
  };
}

/** How the working tree, snapshotted as `tree`, differs from the commit `head` in files that were touched in the turn. */
export async function changedInTurn(repo: Repository, head: string, tree: string, start: TurnStart): Promise<Change[]> {
  const isTouched = touchedIn(repo, start);
  const changes = (await rawChanges(repo, head, tree)).filter(({ raw }) => isTouched(raw));
  const mayBeSparse = changes.some(({ status }) => status === 'deleted') && (await isSparse(repo));
  const flags = mayBeSparse ? await indexFlags(repo) : undefined;
  return changes
    .filter(({ raw, status }) => status !== 'deleted' || !flags?.get(raw)?.includes('--skip-worktree'))
    .map(({ path, status }) => ({ path, status }));
}

/** Tells whether a `.gitignore` above a raw path may have been written or removed in the turn. */
export function rulesChangedInTurn(repo: Repository, start: TurnStart): (path: string) => boolean {
  const isTouched = touchedIn(repo, start);
  const known = new Map<string, boolean>();
  const isRecent = (folder: string) => {
    if (!known.has(folder)) known.set(folder, isTouched(child(folder, '.gitignore')));
    return known.get(folder);
  };
  return (path) => upwards(folderOf(path)).some(isRecent);
}

/** The working tree's snapshot `tree`, with each file that has changed after `time` as it is in `start`. */
export async function treeAsOf(repo: Repository, start: string, tree: string, time: number): Promise<string> {
  const changes = await rawChanges(repo, start, tree);
  return amend(
    repo,
    start,
    changes.filter(({ path }) => changedAt(join(repo.root, path)) <= time),
  );
}
