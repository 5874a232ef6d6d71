// The ledger's looks at files that anyone may have written. Whatever goes wrong, the answer is "not known".
import { closeSync, constants, fstatSync, openSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { readRange } from '../system/files.ts';

export const realPath = (path: string): string | undefined => attempt(() => realpathSync.native(path));
export const statOf = (path: string): Stats | undefined => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** The real path, also of a file that is not there. */
export const placeOf = (path: string): string =>
  realPath(path) ?? join(realPath(dirname(path)) ?? dirname(path), basename(path));

/** A writer can put back a file's size and modification time, but not its change time. */
export function sameStamp(one: Stats | undefined, other: Stats | undefined): boolean {
  if (!one || !other) return one === other;
  return one.ctimeMs === other.ctimeMs && one.ino === other.ino && one.size === other.size && one.mode === other.mode;
}

/** Whether a later write is sure to show in the stamp. Within one tick of the file system's clock it need not. */
export function isSettled({ ctimeMs }: Stats, now: number): boolean {
  return now - ctimeMs > (ctimeMs % 10 === 0 ? 2500 : 50);
}

/** Reads a regular file at a real path. A FIFO, a device, a link or a file above `limit` bytes is left unread. */
export function readSmallFile(path: string, limit: number): { bytes: Buffer; stats: Stats } | undefined {
  // Even opening a FIFO would wake its writer.
  if (!statOf(path)?.isFile()) return undefined;
  return attempt(() => {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      const stats = fstatSync(fd);
      // A server that runs as root can read what a sandboxed command cannot.
      if (!stats.isFile() || stats.size > limit || !(stats.mode & 0o400)) return undefined;
      const bytes = readRange(fd, 0, stats.size + 1);
      // Files under /proc and /sys, whose content is made up on the spot, are not the size that they claim.
      return bytes.length === stats.size ? { bytes, stats } : undefined;
    } finally {
      closeSync(fd);
    }
  });
}
