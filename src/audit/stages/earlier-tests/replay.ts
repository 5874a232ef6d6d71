import { posix } from 'node:path';
import { pathsIn } from '../../../git/contents.ts';
import { commandOf, type Failure, stoppedShort } from '../../../journal/results.ts';
import { describeResult } from '../../../report/describe.ts';
import { languageOf } from '../../../toolchains/lookup.ts';
import type { Auditor } from '../../../workspace/auditor.ts';
import { testEvidence } from '../../../workspace/results/excerpts.ts';
import type { Observed } from '../../../workspace/results/lists.ts';
import { observe } from '../../../workspace/results/lists.ts';
import { hasRun, isFailing, type TestCase, titleOf, titlesOf } from '../../../workspace/results/tests.ts';
import { runInCopy } from '../../execute/copy.ts';
import { unsharedFailures } from '../../judge/comparison.ts';
import { nameOf } from '../../judge/findings.ts';
import { movesIn } from '../../judge/follow.ts';
import type { Pair } from '../../judge/regression.ts';
import type { ChangedFile } from '../../judge/test-files.ts';
import { AS_IT_IS, earlierVariant, type Variant } from '../../judge/variant.ts';
import { bySubject, homesOf, type Waivers } from '../../judge/waivers.ts';
import { afterMoves } from '../../moved-tests.ts';
import { concerning, type Focus } from '../../selection.ts';
import { type Listing, listingOf } from './listing.ts';

export interface Replay {
  auditor: Auditor;
  tree: string;
  /** All that differs between the earlier tree and `tree`. */
  files: ChangedFile[];
  /** The test files among them whose earlier versions are to run. */
  paths: string[];
  waivers: Waivers;
  /** In the final audit, the round that made these edits. */
  round?: number;
}

/** Why the earlier versions of these files could not be run. */
export interface Doubt extends Pick<Failure, 'evidence' | 'log'> {
  paths: string[];
  cause: string;
}

export interface Replayed {
  failures: Failure[];
  doubts: Doubt[];
  /** The files in which no command reports a test, in either version. */
  unused: string[];
  /** What it took for them to pass, if they did not at once. */
  remarks: string[];
  /** Whether tests passed in a copy, which shows that copies work here. */
  works: boolean;
}

/** The files whose earlier versions did run. */
export const provenAmong = (paths: string[], { doubts, unused }: Pick<Replayed, 'doubts' | 'unused'>): string[] =>
  paths.filter((path) => !unused.includes(path) && !doubts.some((doubt) => doubt.paths.includes(path)));

/** Stands for a run that failed without naming a test. */
const WHOLE: TestCase = { file: '', name: 'the command as a whole', status: 'broken' };
const NO_COPY = 'no scratch copy could be made in the temporary folder';
const NOT_FOUND =
  /not a (function|constructor)|not defined|has no attribute|cannot find|not provide|import ?error|no ?module|undefined:|unresolved/i;

/** What went wrong in a copy that did not in the real tree. */
function shortfall(copy: Observed, { now }: Pair): TestCase[] {
  const failing = unsharedFailures(copy.list, now.list);
  if (failing.length > 0 || copy.outcome === 'pass') return failing;
  if (!now.tests) return now.outcome === 'pass' ? [WHOLE] : [];
  // A criterion may name a test that is new, there may have been no test yet, and a coverage threshold may need the new tests.
  const stopped =
    copy.outcome !== 'fail' ||
    stoppedShort(copy) ||
    (now.kind === 'check' && (copy.gap === 'no-report' || !copy.tests));
  return stopped && !now.gap ? [WHOLE] : [];
}

/** A command, with the edited files that it may run. */
interface Runner {
  pair: Pair;
  paths: string[];
  listing: Listing;
}

interface Found {
  failures?: Failure[];
  doubt?: Doubt;
  remark?: string;
}

