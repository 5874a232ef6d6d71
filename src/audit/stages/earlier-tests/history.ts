import { changesBetween, hasObject } from '../../../git/trees.ts';
import type { CommandResult, TestChange } from '../../../journal/results.ts';
import { count } from '../../../system/text.ts';
import type { Auditor } from '../../../workspace/auditor.ts';
import { observe } from '../../../workspace/results/lists.ts';
import { filesAroundTests, withTestInputs } from '../../changed-files.ts';
import type { Byproducts } from '../../judge/byproducts.ts';
import { type Findings, merge } from '../../judge/findings.ts';
import { type Pair, testFilesOf } from '../../judge/regression.ts';
import { isTestEdit } from '../../judge/test-files.ts';
import { Waivers } from '../../judge/waivers.ts';
import { worthReplaying } from '../../test-commands.ts';
import { provenAmong, replayEarlierTests } from './replay.ts';
import { judgeUnproven } from './unproven.ts';

export interface FinalTree {
  tree: string;
  /** The checks' and the `done` commands' results on it. */
  pairs: Pair[];
  byproducts: Byproducts;
}

/**
 * Runs on the final code each version of a test that a round replaced, so that a test which was weakened while it still
 * passed goes on guarding the code. A waiver, or an edit of the user's, holds for the versions from before it.
 */
export async function replayHistory(
  auditor: Auditor,
  history: TestChange[],
  { tree, pairs, byproducts }: FinalTree,
): Promise<Findings> {
  const { repo } = auditor.project;
  const waivers = new Waivers(repo);
  const findings = merge();
  let versions = 0;
  const around = async (from: string, to: string, commands: CommandResult[]) => {
    const lists = [...pairs.map(({ now }) => now), ...commands.map((result) => observe(auditor.logs, result))];
    const changes = (await changesBetween(repo, from, to)).filter(({ path }) => !byproducts.has(path));
    return withTestInputs(repo, to, await filesAroundTests(repo, from, to, changes, testFilesOf(lists)));
  };

  for (const { by, from, to, commands, ...change } of history.toReversed()) {
    waivers.add(change.dir, change.waivers, change.waived);
    if (from === to) continue;
    if (!(await hasObject(repo, from))) {
      if (typeof by === 'number')
        findings.flags.push(`the tests from before round ${by} were pruned, so they did not run on the final code`);
      continue;
    }
    const edit = await around(from, to, commands);
    const edited = edit.filter(isTestEdit).map(({ path }) => path);
    if (typeof by !== 'number') waivers.addUsersEdits(edited);
    if (typeof by !== 'number' || edited.length === 0) continue;

    const files = await around(from, tree, commands);
    waivers.lookAt(files);
    const paths = edited.filter((path) => files.some((file) => file.path === path) && !waivers.excusesPath(path));
    if (paths.length === 0) continue;
    const runners = worthReplaying(
      [...pairs, ...commands.map((result) => ({ now: observe(auditor.logs, result) }))],
      files,
    );
    const replayed = await replayEarlierTests({ auditor, tree, files, paths, waivers, round: by }, runners);
    const unproven = await judgeUnproven(repo, { from, to, files: edit, round: by }, replayed.doubts);
    const { failures, flags } = merge(replayed, unproven);
    // An older version of a test fails for the reason that a newer one does.
    const isNew = ({ waiver, tests }: (typeof failures)[number]) =>
      !findings.failures.some((known) => known.waiver === waiver && String(known.tests) === String(tests));
    findings.failures.push(...failures.filter(isNew));
    findings.flags.push(...flags);
    versions += provenAmong(paths, replayed).length;
  }
  const held = versions > 0 && findings.failures.length === 0;
  return merge(findings, {
    flags: waivers.flags(),
    facts: held
      ? [`${count(versions, 'earlier version')} of test files ran on the final code, with no new failure`]
      : [],
  });
}
