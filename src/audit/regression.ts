import type { Versions } from '../git/versions.ts';
import { describeResult } from '../run/describe.ts';
import type { CommandResult, Failure } from '../run/results.ts';
import { clip, count, listSome } from '../system/text.ts';
import { identityOf } from './commands.ts';
import { lossesBetween, newFailures } from './comparison.ts';
import { testEvidence } from './evidence.ts';
import { type Findings, merge, nameOf } from './findings.ts';
import { hasRun, isFailing, loadTests, type TestCase, titlesOf } from './test-list.ts';
import { homesOf, type Waivers } from './waivers.ts';

/** A result with its tests. */
export interface Observed extends CommandResult {
  list: TestCase[];
}

/** A command's result, and for a check the checkpoint's. */
export interface Pair {
  now: Observed;
  before?: Observed;
}

export const observe = (logs: string, result: CommandResult): Observed => ({
  ...result,
  list: loadTests(logs, result),
});

export function pairUp(logs: string, result: CommandResult, checks: CommandResult[]): Pair {
  const before = checks.find((check) => result.kind === 'check' && identityOf(check) === identityOf(result));
  return { now: observe(logs, result), before: before && observe(logs, before) };
}

/** Whether a check that did not pass then, and does not now, has got worse in a way that no test's name shows. */
function hasWorsened(before: Observed, now: Observed): boolean {
  if (now.outcome !== 'fail') return now.outcome !== before.outcome;
  if (before.gap === 'no-tests') return now.gap !== 'no-tests';
  const toldAll = ({ list, gap }: Observed) => !gap && list.some(hasRun);
  return (toldAll(before) && !toldAll(now)) || (before.exitCode === 0 && now.exitCode !== 0 && !now.tests?.failed);
}

/** A criterion must pass. A check must be no worse than at the checkpoint. `added` holds the round's new files. */
export function failureOf({ now, before }: Pair, added: Set<string>): Failure | undefined {
  if (now.outcome === 'pass') return undefined;
  const { log } = now;
  if (!before || before.outcome === 'pass') {
    const failing = now.list.filter(isFailing);
    const text = `${nameOf(now)} ${describeResult(now)}${failing.length > 0 ? `: ${titlesOf(failing)}` : ''}`;
    return { text, evidence: now.excerpt, log };
  }
  // If the earlier run never got to a test, there is no telling how that test stood, unless its file is new.
  const blind = before.gap !== 'no-tests' && (!before.tests || before.gap || before.outcome === 'timeout');
  const known = new Set(before.list.map(({ name }) => name));
  const failing = newFailures(before.list, now.list).filter(
    ({ file, name }) => !blind || known.has(name) || added.has(file),
  );
  if (failing.length > 0) {
    const text = `${nameOf(now)} has ${count(failing.length, 'new failure')}: ${titlesOf(failing)}`;
    return { text, evidence: testEvidence(failing) || now.excerpt, log };
  }
  if (!hasWorsened(before, now)) return undefined;
  return { text: `${nameOf(now)} ${describeResult(now)}, which is worse than before`, evidence: now.excerpt, log };
}

function flagOf({ now, before }: Pair): string | undefined {
  if (now.retried) {
    const names = now.retried.flaky.length > 0 ? `: ${clip(listSome(now.retried.flaky, 3), 400)}` : '';
    return `${nameOf(now)} is flaky: it failed, and held on a second try${names}`;
  }
  if (now.outcome === 'pass') return undefined;
  if (now.gap === 'no-tests' && before?.gap === 'no-tests') return `${nameOf(now)} has no test to run yet`;
  const failing = now.list.filter(isFailing);
  const detail = failing.length > 0 ? titlesOf(failing) : 'it names no failing test, so a new failure would not show';
  return `${nameOf(now)} was already failing, and still is: ${detail}`;
}

export function judgeResults(pairs: Pair[], added: Set<string>): Findings {
  return merge(
    ...pairs.map((pair) => {
      const failure = failureOf(pair, added);
      const flag = failure ? undefined : flagOf(pair);
      return { failures: failure && [failure], flags: flag ? [flag] : [] };
    }),
  );
}

const MAX_WAIVABLE = 12;

/** One failure for each subject that a waiver would have to name. */
export function bySubject(
  tests: TestCase[],
  subjectsOf: (test: TestCase) => string[],
  failure: (tests: TestCase[], subject: string) => Failure,
): Failure[] {
  const groups = new Map<string, TestCase[]>();
  for (const test of tests) {
    for (const subject of subjectsOf(test)) {
      if (!groups.has(subject)) groups.set(subject, []);
      groups.get(subject)?.push(test);
    }
  }
  return [...groups].slice(0, MAX_WAIVABLE).map(([waiver, group]) => ({ ...failure(group, waiver), waiver }));
}

export interface LossFacts {
  files: Versions[];
  waivers: Waivers;
  /** False if the earlier results are from before the user's own changes, which are no loss of the round's. */
  measured: boolean;
}

/** Tests that the checks ran at the checkpoint and run no more. The checks are pooled: a test may move between them. */
export function judgeLosses(pairs: Pair[], { files, waivers, measured }: LossFacts): Findings {
  const before = pairs.flatMap((pair) => pair.before?.list ?? []);
  const after = pairs.flatMap(({ now }) => now.list);
  const isTheUsers = (test: TestCase) => !measured && homesOf(test, files).length === 0;
  const { skipped, lost, replaced } = lossesBetween(
    before,
    after,
    (test) => isTheUsers(test) || waivers.excusesTest(test),
  );
  const subjectsOf = (test: TestCase) => [homesOf(test, files)[0] ?? (test.file || test.name)];
  const report = (tests: TestCase[], what: string) =>
    bySubject(tests, subjectsOf, (group) => ({ text: `${what}: ${titlesOf(group)}` }));
  return {
    failures: [
      ...report(lost, 'the checks run fewer tests than at the checkpoint; gone'),
      ...report(skipped, 'tests that ran at the checkpoint are now skipped'),
    ],
    flags: replaced.length > 0 ? [`tests were renamed or replaced: ${titlesOf(replaced)}`] : [],
  };
}
