import type { Waivable } from '../../findings/tests.ts';
import { weakened } from '../../judge/weakening.ts';
import type { Stage } from '../../stage.ts';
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
  if (unused.length > 0) findings.push({ kind: 'edited-tests-unused', paths: unused });
  const proven = provenAmong(paths, replayed);
  // An edit under a waiver has a flag already.
  const weak = waivers.used().length > 0 ? [] : weakened(files).filter((path) => proven.includes(path));
  if (weak.length > 0) findings.push({ kind: 'assertions-changed', paths: weak, remarks });
  else if (proven.length > 0) findings.push({ kind: 'earlier-tests-hold', paths: proven, remarks });
  return findings;
};

/** A test that is gone has been reported as that. */
function isAmong(losses: Waivable[], { subject, names }: Waivable): boolean {
  const isReported = (name: string) => losses.some((loss) => loss.names?.includes(name));
  return losses.some((loss) => loss.subject === subject && (!loss.names || names?.every(isReported)));
}