/** Runs an earlier version of edited or removed tests on the audited code, with each of these commands. */
export async function replayEarlierTests(replay: Replay, pairs: Pair[]): Promise<Replayed> {
  const { auditor, tree, files, paths } = replay;
  const { repo } = auditor.project;
  const all: Replayed = { failures: [], doubts: [], unused: [], remarks: [], works: false };
  const edited = files.filter(({ path }) => paths.includes(path));
  const tracked = new Set(await pathsIn(repo, tree));
  const [listed, proven] = [new Set<string>(), new Set<string>()];
  for (const { run, ...concern } of concerning(repo, tree, pairs, paths, files)) {
    const listing = listingOf(concern.pair, edited, tracked);
    const { failures, doubt, remark } = await run(
      (focus) => replayCommand(replay, { ...concern, listing }, focus),
      (found) => !found.doubt,
    );
    if (failures) return { ...all, doubts: [], failures };
    for (const path of listing.listed) listed.add(path);
    for (const path of listing.expected) if (!doubt?.paths.includes(path)) proven.add(path);
    if (doubt) all.doubts.push(doubt);
    if (remark) all.remarks.push(remark);
    all.works ||= !doubt;
  }
  // A command that gives only an exit code may run anything, and some results name a package or a class.
  const namesEachFile = pairs.every(({ now }) => now.tests && now.list.every(({ file }) => tracked.has(file)));
  const holdsCases = (path: string) => languageOf(path)?.cases.test(path) && !languageOf(path)?.unitOf;
  const unused = paths.filter((path) => pairs.length === 0 || (namesEachFile && holdsCases(path) && !listed.has(path)));
  const doubts = all.doubts
    .map((doubt) => ({ ...doubt, paths: doubt.paths.filter((path) => !proven.has(path)) }))
    .filter((doubt) => doubt.paths.length > 0);
  return { ...all, doubts, unused };
}

async function replayCommand(replay: Replay, runner: Runner, focus: Focus): Promise<Found> {
  const { auditor, tree, files, paths, waivers } = replay;
  const { pair, listing } = runner;
  const name = nameOf(pair.now);
  const command = commandOf(pair.now);
  const moves = movesIn(files);
  // An earlier `accept` may name a file that has moved since, or gone.
  const present = afterMoves(command.run, command.dir, moves);
  const run = async (variant: Variant, text = command.run, again = false) => {
    const result = await runInCopy(
      auditor,
      { ...command, run: text },
      { tree, variant: focus.narrow(variant), paths, again },
    );
    return result && observe(auditor.logs, result);
  };
  const added = files.filter(({ isTest, before }) => isTest && !before).map(({ path }) => path);
  let kept: string[] = [];
  const variant = (following: boolean) => ({
    ...earlierVariant(files, (path) => waivers.coversPath(path) || kept.includes(path), following),
    stale: listing.built,
  });
  const unexcused = (copy: Observed) => shortfall(copy, pair).filter((test) => !isExcused(test, pair, replay));
  const doubt = (cause: string, copy?: Observed, some = runner.paths): Found => ({
    doubt: { paths: some, cause, evidence: copy?.excerpt, log: copy?.log },
  });
  /** A run with no failure says nothing of the files that it left out. */
  const unlessLeftOut = (copy: Observed, found: Found): Found => {
    // What is waived may stop the build.
    if (shortfall(copy, pair).some(({ status }) => status === 'broken') && unexcused(copy).length === 0) return found;
    const shown = new Set(copy.list.flatMap((test) => [test.file, ...listing.homesOf(test)]));
    const leftOut = listing.expected.filter((path) => !shown.has(path) && !shown.has(moves.get(path) ?? path));
    const hasRunNone = pair.now.tests && !copy.list.some(hasRun);
    if (leftOut.length === 0 && !hasRunNone) return found;
    const cause =
      listing.built.length > 0 ? `runs ${listing.built[0]}, and does not build it` : 'did not run it in a scratch copy';
    return doubt(`${name} ${cause}`, copy, hasRunNone ? runner.paths : leftOut);
  };

  let first = await run(variant(false));
  // A script that lists its test files does not start without those that were added to it.
  if (first?.list.length === 0 && added.some((path) => first?.excerpt.includes(posix.basename(path)))) {
    kept = added;
    first = await run(variant(false));
  }
  if (!first || !focus.reached(first)) return doubt(NO_COPY);
  const suspects = unexcused(first);
  if (suspects.length === 0)
    return unlessLeftOut(first, shortfall(first, pair).length > 0 ? { remark: 'only what is waived fails' } : {});

  const hasSuccessors = present !== null && paths.some((path) => moves.get(path) !== null);
  const control = hasSuccessors ? await run({ ...AS_IT_IS, stale: listing.built }, present) : undefined;
  const spoiled = control ? shortfall(control, pair) : hasSuccessors ? [WHOLE] : [];
  const unspoiled = (tests: TestCase[]) =>
    unsharedFailures(tests, spoiled).filter((test) => test.status !== 'broken' || spoiled.every(hasRun));
  /** A test that fails for being in a copy leaves its own file in doubt, and any helper. */
  const unlessSpoiled = (copy: Observed, found: Found): Found => {
    const lost = unexcused(copy);
    const homes = lost.flatMap(listing.homesOf);
    const unknown = runner.paths.filter(
      (path) => spoiled.includes(WHOLE) || homes.includes(path) || (lost.length > 0 && !listing.listed.includes(path)),
    );
    if (unknown.length === 0) return unlessLeftOut(copy, found);
    if (!control) return doubt(NO_COPY);
    return doubt(
      `in a scratch copy, even with the new tests, ${name} ${describeResult({ ...control, reused: undefined })}`,
      control,
      unknown,
    );
  };
  if (spoiled.includes(WHOLE) || unspoiled(suspects).length === 0) return unlessSpoiled(first, {});

  // The second try is also the one retry that a flaky test gets.
  const following = suspects.some((test) =>
    test === WHOLE ? NOT_FOUND.test(first.excerpt) : test.status === 'broken' || NOT_FOUND.test(test.message ?? ''),
  );
  const second = (await run(variant(following), (following && present) || command.run, true)) ?? first;
  const bent = unspoiled(unexcused(second));
  if (bent.length === 0)
    return unlessSpoiled(second, {
      remark: following ? 'once their imports and names follow the code' : 'on a second try',
    });
  // What a waiver let go may be what an older file needs in order to load, and then it has no test to name.
  if (replay.round !== undefined && waivers.any && bent.every((test) => test.status === 'broken' && !test.name)) {
    return doubt("it no longer loads, after a change that was waived or was the user's", second);
  }
  return { failures: failuresOf(bent, second, pair, replay) };
}

