// What a red check is compared with, where the checkpoint's own result is missing or out of date.

import { versionsBetween } from '../git/versions.ts';
import { type Command, type CommandResult, commandOf, identityOf, isBlind } from '../journal/results.ts';
import { checksOf } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import type { TestSelection } from '../workspace/copy/scratch-copy.ts';
import { loadErrors, loadTests, observe, saveErrors, saveTests } from '../workspace/results/lists.ts';
import { isFailing, tally, titleOf } from '../workspace/results/tests.ts';
import { checkCommands } from './commands.ts';
import { runInCopy } from './copies.ts';
import { unsharedFailures } from './judge/comparison.ts';
import type { Pair } from './judge/regression.ts';
import type { AuditRules } from './rules.ts';

/** Runs a check on an earlier tree, in a scratch copy without what was built from the present one. */
export async function runOnEarlier(
  auditor: Auditor,
  command: Command,
  earlier: string,
  tree: string,
  only?: TestSelection,
) {
  const files = await versionsBetween(auditor.project.repo, earlier, tree, () => false);
  const variant = { replacements: files.map(({ raw, before }) => ({ raw, version: before })), writes: {} };
  return runInCopy(auditor, commandOf(command), {
    tree,
    variant,
    only,
    unbuilt: true,
    paths: files.map(({ path }) => path),
  });
}

/** A red result, less the errors that a later and complete listing no longer has. */
function withoutFixedErrors(logs: string, red: CommandResult, later: CommandResult): CommandResult {
  const [before, now] = [loadErrors(logs, red), loadErrors(logs, later)];
  if (!before || !now || now.partial || now.unlisted > 0) return red;
  const tools = new Set(now.found.map(({ tool }) => tool));
  const left = new Set(now.found.map(({ file, message }) => `${file}\0${message}`));
  const found = before.found.filter(({ tool, file, message }) => !tools.has(tool) || left.has(`${file}\0${message}`));
  const log = later.log.replace(/\.log$/, '-fixed.log');
  saveErrors(logs, log, { ...before, found });
  return { ...red, log, errors: Math.max(1, found.length + before.unlisted) };
}

/** A red result, less the failures that a later run shows to be fixed. What else that run says is left out. */
export function withoutFixed({ logs }: Auditor, red: CommandResult, later: CommandResult | undefined): CommandResult {
  if (!later || isBlind(later)) return red;
  if (!red.tests)
    return later.outcome === 'pass' ? { ...later, tests: undefined } : withoutFixedErrors(logs, red, later);
  const [before, now] = [loadTests(logs, red), loadTests(logs, later)];
  const passing = now.filter(({ status }) => status === 'passed');
  const titles = new Set(passing.flatMap((test) => [titleOf(test), test.file]));
  const fixed = unsharedFailures(before, now).filter((test) => titles.has(titleOf(test)));
  if (fixed.length === 0) return red;
  const list = before.flatMap((test) =>
    fixed.includes(test) ? (test.status === 'failed' ? { ...test, status: 'passed' as const } : []) : test,
  );
  const log = later.log.replace(/\.log$/, '-fixed.log');
  saveTests(logs, log, list);
  return { ...red, log, tests: tally(list), ...(!list.some(isFailing) && { outcome: 'pass', exitCode: 0 }) };
}

/**
 * The results that excuse an old failure. In the final audit two may have to be made first: a check that is
 * `on: final`, or in a run of investigations alone, has not run before, and the user may have fixed a test since the checkpoint's result.
 */
export async function earlierChecks(
  auditor: Auditor,
  rules: AuditRules,
  tree: string,
  results: CommandResult[],
): Promise<CommandResult[]> {
  const { base, final, run } = rules;
  if (!final || !run) return base.checks;
  const deferred = checkCommands(auditor.project, checksOf(rules), 'final').map(identityOf);
  const earlier: CommandResult[] = [];
  for (const now of results.filter(({ kind }) => kind === 'check')) {
    const known = base.checks.find((check) => identityOf(check) === identityOf(now));
    const isRed = now.outcome === 'fail';
    if (known && isRed && known.outcome === 'fail' && !base.measured && tree !== base.tree) {
      earlier.push(withoutFixed(auditor, known, await runOnEarlier(auditor, now, base.tree, tree)));
    } else if (known) earlier.push(known);
    else if (isRed && !isBlind(now) && tree === run.baseline) earlier.push(now);
    else if (isRed && !isBlind(now) && deferred.includes(identityOf(now))) {
      const then = await runOnEarlier(auditor, now, run.baseline, tree);
      if (then && !isBlind(then)) earlier.push(then);
    }
  }
  return earlier;
}

/** A result, and for a check its result among `checks`. */
export function pairUp(logs: string, result: CommandResult, checks: CommandResult[]): Pair {
  const before = checks.find((check) => result.kind === 'check' && identityOf(check) === identityOf(result));
  return { now: observe(logs, result), before: before && observe(logs, before) };
}
