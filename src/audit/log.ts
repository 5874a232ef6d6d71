import { closeSync, fstatSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { readRange } from '../system/files.ts';

const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 448 * 1024;
const LIVE_LIMIT = 8 * 1024 * 1024;
const POLL_MS = 20;

export interface Log {
  /** For the command's standard output. */
  fd: number;
  /** Cuts the file to its start and its end, and returns that text. */
  close(): string;
}

/**
 * A log that stays small however much is written to it. It must be a file: with the network restricted, Node loses
 * what it writes to the socket pair that a pipe would be. So the file is emptied whenever it grows past a limit.
 */
export function openLog(path: string): Log {
  const fd = openSync(path, 'ax+');
  let head: Buffer | undefined;
  let tail: Buffer = Buffer.alloc(0);
  const drain = (size: number) => {
    const from = Math.max(head ? 0 : HEAD_BYTES, size - TAIL_BYTES);
    head ??= readRange(fd, 0, HEAD_BYTES);
    tail = Buffer.concat([tail, readRange(fd, from, size - from)]).subarray(-TAIL_BYTES);
  };
  const timer = setInterval(() => {
    const { size } = fstatSync(fd);
    if (size <= LIVE_LIMIT) return;
    drain(size);
    ftruncateSync(fd, 0);
  }, POLL_MS);
  return {
    fd,
    close() {
      clearInterval(timer);
      const { size } = fstatSync(fd);
      const whole = !head && size <= HEAD_BYTES + TAIL_BYTES;
      if (!whole) drain(size);
      const text = whole ? readRange(fd, 0, size).toString() : `${head}\n[… output cut here …]\n${tail}`;
      closeSync(fd);
      if (!whole) writeFileSync(path, text);
      return text;
    },
  };
}
