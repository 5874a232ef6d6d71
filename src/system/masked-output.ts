// A program writes its output to a file with no name, so that no kill can leave a secret of it on disk.
import { appendFileSync, closeSync, fstatSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { attempt } from './errors.ts';
import { readRange, temporaryName } from './files.ts';
import { secretMask } from './secrets.ts';

const POLL_MS = 250;
const MAX_READ_BYTES = 16 * 1024 * 1024;

/** `fd` is for the program to append to, and `own` for us: Windows gives a handle for appending no right to truncate. */
export function openUnnamed(beside: string): { fd: number; own: number; close(): void } {
  const path = temporaryName(beside);
  const fd = openSync(path, 'ax+', 0o600);
  const own = openSync(path, 'r+');
  unlinkSync(path);
  return { fd, own, close: () => [fd, own].forEach((each) => void closeSync(each)) };
}

export interface MaskedOutput {
  fd: number;
  /** Call it once the program has ended. */
  close(): void;
}

/** What a program writes to `fd` reaches `path` a moment later, in whole lines and with its secrets masked. */
export function openMasked(path: string): MaskedOutput {
  writeFileSync(path, '', { mode: 0o600 });
  const raw = openUnnamed(path);
  let done = 0;
  const copy = (isLast: boolean) => {
    for (let left = fstatSync(raw.own).size - done; left > 0; ) {
      const bytes = readRange(raw.own, done, Math.min(left, MAX_READ_BYTES));
      const length = bytes.lastIndexOf(10) + 1 || (isLast || left > MAX_READ_BYTES ? bytes.length : 0);
      if (length === 0) return;
      appendFileSync(path, secretMask()(bytes.toString('utf8', 0, length)));
      done += length;
      left -= length;
    }
  };
  // On a full disk the log stays short, as it would if the program wrote it.
  const timer = setInterval(() => attempt(() => copy(false)), POLL_MS).unref();
  return {
    fd: raw.fd,
    close() {
      clearInterval(timer);
      attempt(() => copy(true));
      raw.close();
    },
  };
}
