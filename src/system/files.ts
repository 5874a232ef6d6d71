import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { attempt, codeOf, InputError } from './errors.ts';
import { isSpellingOf } from './folding.ts';
import { exists } from './liveness.ts';
import { mayBeInUse } from './platform.ts';

/** Runs a file operation; a path that is not there gives undefined. */
export function ifPresent<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Reads a file that anyone may have written. A FIFO, a device or an oversized file is refused unread. */
export function readBytes(path: string, limit: number, name = path): Buffer | undefined {
  const fd = ifPresent(() => fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK));
  if (fd === undefined) return undefined;
  try {
    const stats = fs.fstatSync(fd);
    if (!stats.isFile()) throw new InputError(`${name} is not a regular file. Remove it and write it again.`);
    if (stats.size > limit) {
      throw new InputError(
        `${name} is ${Math.ceil(stats.size / 1024)} KB; the limit is ${limit / 1024} KB. Shorten it.`,
      );
    }
    return readRange(fd, 0, stats.size);
  } finally {
    fs.closeSync(fd);
  }
}

/** The same for text that decides something. In any other encoding it would be read as different words. */
export function readText(path: string, limit: number, name = path): string | undefined {
  const bytes = readBytes(path, limit, name);
  if (!bytes) return undefined;
  requireUtf8(bytes, name);
  return new TextDecoder().decode(bytes);
}

/** UTF-16 of plain letters is valid UTF-8 too, with a NUL beside each. */
export function requireUtf8(bytes: Buffer, name: string): void {
  if (!isUtf8(bytes) || bytes.includes(0)) throw new InputError(`${name} is not UTF-8 text. Save it as UTF-8.`);
}

export function readRange(fd: number, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, fs.readSync(fd, buffer, 0, length, start));
}

/** Changes whenever the file is written or replaced. */
export function stampOf(path: string): string {
  const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino}:${stats.size}:${stats.ctimeNs}` : 'absent';
}

/** A name beside `path` that nothing else uses. It holds this process's id, for `removeAbandoned`. */
export function temporaryName(path: string): string {
  return `${path}.${process.pid.toString(16).padStart(6, '0')}${randomBytes(3).toString('hex')}.tmp`;
}

/** Removes what killed processes have left under temporary names, in a folder that no agent can write. */
export function removeAbandoned(folder: string): void {
  for (const name of ifPresent(() => fs.readdirSync(folder)) ?? []) {
    // Git locks an index under its name with `.lock` added.
    const pid = /\.([0-9a-f]{6,8})[0-9a-f]{6}\.tmp(\.lock)?$/.exec(name)?.[1];
    if (pid && !exists(Number.parseInt(pid, 16))) attempt(() => fs.rmSync(join(folder, name), { recursive: true }));
  }
}

const RENAME_TRIES = 40;
const RENAME_PAUSE_MS = 50;

/** A rename that waits for a reader of `to` to let go, where the system needs that. */
export function renameOver(from: fs.PathLike, to: fs.PathLike, platform = process.platform, rename = fs.renameSync) {
  for (let tries = 1; ; tries++) {
    try {
      return rename(from, to);
    } catch (error) {
      if (tries === RENAME_TRIES || !mayBeInUse(platform, codeOf(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/** Replaces the directory entry in one step. A link at `path` is replaced, never followed. */
export function writeAtomic(
  path: string,
  data: string | Uint8Array,
  options: { flush?: boolean; mode?: number } = {},
): void {
  const temporary = temporaryName(path);
  try {
    fs.writeFileSync(temporary, data, { flag: 'wx', ...options });
    renameOver(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/**
 * Runs `work` with `folder` as the working directory, for use with relative paths. The process then holds the folder
 * itself, so swapping it for a link meanwhile cannot send a write elsewhere. `folder` must be a real path.
 */
export function insideFolder<T>(folder: string, work: () => T): T {
  const previous = process.cwd();
  process.chdir(folder);
  try {
    if (!isSpellingOf(fs.realpathSync.native('.'), folder)) throw new InputError(`${folder} is a link. Remove it.`);
    return work();
  } finally {
    process.chdir(previous);
  }
}
