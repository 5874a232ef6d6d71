import { readdirSync, type Stats } from 'node:fs';
import { gitRawList } from './git.ts';
import { ignoredByTree } from './ignore-rules.ts';
import type { Repository } from './repository.ts';
import { type RawChange, rawChanges } from './trees.ts';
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
  const all = await rawChanges(repo, route.from, route.to);
  const wanted = all.filter(({ path }) => within(path)).map((edit) => ({ ...edit, seen: signature(look(edit.raw)) }));
  const ignored = await ignoredAmong(repo, route, wanted);
  const allowed = wanted.filter(({ raw }) => !ignored.has(raw));
  const going = new Set(allowed.filter(({ status }) => status === 'deleted').map(({ raw }) => raw));
  const obstructed = new Set(
    allowed.filter(({ status, raw }) => status === 'added' && !isClear(repo.root, look, going, raw)),
  );
  const paths = (changes: RawChange[]) => changes.map(({ path }) => path);
  return {
    edits: allowed.filter((edit) => !obstructed.has(edit)),
    ignored: paths(wanted.filter(({ raw }) => ignored.has(raw))),
    obstructed: paths([...obstructed]),
    outside: paths(all.filter(({ path }) => !within(path))),
  };
}

/** A snapshot can hold an ignored file, if the rules changed during the run. A tracked file is never ignored. */
async function ignoredAmong(repo: Repository, route: Route, changes: RawChange[]): Promise<Set<string>> {
  const doubtful = changes.filter(({ path }) => !route.ours?.has(path));
  if (doubtful.length === 0) return new Set();
  const tracked = new Set(await gitRawList(['ls-files', '-z'], { cwd: repo.root }));
  const untracked = doubtful.filter(({ raw }) => !tracked.has(raw));
  const ignoredBy = (tree: string, statuses: RawChange['status'][]) =>
    ignoredByTree(
      repo,
      tree,
      untracked.filter(({ status }) => statuses.includes(status)).map(({ raw }) => raw),
    );
  const sets = await Promise.all([
    ignoredBy(route.to, ['added', 'modified', 'deleted']),
    ignoredBy(route.base, route.base === route.to ? [] : ['modified', 'deleted']),
    ignoredBy(route.baseline, route.baseline === route.to ? [] : ['deleted']),
  ]);
  return new Set(sets.flatMap((set) => [...set]));
}

/** Whether a new file can go to `raw` once the paths in `going` have gone. */
function isClear(root: string, look: Look, going: Set<string>, raw: string): boolean {
  const isFolder = (stats: ReturnType<Look>) => typeof stats === 'object' && stats.isDirectory();
  const empties = (path: string): boolean => {
    const stats = look(path);
    if (!isFolder(stats)) return stats === undefined || going.has(path);
    return readdirSync(diskPath(root, path), 'latin1').every((name) => empties(`${path}/${name}`));
  };
  return foldersAbove(raw).every((folder) => isFolder(look(folder)) || empties(folder)) && empties(raw);
}
