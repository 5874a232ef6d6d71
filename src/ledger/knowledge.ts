// What a thread knows of one file, and what a read or a change does to that. Line numbers are those of `file`.
import type { Delivered } from '../hosts/host.ts';
import type { Author } from './authorship.ts';
import { carried, driftOf, type Hunk, inPlace } from './drift.ts';
import { covers, intersection, overlap, type Range, type Ranges, union, without } from './ranges.ts';
import type { TextFile } from './text-file.ts';

const MAX_COPIES = 32;
const MAX_RANGES = 128;

/** Lines that a command printed, and that have neither changed nor moved since. */
export interface Copy {
  ranges: Ranges;
  numbered: boolean;
  receipt: Delivered;
}

/** What the model has yet to be told. */
export interface News {
  changed: Ranges;
  /** The model has read part of the file since. */
  thenRead?: boolean;
}

export interface Knowledge {
  file: TextFile;
  /** Lines that the model has read or written, and that still say the same. */
  fresh: Ranges;
  /** Lines that have taken the place of such lines. */
  stale: Ranges;
  copies: Copy[];
  news?: News;
  /** No change that came after the last read has been told. Only then is a move worth a word. */
  justRead: boolean;
}

const shifts = ({ before, after }: Hunk): boolean => before[1] - before[0] !== after[1] - after[0];

export const unread = (file: TextFile): Knowledge => ({ file, fresh: [], stale: [], copies: [], justRead: false });

export function afterRead(known: Knowledge, ranges: Ranges, copy?: Copy): Knowledge {
  const fresh = union(known.fresh, ranges).slice(0, MAX_RANGES);
  const changed = without(known.news?.changed ?? [], ranges);
  // A change that the model has just read for itself is no news.
  const settled = changed.length === 0 && (known.news?.changed.length !== 0 || covers(ranges, fresh));
  return {
    ...known,
    fresh,
    stale: without(known.stale, ranges),
    copies: copy ? [...known.copies, copy].slice(-MAX_COPIES) : known.copies,
    news: settled ? undefined : known.news && { ...known.news, changed, thenRead: true },
    justRead: true,
  };
}

/** The model has given the whole text, so nothing that the file said before matters. */
export const afterRewrite = (known: Knowledge): Knowledge => ({
  ...known,
  fresh: [[1, known.file.count]],
  stale: [],
  news: undefined,
});

/** What `author` wrote is fresh, and no news. */
export function afterChange(known: Knowledge, file: TextFile, author?: Author): Knowledge {
  const drift = driftOf(known.file, file);
  const own = new Set(drift.hunks.filter((hunk) => author?.gave(hunk, known.file, file)));
  const foreign = drift.hunks.filter((hunk) => !own.has(hunk));
  const touches = (ranges: Ranges, { before: [first, last] }: Hunk) => {
    if (first <= last) return overlap(ranges, [[first, last]]);
    // New lines matter when the model takes their neighbours to be next to each other, or to be the file's edge.
    return covers(ranges, intersection([[last, first]], [[1, known.file.count]]));
  };
  // Lines that are gone leave their mark on the line that follows them.
  const place = ({ after: [first, last] }: Hunk): Range => {
    const mark = Math.min(first, file.count);
    return [mark, Math.max(mark, last)];
  };
  const replacing = (ranges: Ranges) => union(foreign.filter((hunk) => touches(ranges, hunk)).map(place));
  const follow = (ranges: Ranges) => union(carried(ranges, drift), replacing(ranges));

  const unmoved = inPlace(drift);
  const changed = replacing(known.fresh);
  const moved = !covers(unmoved, known.fresh);
  const worthTelling = changed.length > 0 || (known.justRead && moved && foreign.some(shifts));
  const untold = follow(known.news?.changed ?? []);
  const overwritten = untold.length === 0 && known.news?.changed.length !== 0;
  const earlier = known.news && !overwritten ? { ...known.news, changed: untold } : undefined;
  const kept = carried(known.fresh, drift);
  const written = union([...own].map(({ after }) => after));
  return {
    ...known,
    file,
    fresh: union(without(kept, changed), written).slice(0, MAX_RANGES),
    stale: without(union(follow(known.stale), changed), written).slice(0, MAX_RANGES),
    copies: known.copies
      .map((copy) => ({ ...copy, ranges: intersection(copy.ranges, unmoved).slice(0, MAX_RANGES) }))
      .filter(({ ranges }) => ranges.length > 0),
    news: worthTelling ? { changed: union(untold, changed) } : earlier,
  };
}

/** Whether the model has these lines before it, whole and in a form that serves. */
export function hasCopy({ copies, file }: Knowledge, ranges: Ranges, numbered: boolean): boolean {
  // `nl` starts counting again at such a line, wherever it is.
  if (numbered && file.bytes.includes('\\:')) return false;
  const usable = copies.filter((copy) => copy.receipt.delivered && (copy.numbered || !numbered));
  return covers(union(...usable.map((copy) => copy.ranges)), ranges);
}
