import { posix } from 'node:path';
import type { Change } from '../../git/trees.ts';
import { isSource, isTestFile } from './test-files.ts';

const kindOf = (path: string) => path.includes('/') && `${posix.dirname(path)}/*${posix.extname(path)}`;

/** Where the commands may write without that being somebody's change. */
export interface Bounds {
  /** Whether the path is `locked` or under `protect`. */
  isListed(path: string): boolean;
  inScope(path: string): boolean;
  /** Whether code, too, may be written anew in each run, as when a script stamps it with the time. */
  mayStamp?(path: string): boolean;
}

/** For the user's own checks on verified code: what they write, they wrote before any agent came. */
export const ANYWHERE: Bounds = { isListed: () => false, inScope: () => true, mayStamp: () => true };

/** Files that the commands write as they run. An agent writes the tests, so a new one is held to the round's bounds. */
export class Byproducts {
  private readonly all: Set<string>;
  /** Reports that carry a time in their name come anew with each run. */
  private readonly kinds: Set<string | false>;
  readonly fresh: string[] = [];

  constructor(
    known: string[],
    private readonly bounds: Bounds,
  ) {
    this.all = new Set(known);
    this.kinds = new Set(known.map(kindOf).filter(Boolean));
  }

  has(path: string): boolean {
    return this.all.has(path);
  }

  /** Takes a write for a by-product, if it can be one. `again`: the run before wrote to the file too. */
  admit({ path, status }: Change, again: boolean): boolean {
    if (this.all.has(path)) return true;
    const { isListed, inScope, mayStamp } = this.bounds;
    const isLog = path.endsWith('.log');
    const fits =
      status === 'added'
        ? inScope(path) || this.kinds.has(kindOf(path))
        : isLog || (again && (mayStamp?.(path) || (inScope(path) && !isSource(path) && !isTestFile(path))));
    if (!fits || isListed(path)) return false;
    this.all.add(path);
    this.fresh.push(path);
    return true;
  }
}

const STAMP = /\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.*\b\d{4}\b|\d+([-:./T ]\d+){2,}(?<=:\d\d[\d.]*)|[\da-f]{7,}/g;

/** Whether two versions of a file differ only in times, long numbers and hashes. */
export const differInStamps = (one: string, other: string): boolean =>
  one.replace(STAMP, '') === other.replace(STAMP, '');

const TIME = /(?<!\d)\d\d:\d\d:\d\d|\b1\d{9}(\d{3})?\b/g;

/** Whether the later version of a file has a time of day in it that the earlier lacks. */
export const gainsTime = (earlier: string, later: string): boolean =>
  later.match(TIME)?.some((time) => !earlier.includes(time)) ?? false;
