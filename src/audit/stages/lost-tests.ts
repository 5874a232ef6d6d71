import { stoppedShort } from '../../journal/results.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { titleOf } from '../../workspace/results/tests.ts';
import type { Finding } from '../findings/findings.ts';
import { lossesBetween } from '../judge/comparison.ts';
import { bySubject, homesOf } from '../judge/waivers.ts';
import type { Facts } from '../stage.ts';

type LossFacts = Pick<Facts, 'tests' | 'rules' | 'regressed'>;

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
 * are the `accept` commands. While a command fails, its list of tests is no measure.
 */
export function lostTests(facts: LossFacts): Finding[] {
  const { regressed } = facts;
  const { pairs, guarded } = facts.tests;
  if (regressed.some(({ kind }) => kind === 'check')) return [];
  // A run that stopped short, as it did at the checkpoint, may stop at another test each time.
  const checks = pairs.filter(({ now }) => now.kind === 'check' && !stoppedShort(now) && now.outcome !== 'timeout');
  const uncounted = checks.filter(
    ({ before }) => before?.tests?.passed && !before.list.some(({ status }) => status === 'passed'),
  );
  const earlier = checks.flatMap(({ before }) => before?.list ?? []);
  const checked = new Set(earlier.map(titleOf));
  const unchecked = (results: Observed[]) => distinct(results).filter((test) => !checked.has(titleOf(test)));
  return [
    ...between(
      earlier,
      checks.flatMap(({ now }) => now.list),
      'checks',
      facts,
    ),
    ...(regressed.length > 0
      ? []
      : between(unchecked(guarded), unchecked(pairs.map(({ now }) => now)), 'accepts', facts)),
    ...uncounted.map(({ now }): Finding => ({ kind: 'test-list-gone', command: now })),
  ];
}

function between(before: TestCase[], after: TestCase[], among: 'checks' | 'accepts', facts: LossFacts): Finding[] {
  const { files, waivers } = facts.tests;
  // The earlier results may be from before the user's own changes, which are no loss of the round's.
  const isTheUsers = (test: TestCase) => !facts.rules.base.measured && homesOf(test, files).length === 0;
  const { skipped, lost, replaced } = lossesBetween(
    before,
    after,
    (test) => isTheUsers(test) || waivers.excusesTest(test),
  );
  const subjectsOf = (test: TestCase) => [homesOf(test, files)[0] ?? (test.file || test.name)];
  const found = [
    ...bySubject(lost, subjectsOf).map((group): Finding => ({ kind: 'tests-lost', among, ...group })),
    ...bySubject(skipped, subjectsOf).map((group): Finding => ({ kind: 'tests-skipped', ...group })),
  ];
  return replaced.length > 0 ? [...found, { kind: 'tests-replaced', tests: replaced }] : found;
}
