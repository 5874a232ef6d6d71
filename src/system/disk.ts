import { statfsSync } from 'node:fs';
import { attempt, messageOf } from './errors.ts';

/** A failed write is often taken back, which leaves a little room. */
const LEAST_ROOM = 2 * 1024 * 1024;

export function isFull(folder: string): boolean {
  const disk = attempt(() => statfsSync(folder));
  return disk !== undefined && disk.blocks > 0 && disk.bavail * disk.bsize < LEAST_ROOM;
}

/** An error's message, led by the likely cause if the disk of `folder` is full: git does not always say so. */
export function withDiskState(error: unknown, folder: string): string {
  const message = messageOf(error);
  const isCause = /ENOSPC|EDQUOT|No space left|quota exceeded/i.test(message) || isFull(folder);
  return isCause ? `The disk is full. Make room, and try again. (${message})` : message;
}
