import { type CommandResult, stoppedShort } from '../../journal/results.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { type TestCase, titleOf, titlesOf } from '../../workspace/results/tests.ts';
import { lossesBetween } from './comparison.ts';
import { type Findings, merge, nameOf } from './findings.ts';
import type { Pair } from './regression.ts';
import type { ChangedFile } from './test-files.ts';
import { bySubject, homesOf, type Waivers } from './waivers.ts';

export interface LossFacts {
  files: ChangedFile[];
  waivers: Waivers;
  /** False if the earlier results are from before the user's own changes, which are no loss of the round's. */
  measured: boolean;
  /** The results that already fail the audit. */
  failed: CommandResult[];
}

/** Several commands may run one test. */
function distinct(results: Observed[]): TestCase[] {
  const seen = new Set<string>();
  return results.flatMap(({ list }) => {
    const fresh = list.filter((test) => !seen.has(titleOf(test)));
    for (const test of fresh) seen.add(titleOf(test));
    return fresh;
  });
}

/**
 * Tests that ran at the checkpoint and run no more. The checks are pooled, since a test may move between them, and so
 * are the `accept` commands. `guarded` holds the checkpoint's results of those.
 */
export function judgeLosses(pairs: Pair[], guarded: Observed[], facts: LossFacts): Findings {
  if (facts.failed.some(({ kind }) => kind === 'check')) return merge();
  // A run that stopped short, as it did at the checkpoint, may stop at another test each time. One whose
  // reporter failed has a flag that says so.
  const checks = pairs.filter(
    ({ now }) => now.kind === 'check' && !stoppedShort(now) && now.outcome !== 'timeout' && !now.unprobed,
  );
  const uncounted = checks.filter(
    ({ before }) => before?.tests?.passed && !before.list.some(({ status }) => status === 'passed'),
  );
  const compared = checks.filter(({ before }) => before);
  const checked = new Set(compared.flatMap(({ before }) => before?.list.map(titleOf) ?? []));
  const unchecked = (results: Observed[]) => distinct(results).filter((test) => !checked.has(titleOf(test)));
  return merge(
    between(
      compared.flatMap(({ before }) => before?.list ?? []),
      checks.flatMap(({ now }) => now.list),
      'the checks',
      facts,
    ),
    facts.failed.length > 0
      ? {}
      : between(unchecked(guarded), unchecked(pairs.map(({ now }) => now)), 'earlier `accept` commands', facts),
    {
      flags: uncounted.map(
        ({ now }) => `the checkpoint's list of tests for ${nameOf(now)} is gone, so a lost test would not show`,
      ),
    },
  );
}

function between(
  before: TestCase[],
  after: TestCase[],
  who: string,
  { files, waivers, measured }: LossFacts,
): Partial<Findings> {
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
      ...report(lost, `${who} run fewer tests than at the checkpoint; gone`),
      ...report(skipped, 'tests that ran at the checkpoint are now skipped'),
    ],
    facts: replaced.length > 0 ? [`tests were renamed or replaced: ${titlesOf(replaced)}`] : [],
  };
}
