import { accessSync, constants, type Stats } from 'node:fs';
import { GitError, git, rawInput } from './git.ts';
import { noteModes } from './modes.ts';
import { privacyWithin, storePrivately } from './private-objects.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';
import { diskPath, type Look, lookWithin } from './worktree.ts';

export const MAX_FILE_BYTES = 50 * 1024 * 1024;
const TRIES = 6;

/** Raw paths to bring up to date in the shadow index. */
export interface Work {
  drop: string[];
  /** Paths that it holds, and paths that it does not. */
  held: string[];
  others: string[];
}

export interface Intake {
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

/** Reads these files into the shadow index. Git gives up on all if one changes under it, so that is tried again. */
export async function takeIn(repo: Repository, { drop, held, others }: Work): Promise<Intake> {
  const update = async (flag: string, paths: string[], env = {}) =>
    paths.length > 0 && git(['update-index', flag, '-z', '--stdin'], { ...shadow(repo, env), input: rawInput(paths) });
  for (let tries = TRIES; ; tries -= 1) {
    const look = remembering(lookWithin(repo.root));
    const { storable, ...intake } = sort(repo.root, look, new Set([...held, ...others]));
    const absent = new Set(intake.absent);
    await update('--force-remove', [...drop, ...held.filter((path) => absent.has(path))]);
    noteModes(repo, storable, look);
    const closed = new Set(storable.filter(privacyWithin(repo, look)));
    try {
      // The open files first: what a private file shares with one of them is no secret.
      await update(
        '--add',
        storable.filter((path) => !closed.has(path)),
      );
      if (closed.size > 0) await storePrivately(repo, (env) => update('--add', [...closed], env));
      return intake;
    } catch (error) {
      if (tries === 1 || !(error instanceof GitError)) throw error;
    }
  }
}

function remembering(look: Look): Look {
  const seen = new Map<string, ReturnType<Look>>();
  return (path) => {
    if (!seen.has(path)) seen.set(path, look(path));
    return seen.get(path);
  };
}

function sort(root: string, look: Look, paths: Set<string>): Intake & { storable: string[] } {
  const lately = Date.now() - 1500;
  const sorted: ReturnType<typeof sort> = { storable: [], absent: [], oversized: [], unreadable: [], backdated: [] };
  for (const path of paths) {
    const stats = look(path);
    const isFile = typeof stats === 'object' && (stats.isFile() || stats.isSymbolicLink());
    if (isFile && stats.size <= MAX_FILE_BYTES && canStore(root, path, stats)) {
      sorted.storable.push(path);
      if (stats.ctimeMs > lately && stats.mtimeMs < stats.ctimeMs - 10) sorted.backdated.push(path);
      continue;
    }
    sorted.absent.push(path);
    if (isFile || stats === 'denied')
      sorted[isFile && stats.size > MAX_FILE_BYTES ? 'oversized' : 'unreadable'].push(path);
  }
  return sorted;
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
