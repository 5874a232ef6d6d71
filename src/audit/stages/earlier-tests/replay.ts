import { posix } from 'node:path';
import { pathsIn } from '../../../git/contents.ts';
import { commandOf, stoppedShort } from '../../../journal/results.ts';
import type { TestCase } from '../../../toolchains/formats/report.ts';
import { languageOf } from '../../../toolchains/lookup.ts';
import type { Auditor } from '../../../workspace/auditor.ts';
import type { Observed } from '../../../workspace/results/lists.ts';
import { observe } from '../../../workspace/results/lists.ts';
import { hasRun, isFailing, passingTitles, titleOf } from '../../../workspace/results/tests.ts';
import { runInCopy } from '../../copies.ts';
import type { Finding } from '../../findings/findings.ts';
import type { Doubt, DoubtCause, Remark } from '../../findings/tests.ts';
import { unsharedFailures } from '../../judge/comparison.ts';
import { movesIn } from '../../judge/follow.ts';
import type { Pair } from '../../judge/regression.ts';
import type { ChangedFile } from '../../judge/test-files.ts';
import { AS_IT_IS, earlierVariant, type Variant } from '../../judge/variant.ts';
import { bySubject, homesOf, type Waivers } from '../../judge/waivers.ts';
import { afterMoves } from '../../moved-tests.ts';
import { concerning, type Focus } from '../../selection.ts';
import { type Listing, listingOf } from './listing.ts';

interface Replay {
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

type EarlierFailure = Finding<'earlier-tests-fail'>;

interface Replayed {
  failures: EarlierFailure[];
  doubts: Doubt[];
  /** The files in which no command reports a test, in either version. */
  unused: string[];
  remarks: Remark[];
  /** Whether tests passed in a copy, which shows that copies work here. */
  works: boolean;
}

/** The files whose earlier versions did run. */
export const provenAmong = (paths: string[], { doubts, unused }: Pick<Replayed, 'doubts' | 'unused'>): string[] =>
  paths.filter((path) => !unused.includes(path) && !doubts.some((doubt) => doubt.paths.includes(path)));

/** Stands for a run that failed without naming a test. */
const WHOLE: TestCase = { file: '', name: 'the command as a whole', status: 'broken' };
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
  failures?: EarlierFailure[];
  doubt?: Doubt;
  remark?: Remark;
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
  const command = commandOf(pair.now);
  const moves = movesIn(files);
  // An earlier `accept` may name a file that has moved since, or gone.
  const present = afterMoves(command.run, command.dir, moves);
  const run = async (variant: Variant, text = command.run, again = false) => {
    const copy = { tree, variant, stale: listing.built, paths, only: focus.only, again };
    const result = await runInCopy(auditor, { ...command, run: text }, copy);
    return result && observe(auditor.logs, result);
  };
  const added = files.filter(({ isTest, before }) => isTest && !before).map(({ path }) => path);
  let kept: string[] = [];
  const variant = (following: boolean) =>
    earlierVariant(files, (path) => waivers.coversPath(path) || kept.includes(path), following);
  const unexcused = (copy: Observed) => shortfall(copy, pair).filter((test) => !isExcused(test, pair, replay));
  const doubt = (cause: DoubtCause, copy?: Observed, some = runner.paths): Found => ({
    doubt: { paths: some, cause, copy },
  });
  /** A run with no failure says nothing of the files that it left out. */
  const unlessLeftOut = (copy: Observed, found: Found): Found => {
    // What is waived may stop the build.
    if (shortfall(copy, pair).some(({ status }) => status === 'broken') && unexcused(copy).length === 0) return found;
    const shown = new Set(copy.list.flatMap((test) => [test.file, ...listing.homesOf(test)]));
    const leftOut = listing.expected.filter((path) => !shown.has(path) && !shown.has(moves.get(path) ?? path));
    const hasRunNone = pair.now.tests && !copy.list.some(hasRun);
    if (leftOut.length === 0 && !hasRunNone) return found;
    const [built] = listing.built;
    const cause: DoubtCause = built ? { why: 'not-built', command, built } : { why: 'not-run', command };
    return doubt(cause, copy, hasRunNone ? runner.paths : leftOut);
  };

