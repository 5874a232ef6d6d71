import { accessSync, constants, type Stats } from 'node:fs';
import { GitError, git, rawInput } from './git.ts';
import { noteModes } from './modes.ts';
import { privacyWithin, storePrivately } from './private-objects.ts';
import { diskPath, type Lstat, lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';

export const MAX_FILE_BYTES = 50 * 1024 * 1024;
const TRIES = 6;

/** Raw paths to bring up to date in the snapshot index. */
interface IndexUpdate {
  drop: string[];
  /** Paths that it holds, and paths that it does not. */
  held: string[];
  others: string[];
}

export interface IndexGaps {
  /** All that the index does not hold now, of which some are `oversized` or `unreadable` and the rest not there. */
  absent: string[];
  oversized: string[];
  unreadable: string[];
  /**
   * Just changed, with an older modification time, as after `cp -p`. Git compares whole seconds, so it would miss
   * another such change in this one: they are read again next time.
   */
  backdated: string[];
}

/** Reads these files into the snapshot index. Git gives up on all if one changes under it, so that is tried again. */
export async function updateIndex(repo: Repository, { drop, held, others }: IndexUpdate): Promise<IndexGaps> {
  const update = async (flag: string, paths: string[], env = {}) =>
    paths.length > 0 &&
    git(['update-index', flag, '-z', '--stdin'], { ...inSnapshotRepo(repo, env), input: rawInput(paths) });
  for (let tries = TRIES; ; tries -= 1) {
    const lstat = remembering(lstatWithin(repo.root));
    const { storable, ...gaps } = classify(repo.root, lstat, new Set([...held, ...others]));
    const absent = new Set(gaps.absent);
    await update('--force-remove', [...drop, ...held.filter((path) => absent.has(path))]);
    noteModes(repo, storable, lstat);
    const closed = new Set(storable.filter(privacyWithin(repo, lstat)));
    try {
      // The open files first: what a private file shares with one of them is no secret.
      await update(
        '--add',
        storable.filter((path) => !closed.has(path)),
      );
      if (closed.size > 0) await storePrivately(repo, (env) => update('--add', [...closed], env));
      return gaps;
    } catch (error) {
      if (tries === 1 || !(error instanceof GitError)) throw error;
    }
  }
}

function remembering(lstat: Lstat): Lstat {
  const seen = new Map<string, ReturnType<Lstat>>();
  return (path) => {
    if (!seen.has(path)) seen.set(path, lstat(path));
    return seen.get(path);
  };
}

function classify(root: string, lstat: Lstat, paths: Set<string>): IndexGaps & { storable: string[] } {
  const lately = Date.now() - 1500;
  const kinds: ReturnType<typeof classify> = { storable: [], absent: [], oversized: [], unreadable: [], backdated: [] };
  for (const path of paths) {
    const stats = lstat(path);
    const isFile = typeof stats === 'object' && (stats.isFile() || stats.isSymbolicLink());
    if (isFile && stats.size <= MAX_FILE_BYTES && canStore(root, path, stats)) {
      kinds.storable.push(path);
      if (stats.ctimeMs > lately && stats.mtimeMs < stats.ctimeMs - 10) kinds.backdated.push(path);
      continue;
    }
    kinds.absent.push(path);
    if (isFile || stats === 'denied')
      kinds[isFile && stats.size > MAX_FILE_BYTES ? 'oversized' : 'unreadable'].push(path);
  }
  return kinds;
}

function canStore(root: string, path: string, stats: Stats): boolean {
  if (/(^|\/)\.git(\/|$)/i.test(path)) return false;
  if (stats.isSymbolicLink()) return !/(^|\/)\.gitmodules(\/|$)/i.test(path);
  try {
    accessSync(diskPath(root, path), constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
