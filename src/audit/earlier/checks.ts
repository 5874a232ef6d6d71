// What a red check is compared with, where the checkpoint's own result is missing or out of date.
import { versionsBetween } from '../../git/versions.ts';
import { type Command, type CommandResult, commandOf, identityOf, isBlind } from '../../journal/results.ts';
import { checksOf } from '../../journal/state.ts';
import type { Auditor } from '../auditor.ts';
import { checkCommands } from '../execute/commands.ts';
import { lessMendedErrors } from '../execute/errors.ts';
import { unsharedFailures } from '../judge/comparison.ts';
import type { AuditRules } from '../rules.ts';
import { isFailing, loadTests, saveTests, tally, titleOf } from '../test-list.ts';

/** Runs a check on an earlier tree, in a scratch copy without what was built from the present one. */
export async function runOnEarlier(auditor: Auditor, command: Command, earlier: string, tree: string) {
  const { runInCopy } = await import('../execute/copy.ts');
  const files = await versionsBetween(auditor.project.repo, earlier, tree, () => false);
  const variant = {
    replacements: files.map(({ raw, before }) => ({ raw, version: before })),
    writes: {},
    unbuilt: true,
  };
  return runInCopy(auditor, commandOf(command), { tree, variant, paths: files.map(({ path }) => path) });
}

/** A red result, less the failures that a later run shows to be mended. What else that run says is left out. */
export function lessMended({ logs }: Auditor, red: CommandResult, later: CommandResult | undefined): CommandResult {
  if (!later || isBlind(later)) return red;
  if (!red.tests) return later.outcome === 'pass' ? { ...later, tests: undefined } : lessMendedErrors(logs, red, later);
  const [before, now] = [loadTests(logs, red), loadTests(logs, later)];
  const passing = now.filter(({ status }) => status === 'passed');
  const titles = new Set(passing.flatMap((test) => [titleOf(test), test.file]));
  const mended = unsharedFailures(before, now).filter((test) => titles.has(titleOf(test)));
  if (mended.length === 0) return red;
  const list = before.flatMap((test) =>
    mended.includes(test) ? (test.status === 'failed' ? { ...test, status: 'passed' as const } : []) : test,
  );
  const log = later.log.replace(/\.log$/, '-mended.log');
  saveTests(logs, log, list);
  return { ...red, log, tests: tally(list), ...(!list.some(isFailing) && { outcome: 'pass', exitCode: 0 }) };
}

/**
 * The results that excuse an old failure. In the final audit two may have to be made first: a check that is
 * `on: final`, or in a run of investigations alone, has not run before, and the user may have mended a test since the checkpoint's result.
 */
export async function earlierChecks(
  auditor: Auditor,
  rules: AuditRules,
  tree: string,
  results: CommandResult[],
): Promise<CommandResult[]> {
  const { base, final } = rules;
  if (!final) return base.checks;
  const deferred = checkCommands(auditor.project, checksOf(rules), 'final').map(identityOf);
  const earlier: CommandResult[] = [];
  for (const now of results.filter(({ kind }) => kind === 'check')) {
    const known = base.checks.find((check) => identityOf(check) === identityOf(now));
    const isRed = now.outcome === 'fail';
    if (known && isRed && known.outcome === 'fail' && !base.measured && tree !== base.tree) {
      earlier.push(lessMended(auditor, known, await runOnEarlier(auditor, now, base.tree, tree)));
    } else if (known) earlier.push(known);
    else if (isRed && !isBlind(now) && tree === final.baseline) earlier.push(now);
    else if (isRed && !isBlind(now) && deferred.includes(identityOf(now))) {
      const then = await runOnEarlier(auditor, now, final.baseline, tree);
      if (then && !isBlind(then)) earlier.push(then);
    }
  }
  return earlier;
}