  let first = await run(variant(false));
  // A script that lists its test files does not start without those that were added to it.
  if (first?.list.length === 0 && added.some((path) => first?.excerpt.includes(posix.basename(path)))) {
    kept = added;
    first = await run(variant(false));
  }
  if (!first || !focus.reached(first)) return doubt({ why: 'no-copy' });
  const suspects = unexcused(first);
  if (suspects.length === 0) return unlessLeftOut(first, shortfall(first, pair).length > 0 ? { remark: 'waived' } : {});

  // A control run with the new tests shows which fail merely for being in a copy.
  const hasSuccessors = present !== null && paths.some((path) => moves.get(path) !== null);
  const control = hasSuccessors ? await run(AS_IT_IS, present) : undefined;
  const dueToCopy = control ? shortfall(control, pair) : hasSuccessors ? [WHOLE] : [];
  const notDueToCopy = (tests: TestCase[]) =>
    unsharedFailures(tests, dueToCopy).filter((test) => test.status !== 'broken' || dueToCopy.every(hasRun));
  /** A test that fails for being in a copy leaves its own file in doubt, and any helper. */
  const unlessCopyAtFault = (copy: Observed, found: Found): Found => {
    const lost = unexcused(copy);
    const homes = lost.flatMap(listing.homesOf);
    const unknown = runner.paths.filter(
      (path) =>
        dueToCopy.includes(WHOLE) || homes.includes(path) || (lost.length > 0 && !listing.listed.includes(path)),
    );
    if (unknown.length === 0) return unlessLeftOut(copy, found);
    if (!control) return doubt({ why: 'no-copy' });
    return doubt({ why: 'fails-in-copy', command, control }, control, unknown);
  };
  if (dueToCopy.includes(WHOLE) || notDueToCopy(suspects).length === 0) return unlessCopyAtFault(first, {});

  // The second try is also the one retry that a flaky test gets.
  const following = suspects.some((test) =>
    test === WHOLE ? NOT_FOUND.test(first.excerpt) : test.status === 'broken' || NOT_FOUND.test(test.message ?? ''),
  );
  const second = (await run(variant(following), (following && present) || command.run, true)) ?? first;
  const passedFirst = passingTitles(following ? [] : first.list);
  const failed = notDueToCopy(unexcused(second)).filter((test) => !passedFirst.has(titleOf(test)));
  const steady = { ...second, list: second.list.filter((test) => !isFailing(test) || !passedFirst.has(titleOf(test))) };
  if (failed.length === 0) return unlessCopyAtFault(steady, { remark: following ? 'followed' : 'retried' });
  // What a waiver let go may be what an older file needs in order to load, and then it has no test to name.
  if (replay.round !== undefined && waivers.any && failed.every((test) => test.status === 'broken' && !test.name)) {
    return doubt({ why: 'after-waiver' }, second);
  }
  return { failures: failuresOf(failed, second, pair, replay) };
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
  failed: TestCase[],
  copy: Observed,
  { before, now }: Pair,
  { files, paths, round }: Replay,
): EarlierFailure[] {
  const subjectsOf = (test: TestCase) => {
    const homes = homesOf(test, files).filter((path) => paths.includes(path));
    const named = paths.filter((path) => (test.message ?? copy.excerpt).includes(posix.basename(path)));
    return [homes, named, paths].find((found) => found.length > 0) as string[];
  };
  const wasRed = new Set(before?.list.filter(isFailing).map(titleOf));
  const howOf = (tests: TestCase[]) =>
    tests.includes(WHOLE) ? 'unnamed' : tests.every((test) => wasRed.has(titleOf(test))) ? 'unfixed' : 'broken';
  return bySubject(failed, subjectsOf).map((group) => ({
    kind: 'earlier-tests-fail',
    ...group,
    how: howOf(group.tests),
    command: now,
    copy,
    round,
  }));
}
