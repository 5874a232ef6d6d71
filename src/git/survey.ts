import { readdirSync, type Stats } from 'node:fs';
import { folded, foldsCase } from '../system/folding.ts';
import { pathsIn } from './contents.ts';
import { fromRaw, rawList } from './git.ts';
import { ignoredByTree } from './ignore-rules.ts';
import { onceIgnored } from './ignored-record.ts';
import type { Repository } from './repository.ts';
import { type Change, type RawChange, rawChanges } from './trees.ts';
import { indexRows, isSubmoduleRow, pathOfRow } from './user-index.ts';
import { diskPath, foldersAbove, type Look, lookWithin } from './worktree.ts';

/** A change to make, with the file as it was seen: one that has changed since is in no snapshot. */
export interface FileEdit extends RawChange {
  seen: string | undefined;
}

export interface Survey {
  edits: FileEdit[];
  /** Paths that differ from the target and stay as they are: git ignores them, or what no snapshot holds is there. */
  ignored: string[];
  obstructed: string[];
  /** Paths that differ and that `within` rules out. */
  outside: string[];
}

export interface Route {
  /** A snapshot of the working tree as it is now. */
  from: string;
  to: string;
  /** The last checkpoint and the run's baseline, whose ignore rules hold as well as the target's. */
  base: string;
  baseline: string;
  /** Paths that an earlier restore wrote or removed. They are ours to put back, whatever ignores them. */
  ours?: Set<string>;
  within?: (path: string) => boolean;
}

export function signature(stats: Stats | 'denied' | undefined): string | undefined {
  return typeof stats === 'object' ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.mode}` : stats;
}

/** Works out how to take the working tree to another tree without touching anything that no snapshot holds. */
export async function survey(repo: Repository, route: Route): Promise<Survey> {
  const { within = () => true } = route;
  const look = lookWithin(repo.root);
  const folds = foldsCase(repo.root);
  const nameOf = (raw: string) => (folds ? folded(fromRaw(raw)) : raw);
  const changes = await rawChanges(repo, route.from, route.to);
  const all = folds ? withoutSecondNames(changes, await pathsIn(repo, route.to)) : changes;
  const wanted = all.filter(({ path }) => within(path)).map((edit) => ({ ...edit, seen: signature(look(edit.raw)) }));
  const ignored = await ignoredAmong(repo, route, wanted);
  const allowed = wanted.filter(({ raw }) => !ignored.has(raw));
  const going = new Set(allowed.filter(({ status }) => status === 'deleted').map(({ raw }) => nameOf(raw)));
  const goes = (raw: string) => going.has(nameOf(raw));
  const obstructed = new Set(
    allowed.filter(({ status, raw }) => status === 'added' && !isClear(repo.root, look, goes, raw)),
  );
  const paths = (changes: RawChange[]) => changes.map(({ path }) => path);
  return {
    edits: allowed.filter((edit) => !obstructed.has(edit)),
    ignored: paths(wanted.filter(({ raw }) => ignored.has(raw))),
    obstructed: paths([...obstructed]),
    outside: paths(all.filter(({ path }) => !within(path))),
  };
}

/** Where case is folded, removing a file that stays under another spelling would remove the only one. */
export function withoutSecondNames<T extends Change>(changes: T[], target: string[]): T[] {
  const written = new Set(changes.filter(({ status }) => status === 'added').map(({ path }) => path));
  const staying = new Set(target.filter((path) => !written.has(path)).map(folded));
  return changes.filter(({ path, status }) => status !== 'deleted' || !staying.has(folded(path)));
}

/** A snapshot can hold an ignored file, if the rules changed during the run. A tracked file is never ignored. */
async function ignoredAmong(repo: Repository, route: Route, changes: RawChange[]): Promise<Set<string>> {
  const doubtful = changes.filter(({ path }) => !route.ours?.has(path));
  if (doubtful.length === 0) return new Set();
  const entries = rawList(await indexRows(repo));
  const tracked = new Set(entries.map(pathOfRow));
  // Only those in the user's index: an agent can make a repository of any folder, and so cut off the rules above it.
  const submodules = entries.filter(isSubmoduleRow).map((entry) => `${pathOfRow(entry)}/`);
  const untracked = doubtful.filter(({ raw }) => !tracked.has(raw));
  const pathsOf = (statuses: RawChange['status'][]) =>
    untracked.filter(({ status }) => statuses.includes(status)).map(({ raw }) => raw);
  const ignoredBy = (tree: string, statuses: RawChange['status'][]) =>
    ignoredByTree(repo, tree, pathsOf(statuses), submodules);
  const sets = await Promise.all([
    ignoredBy(route.to, ['added', 'modified', 'deleted']),
    ignoredBy(route.base, route.base === route.to ? [] : ['modified', 'deleted']),
    ignoredBy(route.baseline, route.baseline === route.to ? [] : ['deleted']),
    onceIgnored(repo, pathsOf(['deleted']), submodules),
  ]);
  return new Set(sets.flatMap((set) => [...set]));
}

/** Whether a new file can go to `raw` once the removals are made. */
function isClear(root: string, look: Look, goes: (raw: string) => boolean, raw: string): boolean {
  const isFolder = (stats: ReturnType<Look>) => typeof stats === 'object' && stats.isDirectory();
  const empties = (path: string): boolean => {
    const stats = look(path);
    if (!isFolder(stats)) return stats === undefined || goes(path);
    return readdirSync(diskPath(root, path), 'latin1').every((name) => empties(`${path}/${name}`));
  };
  return foldersAbove(raw).every((folder) => isFolder(look(folder)) || empties(folder)) && empties(raw);
}
