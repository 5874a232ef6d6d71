import { existsSync, readdirSync } from 'node:fs';
import { folded, foldsCase } from '../system/folding.ts';
import { pathsIn } from './contents.ts';
import { fromRaw, rawList } from './git.ts';
import { ignoredByRules, ignoredByTree } from './ignore-rules.ts';
import { onceIgnored } from './ignored-record.ts';
import { diskPath, foldersAbove, type Lstat, lstatWithin, signature } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { type Change, isSubmoduleRow, pathOfRow, type RawChange, rawChanges } from './trees.ts';
import { indexRows } from './user-index.ts';

/** A change to make, with the file as it was seen: one that has changed since is in no snapshot. */
export interface FileEdit extends RawChange {
  seen: string | undefined;
}

export interface RestorePlan {
  edits: FileEdit[];
  /** Paths that differ from the target and stay as they are: git ignores them, or what no snapshot holds is there. */
  ignored: string[];
  obstructed: string[];
  /** Paths that differ and that `within` rules out. */
  outside: string[];
}

export interface RestoreRequest {
  /** A snapshot of the working tree as it is now. */
  from: string;
  to: string;
  /** The last checkpoint and the run's baseline, whose ignore rules hold as well as the target's. */
  base: string;
  baseline: string;
  /** A folder that may hold copies of more `.gitignore` files that hold. */
  moreRules: string;
  /** Paths that an earlier restore wrote or removed. They are ours to put back, whatever ignores them. */
  ours?: Set<string>;
  within?: (path: string) => boolean;
}

/** Works out how to take the working tree to another tree without touching anything that no snapshot holds. */
export async function planRestore(repo: Repository, request: RestoreRequest): Promise<RestorePlan> {
  const { within = () => true } = request;
  const lstat = lstatWithin(repo.root);
  const folds = foldsCase(repo.root);
  const nameOf = (raw: string) => (folds ? folded(fromRaw(raw)) : raw);
  const changes = await rawChanges(repo, request.from, request.to);
  const all = folds ? withoutSecondNames(changes, await pathsIn(repo, request.to)) : changes;
  const wanted = all.filter(({ path }) => within(path)).map((edit) => ({ ...edit, seen: signature(lstat(edit.raw)) }));
  const ignored = await ignoredAmong(repo, request, wanted);
  const allowed = wanted.filter(({ raw }) => !ignored.has(raw));
  const going = new Set(allowed.filter(({ status }) => status === 'deleted').map(({ raw }) => nameOf(raw)));
  const goes = (raw: string) => going.has(nameOf(raw));
  const obstructed = new Set(
    allowed.filter(({ status, raw }) => status === 'added' && !isClear(repo.root, lstat, goes, raw)),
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
async function ignoredAmong(repo: Repository, request: RestoreRequest, changes: RawChange[]): Promise<Set<string>> {
  const doubtful = changes.filter(({ path }) => !request.ours?.has(path));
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
    ignoredBy(request.to, ['added', 'modified', 'deleted']),
    ignoredBy(request.base, request.base === request.to ? [] : ['modified', 'deleted']),
    ignoredBy(request.baseline, request.baseline === request.to ? [] : ['deleted']),
    onceIgnored(repo, pathsOf(['deleted']), submodules),
    existsSync(request.moreRules) ? ignoredByRules(repo, request.moreRules, pathsOf(['deleted'])) : [],
  ]);
  return new Set(sets.flatMap((set) => [...set]));
}

/** Whether a new file can go to `raw` once the removals are made. */
function isClear(root: string, lstat: Lstat, goes: (raw: string) => boolean, raw: string): boolean {
  const isFolder = (stats: ReturnType<Lstat>) => typeof stats === 'object' && stats.isDirectory();
  const empties = (path: string): boolean => {
    const stats = lstat(path);
    if (!isFolder(stats)) return stats === undefined || goes(path);
    return readdirSync(diskPath(root, path), 'latin1').every((name) => empties(`${path}/${name}`));
  };
  return foldersAbove(raw).every((folder) => isFolder(lstat(folder)) || empties(folder)) && empties(raw);
}
