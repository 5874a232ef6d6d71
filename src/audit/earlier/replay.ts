import { posix } from 'node:path';
import type { Failure } from '../../run/results.ts';
import { listSome } from '../../system/text.ts';
import { unsharedFailures } from '../comparison.ts';
import { testEvidence } from '../evidence.ts';
import { type Findings, merge, nameOf } from '../findings.ts';
import { type Observed, observe, type Pair } from '../regression.ts';
import type { Site } from '../site.ts';
import { type ChangedFile, isTestEdit } from '../test-files.ts';
import { hasRun, isFailing, type TestCase, titlesOf } from '../test-list.ts';
import { bySubject, homesOf, type Waivers } from '../waivers.ts';
import { worthReplaying } from './choice.ts';
import { runInCopy } from './copy.ts';
import { AS_IT_IS, earlierVariant, type Variant } from './variant.ts';

export interface Replay {
  site: Site;
  tree: string;
  files: ChangedFile[];
  waivers: Waivers;
  /** Files for which the round already lacks a waiver. */
  settled: string[];
}

/** Stands for a run that failed without naming a test. */
const WHOLE: TestCase = { file: '', name: 'the command as a whole', status: 'broken' };
const NOT_FOUND =
  /not a (function|constructor)|not defined|has no attribute|cannot find|not provide|import ?error|no ?module|undefined:|unresolved/i;

const HELD = 'their earlier versions show no new failure on the new code';

/** What went wrong in a copy that did not in the real tree. */
function shortfall(copy: Observed, { now }: Pair): TestCase[] {
  const failing = unsharedFailures(copy.list, now.list);
  if (failing.length > 0 || copy.outcome === 'pass') return failing;
  if (!now.tests) return [WHOLE];
  // A criterion may name a test that is new, and a coverage threshold may need the new tests.
  const stopped =
    copy.outcome !== 'fail' || copy.gap === 'cut-off' || (now.kind === 'check' && (copy.gap || !copy.tests));
  return stopped && !now.gap ? [WHOLE] : [];
}

/** Runs the checkpoint's version of the tests that a round edited or removed, on the round's code. */
export async function replayEarlierTests(replay: Replay, pairs: Pair[]): Promise<Findings> {
  const { files, waivers, settled } = replay;
  const paths = files
    .filter(isTestEdit)
    .map(({ path }) => path)
    .filter((path) => !waivers.excusesPath(path) && !settled.includes(path));
  if (paths.length === 0) return merge();
  const added = files.filter(({ before }) => !before).map(({ path }) => path);
  const notes = new Set<string>();
  for (const pair of worthReplaying(pairs, added)) {
    const outcome = await replayCommand(replay, pair, paths);
    if (typeof outcome !== 'string') return merge({ failures: outcome });
    notes.add(outcome);
  }
  if (notes.size > 1) notes.delete(HELD);
  const note = [...notes].join('; ') || 'inconclusive: no command here can run their earlier versions';
  return merge({ flags: [`existing tests were edited (${listSome(paths)}); ${note}`] });
}

/** The failures, or what there is to say in a flag. */
async function replayCommand(replay: Replay, pair: Pair, paths: string[]): Promise<Failure[] | string> {
  const { site, tree, files, waivers, settled } = replay;
  const run = async (variant: Variant) => {
    const { kind, name, run, dir, timeout, report } = pair.now;
    const result = await runInCopy(site, { kind, name, run, dir, timeout, report }, { tree, variant, paths });
    return result && observe(site.logs, result);
  };
  const variant = (following: boolean) =>
    earlierVariant(files, (path) => waivers.coversPath(path) || settled.includes(path), following);
  const unexcused = (copy: Observed) => shortfall(copy, pair).filter((test) => !isExcused(test, pair, replay));
  const inconclusive = `inconclusive: ${nameOf(pair.now)} does not work in a scratch copy, even with the new tests`;

  const first = await run(variant(false));
  if (!first) return 'inconclusive: no scratch copy could be made';
  const suspects = unexcused(first);
  if (suspects.length === 0) return remarkOn(first, pair);

  const control = await run(AS_IT_IS);
  const spoiled = control ? shortfall(control, pair) : [WHOLE];
  const unspoiled = (tests: TestCase[]) =>
    unsharedFailures(tests, spoiled).filter((test) => test.status !== 'broken' || spoiled.every(hasRun));
  if (spoiled.includes(WHOLE) || unspoiled(suspects).length === 0) return inconclusive;

  // The second try is also the one retry that a flaky test gets.
  const following = suspects.some((test) =>
    test === WHOLE ? NOT_FOUND.test(first.excerpt) : test.status === 'broken' || NOT_FOUND.test(test.message ?? ''),
  );
  const second = (await run(variant(following))) ?? first;
  const bent = unspoiled(unexcused(second));
  if (bent.length > 0) return failuresOf(bent, second, pair, files, paths);
  return `their earlier versions pass ${following ? 'once their imports and names follow the code' : 'on a second try'}`;
}

/** For a run of the earlier tests that has nothing to fail the round for. */
function remarkOn(copy: Observed, pair: Pair): string {
  const name = nameOf(pair.now);
  if (shortfall(copy, pair).length > 0) return 'of their earlier versions, only what is waived fails';
  if (pair.now.tests && !copy.list.some(hasRun)) return `inconclusive: ${name} runs none of their earlier versions`;
  const unexplained = copy.outcome !== 'pass' && pair.now.outcome === 'pass';
  return unexplained ? `with their earlier versions ${name} fails, though no test does` : HELD;
}

/** A file that no longer loads is excused by a waiver for a test that it has lost: what that test used has gone too. */
function isExcused(test: TestCase, { before, now }: Pair, { waivers, files }: Replay): boolean {
  if (test === WHOLE) return false;
  if (waivers.excusesTest(test)) return true;
  if (test.status !== 'broken' || test.name) return false;
  const current = new Set(now.list.map(({ name }) => name));
  return (before?.list ?? []).some(
    (was) =>
      !current.has(was.name) &&
      (was.file === test.file || (!test.file && homesOf(was, files).length > 0)) &&
      waivers.excusesTest(was),
  );
}

function failuresOf(bent: TestCase[], copy: Observed, { now }: Pair, files: ChangedFile[], paths: string[]): Failure[] {
  const subjectsOf = (test: TestCase) => {
    const homes = homesOf(test, files).filter((path) => paths.includes(path));
    const named = paths.filter((path) => (test.message ?? copy.excerpt).includes(posix.basename(path)));
    return [homes, named, paths].find((found) => found.length > 0) as string[];
  };
  return bySubject(bent, subjectsOf, (tests, subject) => ({
    text: tests.includes(WHOLE)
      ? `${subject} was changed, and with the tests as they were ${nameOf(now)} fails on the new code`
      : `${subject} was changed, and as it was it fails on the new code: ${titlesOf(tests)}`,
    evidence: testEvidence(tests.filter(isFailing)) || copy.excerpt,
    log: copy.log,
  }));
}