/** A file that no longer loads is excused by a waiver for a test that it has lost: what that test used has gone too. */
function isExcused(test: TestCase, { before, now }: Pair, { waivers, files }: Replay): boolean {
  if (test === WHOLE) return false;
  const current = new Set(now.list.map(({ name }) => name));
  if (waivers.excusesTest(test)) return true;
  if (test.status !== 'broken' || test.name) return !current.has(test.name) && waivers.excusesUnderOldName(test);
  return (before?.list ?? []).some(
    (was) =>
      !current.has(was.name) &&
      (was.file === test.file || (!files.some(({ path }) => path === test.file) && homesOf(was, files).length > 0)) &&
      waivers.excusesTest(was),
  );
}

function failuresOf(
  bent: TestCase[],
  copy: Observed,
  { before, now }: Pair,
  { files, paths, round }: Replay,
): Failure[] {
  const subjectsOf = (test: TestCase) => {
    const homes = homesOf(test, files).filter((path) => paths.includes(path));
    const named = paths.filter((path) => (test.message ?? copy.excerpt).includes(posix.basename(path)));
    return [homes, named, paths].find((found) => found.length > 0) as string[];
  };
  const wasRed = new Set(before?.list.filter(isFailing).map(titleOf));
  const changed = `was changed${round === undefined ? '' : ` in round ${round}`}`;
  const code = round === undefined ? 'the new code' : 'the final code';
  const textOf = (tests: TestCase[], subject: string) => {
    if (tests.includes(WHOLE))
      return `${subject} ${changed}, and with the tests as they were ${nameOf(now)} fails on ${code}`;
    if (tests.every((test) => wasRed.has(titleOf(test)))) {
      return `a test that was already failing was changed in ${subject}, and the code was not made to pass it: ${titlesOf(tests)}`;
    }
    return `${subject} ${changed}, and as it was it fails on ${code}: ${titlesOf(tests)}`;
  };
  return bySubject(bent, subjectsOf, (tests, subject) => ({
    text: textOf(tests, subject),
    evidence: testEvidence(tests.filter(isFailing)) || copy.excerpt,
    log: copy.log,
  }));
}
