import { statfsSync } from 'node:fs';
import { attempt, messageOf } from './errors.ts';

/** A failed write is often taken back, which leaves a little room. */
const LEAST_ROOM = 2 * 1024 * 1024;

/** An error's message, led by the likely cause if the disk of `folder` is full: git does not always say so. */
export function withDiskState(error: unknown, folder: string): string {
  const message = messageOf(error);
  const disk = attempt(() => statfsSync(folder));
  const isFull =
    /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(message) ||
    (disk?.blocks && disk.bavail * disk.bsize < LEAST_ROOM);
  return isFull ? `The disk is full. Make room, and try again. (${message})` : message;
}
