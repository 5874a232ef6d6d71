import * as fs from 'node:fs';
import { readRange } from './files.ts';

export type Unread = 'not-plain' | 'too-large' | 'changing';

/**
 * Reads a file that sandboxed code left in the working directory, which `insideFolder` holds. A link of either kind may
 * lead to what that code cannot read, and a FIFO would never end.
 */
export function readPlainFile(name: string, limit: number): Buffer | Unread {
  const before = fs.lstatSync(name, { bigint: true });
  if (!before.isFile() || before.nlink > 1) return 'not-plain';
  if (before.size > limit) return 'too-large';
  // Making or removing a hard link moves the change time, which no program can set.
  const isSame = ({ dev, ino, nlink, ctimeNs }: fs.BigIntStats) =>
    dev === before.dev && ino === before.ino && nlink === before.nlink && ctimeNs === before.ctimeNs;
  const fd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
  try {
    if (!isSame(fs.fstatSync(fd, { bigint: true }))) return 'changing';
    const bytes = readRange(fd, 0, Number(before.size));
    return isSame(fs.lstatSync(name, { bigint: true })) ? bytes : 'changing';
  } finally {
    fs.closeSync(fd);
  }
}
