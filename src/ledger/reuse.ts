import { readPointer, SEARCH_POINTER } from '../../templates/ledger.ts';
import type { Delivered } from '../hosts/host.ts';
import { Recent } from '../system/recent.ts';
import { quote } from '../system/shell-text/quote.ts';
import { realPath } from './disk.ts';
import type { SeenFiles } from './files.ts';
import type { Namer } from './inform.ts';
import { hasCopy } from './knowledge.ts';
import { overlap, type Ranges, rangesOf, union } from './ranges.ts';
import type { Read } from './reads.ts';

/** A pointer must be this many times shorter than the text. */
const MIN_GAIN = 4;
/** A host would have cut a longer output, so no more than this counts as saved. */
const MAX_SAVING = 40_000;
/** For this many calls after a pointer, asking again gets the real text. */
const SECOND_ASK = 20;
const ALL: Ranges = [[1, Infinity]];

/** What is printed in place of a command's output. */
export interface Pointer {
  command: string;
  saved: number;
  added: number;
}

export interface SearchRecord {
  /** Of its scope when it ran. */
  digest: string;
  bytes: number;
  receipt: Delivered;
}

/** Earlier output that could stand in for a command's `size` bytes. */
export interface Offer {
  text: string;
  size: number;
  parts: { path: string; ranges: Ranges }[];
}

/** Decides whether earlier output can stand in for a command. */
export class Reuse {
  readonly searches = new Recent<string, SearchRecord>(100);
  /** What the latest pointers stood for, by file or by search. */
  private readonly pointed = new Recent<string, { ranges: Ranges; call: number }>(100);

  constructor(
    private readonly files: SeenFiles,
    private readonly nameOf: Namer,
  ) {}

  ofReads(reads: Read[]): Offer | undefined {
    const parts = [];
    for (const { path: named, lines, numbered } of reads) {
      const path = realPath(named);
      // The bytes are read and compared now: no stamp is trusted for this.
      const known = path && this.files.known.has(path) ? this.files.reload(path) : undefined;
      const ranges = rangesOf(lines(known?.file.count ?? 0));
      if (!path || !known || ranges.length === 0 || !hasCopy(known, ranges, numbered)) return undefined;
      parts.push({ path, name: this.nameOf(path), ranges, count: known.file.count, size: known.file.sizeOf(ranges) });
    }
    const size = parts.reduce((sum, part) => sum + part.size, 0);
    return { text: readPointer(parts), size, parts };
  }

  ofSearch(key: string, digest: string): Offer | undefined {
    const earlier = this.searches.get(key);
    if (earlier?.digest !== digest || !earlier.receipt.delivered) return undefined;
    return { text: SEARCH_POINTER, size: earlier.bytes, parts: [{ path: key, ranges: ALL }] };
  }

  /** Whether the model may be asking for this because it was given a pointer. */
  wasPointed(key: string, call: number, ranges = ALL): boolean {
    const last = this.pointed.get(key);
    return last !== undefined && call - last.call <= SECOND_ASK && overlap(last.ranges, ranges);
  }

  /** Its caller has made sure that the command's result is only printed. */
  point({ text, size, parts }: Offer, call: number): Pointer | undefined {
    const added = Buffer.byteLength(text) + 1;
    if (size < added * MIN_GAIN || parts.some(({ path, ranges }) => this.wasPointed(path, call, ranges))) return;
    for (const { path, ranges } of parts) {
      const earlier = this.wasPointed(path, call) ? (this.pointed.get(path)?.ranges ?? []) : [];
      this.pointed.set(path, { ranges: union(earlier, ranges), call });
    }
    // Shells differ on what a backslash means to `echo` and inside quotes.
    return { command: `echo ${quote(text.replaceAll('\\', '?'))}`, saved: Math.min(size, MAX_SAVING), added };
  }
}
