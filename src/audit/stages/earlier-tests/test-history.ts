import { changesBetween, hasObject } from '../../../git/trees.ts';
import { observe } from '../../../workspace/results/lists.ts';
import { filesAroundTests, withTestInputs } from '../../changed-files.ts';
import { type Finding, hasFailure } from '../../findings/findings.ts';
import { testFilesOf } from '../../judge/regression.ts';
import { isTestEdit } from '../../judge/test-files.ts';
import { Waivers } from '../../judge/waivers.ts';
import type { Stage } from '../../stage.ts';
import { worthReplaying } from '../../test-commands.ts';
import { provenAmong, replayEarlierTests } from './replay.ts';
import { unprovenTests } from './unproven.ts';

/** What a waiver for the finding would name. An older version of a test fails for the reason that a newer one does. */
const waiverKey = (finding: Finding) =>
  'subject' in finding && `${finding.subject}\0${'names' in finding ? finding.names : undefined}`;

/**
 * Runs on the final code each version of a test that a round replaced, so that a test which was weakened while it still
 * passed goes on guarding the code. A waiver, or an edit of the user's, holds for the versions from before it.
 */
export const testHistory: Stage = async ({ auditor, rules, tree, byproducts, tests }, found) => {
  if (!rules.final || hasFailure(found)) return [];
  const { repo } = auditor.project;
  const lasting = tests.pairs.flatMap(({ now }) => (now.kind === 'accept' ? [] : now));
  const waivers = new Waivers(repo);
  const findings: Finding[] = [];
  let versions = 0;

  for (const { by, from, to, commands, ...change } of rules.final.testChanges.toReversed()) {
    waivers.add(change.dir, change.waivers, change.waived);
    if (from === to) continue;
    if (!(await hasObject(repo, from))) {
      if (typeof by === 'number') findings.push({ kind: 'history-pruned', round: by });
      continue;
    }
    const results = [...lasting, ...commands.map((result) => observe(auditor.logs, result))];
    const changedBy = async (later: string) => {
      const changes = (await changesBetween(repo, from, later)).filter(({ path }) => !byproducts.has(path));
      return withTestInputs(repo, later, await filesAroundTests(repo, from, later, changes, testFilesOf(results)));
    };
    const edit = await changedBy(to);
    const edited = edit.filter(isTestEdit).map(({ path }) => path);
    if (typeof by !== 'number') waivers.addUsersEdits(edited);
    if (typeof by !== 'number' || edited.length === 0) continue;

    const files = await changedBy(tree);
    waivers.lookAt(files);
    const paths = edited.filter((path) => files.some((file) => file.path === path) && !waivers.excusesPath(path));
    if (paths.length === 0) continue;
    const replayable = worthReplaying(
      results.map((now) => ({ now })),
      files,
    );
    const replayed = await replayEarlierTests({ auditor, tree, files, paths, waivers, round: by }, replayable);
    const unproven = await unprovenTests(repo, { from, to, files: edit, round: by }, replayed.doubts);
    const known = new Set(findings.map(waiverKey).filter(Boolean));
    findings.push(...[...replayed.failures, ...unproven].filter((finding) => !known.has(waiverKey(finding))));
    versions += provenAmong(paths, replayed).length;
  }
  if (versions > 0 && !hasFailure(findings)) findings.push({ kind: 'history-holds', versions });
  return [...findings, ...waivers.newUses()];
};
