// The working tree by raw paths: git's bytes, a character to each, so that a name need not be UTF-8.
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { attempt, codeOf } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { folderOf } from '../system/folders.ts';
import { fromRaw } from './git.ts';

/** A raw path below `folder`, in the form that the file system takes. */
export function diskPath(folder: string, raw: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(raw, 'latin1')]);
}

/** The folders above a path, the nearest first. */
export function foldersAbove(path: string): string[] {
  const parent = folderOf(path);
  return parent ? [parent, ...foldersAbove(parent)] : [];
}

export type Lstat = (raw: string) => Stats | 'denied' | undefined;

/** lstat for raw paths. A path that leads through a link is not in the tree. */
export function lstatWithin(root: string): Lstat {
  const folders = new Map<string, ReturnType<Lstat>>();
  const lstat: Lstat = (raw) => {
    const parent = folderOf(raw);
    if (parent) {
      if (!folders.has(parent)) folders.set(parent, lstat(parent));
      const above = folders.get(parent);
      if (above === 'denied') return above;
      if (!above?.isDirectory()) return undefined;
    }
    try {
      return ifPresent(() => lstatSync(diskPath(root, raw), { throwIfNoEntry: false }));
    } catch (error) {
      if (codeOf(error) === 'EACCES' || codeOf(error) === 'ENAMETOOLONG') return 'denied';
      throw error;
    }
  };
  return lstat;
}

/** Changes when the file does. */
export function signature(stats: Stats | 'denied' | undefined): string | undefined {
  return typeof stats === 'object' ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.mode}` : stats;
}

/** On a disk that folds case, a file that was renamed still answers to its old name. This tells its real one. */
export function spellingWithin(root: string): (raw: string) => boolean {
  const listings = new Map<string, Set<string>>();
  return (raw) =>
    [raw, ...foldersAbove(raw)].every((path) => {
      const parent = folderOf(path);
      const list = () => attempt(() => readdirSync(diskPath(root, parent)))?.map((name) => name.normalize());
      if (!listings.has(parent)) listings.set(parent, new Set(list()));
      return listings.get(parent)?.has(fromRaw(posix.basename(path)).normalize());
    });
}
