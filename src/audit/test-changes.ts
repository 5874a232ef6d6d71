import type { Change } from '../git/trees.ts';
import type { CommandResult } from '../run/results.ts';
import { lossesBetween } from './comparison.ts';
import { type Findings, merge, nameOf } from './findings.ts';
import type { Pair } from './regression.ts';
import type { Site } from './site.ts';
import type { Terms } from './terms.ts';
import { type ChangedFile, filesAroundTests } from './test-files.ts';
import { type TestCase, titlesOf } from './test-list.ts';
import { bySubject, homesOf, Waivers } from './waivers.ts';

export interface TestFacts {
  tree: string;
  changes: Change[];
  byproducts: Set<string>;
  pairs: Pair[];
  /** The results that already fail the audit. */
  failed: CommandResult[];
}

/** What became of the checkpoint's tests. While a check fails, its list of tests is no measure of that. */
export async function judgeTests(
  site: Site,
  { base, dir, waivers: given }: Terms,
  { tree, changes, byproducts, pairs, failed }: TestFacts,
): Promise<Findings> {
  if (failed.some(({ kind }) => kind === 'check')) return merge();
  const { repo } = site.project;
  const ran = new Set(pairs.flatMap(({ before, now }) => (before ?? now).list.map(({ file }) => file)));
  // What the checks write in a test folder is no edit, unless it holds tests itself.
  const edits = changes.filter(({ path }) => !byproducts.has(path) || ran.has(path));
  const files = await filesAroundTests(repo, base.tree, tree, edits, ran);
  const waivers = new Waivers(repo, dir, given, files);
  // A run that stopped short, as it did at the checkpoint, may stop at another test each time.
  const checks = pairs.filter(({ now }) => now.kind === 'check' && now.gap !== 'cut-off' && now.outcome !== 'timeout');
  const losses = judgeLosses(checks, { files, waivers, measured: base.measured });
  const uncounted = checks.filter(
    ({ before }) => before?.tests?.passed && !before.list.some(({ status }) => status === 'passed'),
  );
  losses.flags.push(
    ...uncounted.map(
      ({ now }) => `the checkpoint's list of tests for ${nameOf(now)} is gone, so a lost test would not show`,
    ),
  );
  const settled = losses.failures.flatMap(({ waiver }) => waiver ?? []);
  if (failed.length > 0 || files.length === 0) return merge(losses, { flags: waivers.flags() });
  const { replayEarlierTests } = await import('./earlier/replay.ts');
  const replayed = await replayEarlierTests({ site, tree, files, waivers, settled }, pairs);
  return merge(losses, replayed, { flags: waivers.flags() });
}

interface LossFacts {
  files: ChangedFile[];
  waivers: Waivers;
  /** False if the earlier results are from before the user's own changes, which are no loss of the round's. */
  measured: boolean;
}

/** Tests that the checks ran at the checkpoint and run no more. The checks are pooled: a test may move between them. */
function judgeLosses(pairs: Pair[], { files, waivers, measured }: LossFacts): Findings {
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
