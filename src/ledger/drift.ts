// Where the lines of a file's earlier version are in its later one.
import { diffArrays } from 'diff';
import { intersection, type Range, type Ranges, union } from './ranges.ts';
import type { TextFile } from './text-file.ts';

/** Past this many changed lines, all between the first and the last change counts as changed. */
const MAX_EDITS = 200;

/** Lines that are still there, `shift` lines further down. */
interface Kept {
  lines: Range;
  shift: number;
}

/** Lines that others have replaced. On a side that has none, the range ends just before it starts. */
export interface Hunk {
  before: Range;
  after: Range;
}

export interface Drift {
  kept: Kept[];
  hunks: Hunk[];
}

/** The largest amount up to `limit` that passes, where every smaller amount passes too. */
function longest(limit: number, passes: (amount: number) => boolean): number {
  let low = 0;
  for (let high = limit; low < high; ) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function driftOf(old: TextFile, now: TextFile): Drift {
  const shorter = Math.min(old.count, now.count);
  const head = longest(shorter, (amount) => old.slice(1, amount).equals(now.slice(1, amount)));
  const end = (file: TextFile, amount: number) => file.slice(file.count - amount + 1, file.count);
  const tail = longest(shorter - head, (amount) => end(old, amount).equals(end(now, amount)));
  const middle = (file: TextFile) => file.text(head + 1, file.count - tail).match(/[^\n]*\n|[^\n]+/g) ?? [];

  const kept: Kept[] = [{ lines: [1, head], shift: 0 }];
  let [from, to] = [head + 1, head + 1];
  for (const { added, removed, count } of diffArrays(middle(old), middle(now), { maxEditLength: MAX_EDITS }) ?? []) {
    if (!added && !removed) kept.push({ lines: [from, from + count - 1], shift: to - from });
    if (!added) from += count;
    if (!removed) to += count;
  }
  kept.push({ lines: [old.count - tail + 1, old.count], shift: now.count - old.count });

  const hunks = kept.slice(1).map(({ lines: [next], shift }, at): Hunk => {
    const previous = kept[at] as Kept;
    const first = previous.lines[1] + 1;
    return { before: [first, next - 1], after: [first + previous.shift, next + shift - 1] };
  });
  const hasLines = ([first, last]: Range) => first <= last;
  return {
    kept: kept.filter(({ lines }) => hasLines(lines)),
    hunks: hunks.filter(({ before, after }) => hasLines(before) || hasLines(after)),
  };
}

/** Those of the lines that are still there, by their new numbers. */
export function carried(ranges: Ranges, { kept }: Drift): Ranges {
  return union(
    ...kept.map(({ lines, shift }) =>
      intersection(ranges, [lines]).map(([first, last]): Range => [first + shift, last + shift]),
    ),
  );
}

/** The lines that have neither changed nor moved. */
export function inPlace({ kept }: Drift): Ranges {
  return union(kept.filter(({ shift }) => shift === 0).map(({ lines }) => lines));
}
