// The linked worktrees that `run --worktree` has made. Each is known by a file in its private folder.
import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { readStored } from '../system/stored-json.ts';
import { gitDirsOf, privateDirIn, type Repository } from './repository.ts';

export interface WorktreeMark {
  /** Also the name of its branch. */
  name: string;
  /** The top of the checkout that it was made from. */
  source: string;
  /** The folder that the first call was made in, from the repository's root. */
  dir: string;
  /** Whether it has its dependencies. Until then no agent has worked in it. */
  prepared: boolean;
}

export interface Worktree extends WorktreeMark {
  root: string;
  privateDir: string;
}

/** The top of the main checkout, from any worktree. */
export const mainRoot = ({ commonDir, root }: Repository): string =>
  basename(commonDir) === '.git' ? realpathSync.native(dirname(commonDir)) : root;

/** Beside the main checkout. Within it, the user's tools would find a second copy of everything. */
export const worktreesFolder = (repo: Repository): string => `${mainRoot(repo)}.worktrees`;

const markFile = (privateDir: string): string => join(privateDir, 'worktree.json');

export function readMark({ privateDir }: Pick<Repository, 'privateDir'>): WorktreeMark | undefined {
  return readStored<WorktreeMark>(markFile(privateDir), ({ name }) => typeof name === 'string');
}

export function writeMark({ privateDir }: Repository, mark: WorktreeMark): void {
  mkdirSync(privateDir, { recursive: true });
  writeAtomic(markFile(privateDir), JSON.stringify(mark), { flush: true });
}

/** By name. One whose folder is gone is left out. */
export function worktreesOf({ commonDir }: Repository): Worktree[] {
  const found = gitDirsOf(commonDir).flatMap((gitDir) => {
    const mark = readMark({ privateDir: privateDirIn(gitDir) });
    const link = mark && ifPresent(() => resolve(gitDir, readFileSync(join(gitDir, 'gitdir'), 'utf8').trimEnd()));
    return mark && link && existsSync(link) ? [{ ...mark, root: dirname(link), privateDir: privateDirIn(gitDir) }] : [];
  });
  return found.sort((first, second) => first.name.localeCompare(second.name));
}
