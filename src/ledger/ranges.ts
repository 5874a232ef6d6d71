/** Line numbers from `first` to `last`, both included. */
export type Range = readonly [first: number, last: number];

/** In order, and none touches the next. */
export type Ranges = readonly Range[];

export function union(...parts: Ranges[]): Ranges {
  const merged: [number, number][] = [];
  for (const [first, last] of parts.flat().sort(([one], [other]) => one - other)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else if (first <= last) merged.push([first, last]);
  }
  return merged;
}

export function rangesOf(lines: number[]): Ranges {
  const runs: [number, number][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && line === run[1] + 1) run[1] = line;
    else runs.push([line, line]);
  }
  return union(runs);
}

export function intersection(one: Ranges, other: Ranges): Ranges {
  return one.flatMap(([first, last]) =>
    other
      .filter(([from, to]) => from <= last && to >= first)
      .map(([from, to]): Range => [Math.max(first, from), Math.min(last, to)]),
  );
}

export function without(whole: Ranges, removed: Ranges): Ranges {
  const ends = [0, ...removed.map(([, last]) => last)];
  return intersection(whole, union(ends.map((end, at): Range => [end + 1, (removed[at]?.[0] ?? Infinity) - 1])));
}

export const overlap = (one: Ranges, other: Ranges): boolean => intersection(one, other).length > 0;
export const covers = (whole: Ranges, part: Ranges): boolean => without(part, whole).length === 0;
