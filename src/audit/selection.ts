// Which test files a scratch copy has to run, since it need not run the whole suite.

import { posix } from 'node:path';
import { pathsIn, pathsMatching } from '../git/contents.ts';
import type { Repository } from '../git/repository.ts';
import { stoppedShort } from '../journal/results.ts';
import { literally } from '../system/text.ts';
import { languageOf } from '../toolchains/lookup.ts';
import type { TestSelection } from '../workspace/copy/scratch-copy.ts';
import type { Observed } from '../workspace/results/lists.ts';
import { hasRun } from '../workspace/results/tests.ts';
import { movesIn } from './judge/follow.ts';
import { mayHoldInlineTests } from './judge/inline.ts';
import type { Pair } from './judge/regression.ts';
import { type ChangedFile, isTestFile } from './judge/test-files.ts';
import { runsNoTests } from './test-commands.ts';

const isOfCases = (path: string) => languageOf(path)?.cases.test(path);
const unitOf = (path: string) => languageOf(path)?.unitOf?.(path) ?? path;

/** It holds cases, though no result names it. */
const isCompiled = (path: string) => languageOf(path)?.unitOf && isOfCases(path);

/** The test file that a snapshot is named after; any other path is its own. */
function ownerOf(path: string): string {
  const owner = path.replace(/(?:__snapshots__\/)?([^/]+)\.snap(?:shot)?$/, '$1');
  return languageOf(owner) ? owner : path;
}

export const listedBy = ({ before, now }: Pair): Set<string> =>
  new Set([...(before?.list ?? []), ...now.list].map(({ file }) => file));

export interface Focus {
  only?: TestSelection;
  /** Whether a narrowed run got as far as all the files that it is about. */
  reached(copy: Observed): boolean;
}

const WHOLE_SUITE: Focus = { reached: () => true };

function importPattern(path: string): string {
  const stem = literally(posix.parse(path).name);
  return languageOf(path)?.importOf?.(stem) ?? `(\\./|tests?/)${stem}(\\.[a-z]+)?['"]`;
}

/** Narrows a command to `paths`, and the tests that import them. Any test may lean on a helper or a fixture, so those take the whole suite. */
async function focusOn(
  repo: Repository,
  tree: string,
  pair: Pair,
  paths: string[],
  files: ChangedFile[],
): Promise<Focus> {
  const listed = listedBy(pair);
  const moves = movesIn(files);
  const namesOf = (path: string) => [path, moves.get(path) ?? path];
  const wanted = [...new Set(paths.map(ownerOf))];
  const holdsCases = (path: string) =>
    isOfCases(path) ||
    namesOf(path).some((name) => listed.has(name)) ||
    (mayHoldInlineTests(path) && !isTestFile(path));
  if (!pair.now.tests || !wanted.every(holdsCases)) return WHOLE_SUITE;

  const importers = await pathsMatching(repo, tree, wanted.map(importPattern));
  const kept = new Set([...wanted.flatMap(namesOf), ...importers].map(unitOf));
  const omitted = (await pathsIn(repo, tree)).filter(
    (path) =>
      (isCompiled(path) || (listed.has(path) && isTestFile(path))) &&
      !kept.has(unitOf(path)) &&
      !pair.now.run.includes(path),
  );
  if (omitted.length === 0) return WHOLE_SUITE;
  const expected = wanted.filter((path) => isTestFile(path) && namesOf(path).some((name) => listed.has(name)));
  return {
    only: { leftOut: omitted },
    reached(copy) {
      const ran = new Set(copy.list.map(({ file }) => file));
      const shows = (path: string) => ran.has('') || namesOf(path).some((name) => ran.has(name));
      return copy.outcome !== 'timeout' && !stoppedShort(copy) && ran.size > 0 && expected.every(shows);
    },
  };
}

export interface Concern {
  pair: Pair;
  /** Those of the files that it may run. */
  paths: string[];
  /** Gives what `attempt` finds with those files alone if that `tells` anything, and otherwise with the whole suite. */
  run<T>(attempt: (focus: Focus) => Promise<T>, tells: (found: T) => boolean): Promise<T>;
}

/** The commands that can say something of `paths`. One has nothing to say of files that another runs and it does not. */
export function concerning(
  repo: Repository,
  tree: string,
  pairs: Pair[],
  paths: string[],
  files: ChangedFile[],
): Concern[] {
  const isListed = (path: string) => pairs.some((pair) => listedBy(pair).has(path));
  return pairs.flatMap((pair): Concern[] => {
    const own = paths.filter((path) => listedBy(pair).has(path) || !isListed(path));
    if (own.length === 0 && pair.now.tests) return [];
    const run: Concern['run'] = async (attempt, tells) => {
      const focus = await focusOn(repo, tree, pair, own, files);
      const found = await attempt(focus);
      return focus === WHOLE_SUITE || tells(found) ? found : attempt(WHOLE_SUITE);
    };
    return [{ pair, paths: own, run }];
  });
}

export const hasRunTests = ({ now }: Pair): boolean =>
  now.tests ? now.list.some(hasRun) : now.outcome === 'pass' && !runsNoTests(now.run);
