import { posix } from 'node:path';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { hasRun, isFailing, titleOf } from '../../workspace/results/tests.ts';

interface Matching {
  pairs: [TestCase, TestCase][];
  gone: TestCase[];
  fresh: TestCase[];
}

/** Pairs tests off by each key in turn. Tests that share a name are paired one to one. */
function match(before: TestCase[], after: TestCase[], keys: ((test: TestCase) => string)[]): Matching {
  const matching: Matching = { pairs: [], gone: before, fresh: after };
  for (const key of keys) {
    const waiting = new Map<string, TestCase[]>();
    for (const test of matching.fresh) {
      const queue = waiting.get(key(test)) ?? [];
      queue.push(test);
      waiting.set(key(test), queue);
    }
    matching.gone = matching.gone.filter((test) => {
      const partner = waiting.get(key(test))?.pop();
      if (partner) matching.pairs.push([test, partner]);
      return !partner;
    });
    matching.fresh = [...waiting.values()].flat();
  }
  return matching;
}

const unchanged = (test: TestCase) => `${isFailing(test) || test.status} ${titleOf(test)}`;
const nameOf = ({ file, name }: TestCase) => name || posix.basename(file);
const leafOf = (test: TestCase) =>
  nameOf(test)
    .split(/ > |::/)
    .at(-1) as string;

/** The same test: in its place, or moved to another file or group. */
const sameTests = (before: TestCase[], after: TestCase[]) => match(before, after, [unchanged, titleOf, nameOf, leafOf]);

/** The failures of `these` that `those` do not share. One that stands where another of its file has vanished is that one renamed. */
export function unsharedFailures(these: TestCase[], those: TestCase[]): TestCase[] {
  const { pairs, gone, fresh } = sameTests(these, those);
  const alone = match(gone.filter(isFailing), fresh.filter(isFailing), [
    ({ file, status }) => `${status} ${file}`,
  ]).gone;
  const differing = pairs.filter(([own, other]) => isFailing(own) && !isFailing(other)).map(([own]) => own);
  const found = new Set([...differing, ...alone]);
  return these.filter((test) => found.has(test));
}

/** The tests of a file that did not even load before were all failing then. So were all, if the build failed. */
export function newFailures(before: TestCase[], after: TestCase[]): TestCase[] {
  const unloaded = new Set(before.filter((test) => test.status === 'broken' && !test.name).map(({ file }) => file));
  const known = new Set(before.map(titleOf));
  const wasUnloaded = (test: TestCase) =>
    test.status === 'failed' && !known.has(titleOf(test)) && (unloaded.has(test.file) || unloaded.has(''));
  return unsharedFailures(after, before).filter((test) => !wasUnloaded(test));
}

export interface Losses {
  /** They ran before and are skipped now. */
  skipped: TestCase[];
  /** They are gone, with too few new tests to stand for them. */
  lost: TestCase[];
  /** They are gone, and as many others have come. */
  replaced: TestCase[];
}

export function lossesBetween(before: TestCase[], after: TestCase[], isExcused: (test: TestCase) => boolean): Losses {
  const { pairs, gone, fresh } = sameTests(before, after);
  const skipped = pairs.filter(([was, now]) => hasRun(was) && now.status === 'skipped').map(([was]) => was);
  const excused = new Set([...skipped, ...gone.filter(hasRun)].filter(isExcused));
  const missing = gone.filter((test) => hasRun(test) && !excused.has(test));
  // New tests in the same file stand in first, so that the loss is laid at the right file.
  const left = match(missing, fresh.filter(hasRun), [({ file }) => file]);
  const short = new Set(left.gone.length > left.fresh.length ? left.gone.map(({ file }) => file) : []);
  return {
    skipped: skipped.filter((test) => !excused.has(test)),
    lost: missing.filter(({ file }) => short.has(file)),
    replaced: missing.filter(({ file }) => !short.has(file)),
  };
}
