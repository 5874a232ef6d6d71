// Names the round that broke what only the final audit runs, by a binary search over the checkpoints.
import { type CommandResult, commandOf, identityOf } from '../../journal/results.ts';
import { loadTests, type Observed } from '../../workspace/results/lists.ts';
import { isFailing, titleOf } from '../../workspace/results/tests.ts';
import { runOnEarlier } from '../baseline.ts';
import type { Finding } from '../findings/findings.ts';
import { isTestFile } from '../judge/test-files.ts';
import type { Facts, Stage } from '../stage.ts';

const MOST_COMMANDS = 2;

/** Tells whether an earlier tree has the failure too. */
function showsFailure({ auditor, tree }: Facts, result: Observed): (earlier: string) => Promise<boolean> {
  const failing = result.list.filter(isFailing);
  const files = new Set(result.list.map(({ file }) => file));
  const leftOut = [...files].filter(
    (path) =>
      isTestFile(path) && !failing.some(({ file }) => file === path || !isTestFile(file)) && !result.run.includes(path),
  );
  return async (earlier) => {
    const then = await runOnEarlier(
      auditor,
      commandOf(result),
      earlier,
      tree,
      failing.length > 0 ? { leftOut } : undefined,
    );
    if (then?.outcome === 'pass') return false;
    if (!then?.tests || failing.length === 0) return true;
    return loadTests(auditor.logs, then).some(
      (test) => isFailing(test) && failing.map(titleOf).includes(titleOf(test)),
    );
  };
}

async function roundThatBroke(facts: Facts, result: Observed): Promise<number | undefined> {
  const { final, run, criteria } = facts.rules;
  const since = criteria.find(({ id }) => result.kind === 'accept' && id === result.name)?.round ?? 0;
  const checkpoints = [{ n: 0, tree: run?.baseline ?? '' }, ...(final?.checkpoints?.() ?? [])].filter(
    ({ n }) => n >= since,
  );
  const fails = showsFailure(facts, result);
  let [good, bad] = [-1, checkpoints.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    const { tree } = checkpoints[middle] as (typeof checkpoints)[number];
    if (tree === facts.tree || (await fails(tree))) bad = middle;
    else good = middle;
  }
  // With none that is good, it may fail just for being in a copy. With none that is bad, unverified work broke it.
  return good >= 0 ? checkpoints[bad]?.n : undefined;
}

export const culprit: Stage = async (facts) => {
  const { rules, pairs, regressed } = facts;
  if (!rules.final?.checkpoints) return [];
  const ranWhole = (result: CommandResult) =>
    rules.base.checks.some((check) => identityOf(check) === identityOf(result) && !check.leftOut);
  const unseen = pairs
    .map(({ now }) => now)
    .filter(
      (now) =>
        now.kind !== 'done' && now.outcome === 'fail' && !ranWhole(now) && regressed.some(({ log }) => log === now.log),
    );
  const found: Finding[] = [];
  for (const result of [...new Map(unseen.map((one) => [identityOf(one), one])).values()].slice(-MOST_COMMANDS)) {
    const round = await roundThatBroke(facts, result);
    if (round) found.push({ kind: 'broken-by', result, round });
  }
  return found;
};
