import { closeSync, fstatSync, openSync, truncateSync, writeFileSync } from 'node:fs';
import { readRange } from '../../system/files.ts';

const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 448 * 1024;
const LIVE_LIMIT = 8 * 1024 * 1024;
const POLL_MS = 20;
const CATCH_UPS = 8;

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
  /** Keeps the file's end and empties it. What is written between the last read and the emptying is lost. */
  const drain = () => {
    let read = head ? 0 : HEAD_BYTES;
    head ??= readRange(fd, 0, HEAD_BYTES);
    const parts = [tail];
    // A command that is ending falls silent, and so is caught up with before its last words can be dropped.
    for (let { size } = fstatSync(fd); size > read && parts.length <= CATCH_UPS; { size } = fstatSync(fd)) {
      const from = Math.max(read, size - TAIL_BYTES);
      parts.push(readRange(fd, from, size - from));
      read = size;
    }
    // Not through `fd`: Windows gives a handle for appending no right to truncate.
    truncateSync(path);
    tail = Buffer.concat(parts).subarray(-TAIL_BYTES);
  };
  const timer = setInterval(() => fstatSync(fd).size > LIVE_LIMIT && drain(), POLL_MS);
  return {
    fd,
    close() {
      clearInterval(timer);
      const { size } = fstatSync(fd);
      const whole = !head && size <= HEAD_BYTES + TAIL_BYTES;
      if (!whole) drain();
      const text = whole ? readRange(fd, 0, size).toString() : `${head}\n[… output cut here …]\n${tail}`;
      closeSync(fd);
      if (!whole) writeFileSync(path, text);
      return text;
    },
  };
}
