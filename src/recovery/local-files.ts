// Takes back what agents have done to the user's own ignored files, which no checkpoint holds.

import type { Change } from '../git/trees.ts';
import type { Run } from '../journal/state.ts';
import { roundAtHand } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import type { Overwrite } from '../workspace/ignored/inventory.ts';
import { readInventory, writeInventory } from '../workspace/ignored/inventory.ts';
import type { Saved } from '../workspace/ignored/saved.ts';
import { restoreFile } from '../workspace/ignored/saved.ts';
import { survey } from '../workspace/ignored/survey.ts';

export interface LocalRestore {
  /** The agents' changes that stand afterwards. */
  overwrites: Overwrite[];
  files: (Change & { version: Saved })[];
}

const NOTHING_LOCAL: LocalRestore = { overwrites: [], files: [] };

/**
 * `passed`: the last round whose changes stay. `reverses`: the commit in which the move that is taken back saved the
 * tree. Take a snapshot first.
 */
export async function planLocalRestore(
  { repo }: Project,
  run: Run,
  to: { passed: number; reverses?: string; since?: number },
): Promise<LocalRestore> {
  if (readInventory(repo)?.run !== run.id) return NOTHING_LOCAL;
  const author = to.since === undefined ? undefined : { by: 'user' as const, since: to.since };
  const { inventory } = await survey(repo, run.id, roundAtHand(run), author);
  const now = inventory.overwrites;
  const overwrites = inventory.rolledBack[to.reverses ?? ''] ?? now.filter(({ round }) => round <= to.passed);
  const files = [...new Set([...now, ...overwrites].map(({ path }) => path))].flatMap((path) => {
    const isOwn = (change: Overwrite) => change.path === path;
    const last = overwrites.findLast(isOwn);
    const [version, present] = [last ? last.after : (now.find(isOwn) as Overwrite).before, inventory.saved[path]];
    const status: Change['status'] = version === null ? 'deleted' : present === null ? 'added' : 'modified';
    return version === present ? [] : { path, status, version };
  });
  return { overwrites, files };
}

/** `saved` is the commit in which the same move saved the tree. Gives the files that could not be restored. */
export function restoreLocalFiles({ repo }: Project, { overwrites, files }: LocalRestore, saved: string): string[] {
  const inventory = files.length > 0 && readInventory(repo);
  if (!inventory) return [];
  // The way back is on record before the first file changes.
  const rolledBack = { ...inventory.rolledBack, [saved]: inventory.overwrites };
  writeInventory(repo, { ...inventory, rolledBack });
  const failed = files
    .filter(({ path, version }) => !attempt(() => restoreFile(repo, path, version) ?? true))
    .map(({ path }) => path);
  for (const { path, version } of files) if (!failed.includes(path)) inventory.saved[path] = version;
  const standing = [
    ...overwrites.filter(({ path }) => !failed.includes(path)),
    ...inventory.overwrites.filter(({ path }) => failed.includes(path)),
  ];
  writeInventory(repo, { ...inventory, rolledBack, overwrites: standing });
  return failed;
}
