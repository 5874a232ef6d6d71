// No copy is more readable than its original.
import { chmodSync, lstatSync, type PathLike, type Stats } from 'node:fs';
import { ifPresent } from './files.ts';

/** The most that a copy may allow. It gets this process's group, which may hold other users than the original's. */
export function limitOf({ mode, gid }: Stats): number {
  const others = mode & 0o007;
  return 0o700 | (mode & (gid === (process.getgid?.() ?? gid) ? 0o070 : others << 3)) | others;
}

/** Takes from a file or folder what `limit` does not allow. A link has no permissions of its own. */
export function restrict(path: PathLike, limit: number): void {
  const stats = ifPresent(() => lstatSync(path));
  if (stats && !stats.isSymbolicLink() && stats.mode & 0o077 & ~limit) chmodSync(path, stats.mode & (0o7700 | limit));
}

/** Whether the group and others may read a file, or list and enter a folder, as the bits `0o040` and `0o004`. */
export function readersOf(stats: Stats): number {
  if (stats.isSymbolicLink() || process.platform === 'win32') return 0o044;
  const limit = limitOf(stats);
  return limit & 0o044 & (stats.isDirectory() ? limit << 2 : limit);
}
