import { fstatSync, ftruncateSync, writeFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { attempt } from '../../system/errors.ts';
import { readRange } from '../../system/files.ts';
import { openUnnamed } from '../../system/masked-output.ts';
import { secretMask } from '../../system/secrets.ts';

const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 448 * 1024;
const LIVE_LIMIT = 8 * 1024 * 1024;
const POLL_MS = 20;
const CATCH_UPS = 8;
const SHOWN = { bytes: 16 * 1024, everyMs: 500 };

// biome-ignore lint/suspicious/noControlCharactersInRegex: Node's own pattern garbles a link to a path with a space.
const LINK = /\x1b\]8;[^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

const uncoloured = (text: string): string => stripVTControlCharacters(text.replace(LINK, ''));

export interface Log {
  /** For the command's standard output. */
  fd: number;
  /** Stores the output's start and its end, masked. Returns them unmasked, for the parsers. Both lose their colours. */
  close(): string;
}

/**
 * A log that stays small however much is written to it. It must be a file: with the network restricted, Node loses
 * what it writes to the socket pair that a pipe would be. So the file is emptied whenever it grows past a limit.
 * While the command runs, `path` holds the last of its lines.
 */
export function openLog(path: string): Log {
  const mask = secretMask();
  const store = (text: string) => writeFileSync(path, mask(text), { mode: 0o600 });
  store('');
  const raw = openUnnamed(path);
  const fd = raw.own;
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
    ftruncateSync(fd);
    tail = Buffer.concat(parts).subarray(-TAIL_BYTES);
  };
  let shown = 0;
  const show = () => {
    const { size } = fstatSync(fd);
    if (size === shown) return;
    shown = size;
    const from = Math.max(0, size - SHOWN.bytes);
    const text = uncoloured(readRange(fd, from, size - from).toString());
    store((from > 0 || head ? '…' : '') + text.slice(0, Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1));
  };
  const timers = [
    setInterval(() => fstatSync(fd).size > LIVE_LIMIT && drain(), POLL_MS),
    setInterval(() => attempt(show), SHOWN.everyMs),
  ];
  return {
    fd: raw.fd,
    close() {
      timers.forEach(clearInterval);
      const { size } = fstatSync(fd);
      const whole = !head && size <= HEAD_BYTES + TAIL_BYTES;
      if (!whole) drain();
      const text = uncoloured(whole ? `${readRange(fd, 0, size)}` : `${head}…\n[… output cut here …]\n…${tail}`);
      raw.close();
      store(text);
      return text;
    },
  };
}
