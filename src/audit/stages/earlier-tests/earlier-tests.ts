import type { TestCase } from '../../../toolchains/formats/report.ts';
import type { Waivable } from '../../findings/tests.ts';
import { testFileChanges } from '../../judge/test-change.ts';
import { isTestFile } from '../../judge/test-files.ts';
import { weakened } from '../../judge/weakening.ts';
import type { Stage, TestFacts } from '../../stage.ts';
import { provenAmong, replayEarlierTests } from './replay.ts';
import { unprovenTests } from './unproven.ts';

/** Runs the checkpoint's version of each edited or removed test on the new code. */
export const earlierTests: Stage = async ({ auditor, rules, tree, regressed, tests }, found) => {
  if (regressed.length > 0) return [];
  const { files, edited, waivers, replayable } = tests;
  const paths = edited.filter((path) => !waivers.excusesPath(path));
  if (paths.length === 0) return [];
  const replayed = await replayEarlierTests({ auditor, tree, files, paths, waivers }, replayable);
  const { failures, doubts, unused, remarks } = replayed;
  const losses = found.filter((finding) => finding.kind === 'tests-lost' || finding.kind === 'tests-skipped');
  if (failures.length + losses.length > 0) return failures.filter((failure) => !isAmong(losses, failure));

  const findings = await unprovenTests(auditor.project.repo, { from: rules.base.tree, to: tree, files }, doubts);
  if (replayed.works) findings.push({ kind: 'copies-work' });
  if (unused.length > 0) findings.push({ kind: 'edited-tests-unused', files: testFileChanges(files, unused) });
  const proven = provenAmong(paths, replayed);
  const weak = weakened(files, underWaiver(tests)).filter((path) => proven.includes(path));
  if (weak.length > 0) findings.push({ kind: 'assertions-changed', files: testFileChanges(files, weak), remarks });
  else if (proven.length > 0)
    findings.push({ kind: 'earlier-tests-hold', files: testFileChanges(files, proven), remarks });
  return findings;
};

/** A test that is gone has been reported as that. */
function isAmong(losses: Waivable[], { subject, names }: Waivable): boolean {
  const isReported = (name: string) => losses.some((loss) => loss.names?.includes(name));
  return losses.some((loss) => loss.subject === subject && (!loss.names || names?.every(isReported)));
}

/**
 * Tells whether an assertion stands in a test that a waiver names, which has a flag already. It stands in the test whose
 * title comes last above it.
 */
function underWaiver({ replayable, waivers }: TestFacts): (path: string, above: string[]) => boolean {
  const known = replayable.flatMap(({ before, now }) => (before ?? now).list);
  const wordsOf = ({ name }: TestCase) => (name.split(/ > |::/).at(-1) as string).replace(/[[/].*/, '');
  return (path, above) => {
    const candidates = known.filter((test) => wordsOf(test) && (test.file === path || !isTestFile(test.file)));
    for (const line of waivers.any ? above.toReversed() : []) {
      const [test] = candidates
        .filter((each) => line.includes(wordsOf(each)))
        .sort((a, b) => b.name.length - a.name.length);
      if (test) return waivers.excusesTest(test);
    }
    return false;
  };
}
