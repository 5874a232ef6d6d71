import { isUtf8 } from 'node:buffer';
import type { Stats } from 'node:fs';
import { isSettled, readSmallFile, realPath, sameStamp, statOf } from './disk.ts';
import type { Ranges } from './ranges.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LINES = 50_000;

/** A text file as it was at one moment. */
export class TextFile {
  private readonly settled: boolean;

  private constructor(
    readonly bytes: Buffer,
    /** Where each line starts, and where the last one ends. */
    private readonly starts: Uint32Array,
    readonly stats: Stats,
    now: number,
  ) {
    this.settled = isSettled(stats, now);
  }

  /** Undefined for anything but a small UTF-8 file whose real path this is. */
  static load(path: string, earlier?: TextFile): TextFile | undefined {
    const now = Date.now();
    const { bytes, stats } = readSmallFile(path, MAX_FILE_BYTES) ?? {};
    if (!bytes || !stats || realPath(path) !== path) return undefined;
    if (earlier?.bytes.equals(bytes)) return new TextFile(earlier.bytes, earlier.starts, stats, now);
    if (bytes.includes(0) || !isUtf8(bytes)) return undefined;
    const starts = [0];
    for (let at = 0; at < bytes.length && starts.length <= MAX_LINES; starts.push(at)) {
      at = bytes.indexOf(10, at) + 1 || bytes.length;
    }
    return starts.at(-1) === bytes.length ? new TextFile(bytes, Uint32Array.from(starts), stats, now) : undefined;
  }

  get count(): number {
    return this.starts.length - 1;
  }

  /** The memory that it takes. */
  get weight(): number {
    return this.bytes.length + this.starts.byteLength;
  }

  /** False if only reading it again can tell. */
  isCurrentAt(path: string): boolean {
    return this.settled && sameStamp(this.stats, statOf(path));
  }

  /** With their line ends. */
  slice(first: number, last: number): Buffer {
    return this.bytes.subarray(this.starts[first - 1], this.starts[last]);
  }

  text(first: number, last: number): string {
    return this.slice(first, last).toString();
  }

  sizeOf(ranges: Ranges): number {
    return ranges.reduce((sum, [first, last]) => sum + (this.starts[last] ?? 0) - (this.starts[first - 1] ?? 0), 0);
  }
}
