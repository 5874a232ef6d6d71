import type { Change } from '../../git/trees.ts';
import { type CommandResult, identityOf, isBlind } from '../../journal/results.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { hasRun, isFailing, titleOf } from '../../workspace/results/tests.ts';
import type { Finding } from '../findings/findings.ts';
import { newFailures } from './comparison.ts';
import { portsDenial, sandboxDenial } from './denied.ts';
import { newDiagnostics } from './diagnostics.ts';
import { isTestFile, mayHoldTests } from './test-files.ts';

/** A command's result, and for a check the checkpoint's. */
export interface Pair {
  now: Observed;
  before?: Observed;
}

/** The files in which these results' tests lie. */
export const testFilesOf = (results: Observed[]): Set<string> =>
  new Set(results.flatMap(({ list }) => list.map(({ file }) => file)));

/** Whether a check that did not pass then, and does not now, has got worse in a way that no test's name shows. */
function hasWorsened(before: Observed, now: Observed): boolean {
  if (now.outcome !== 'fail') return now.outcome !== before.outcome;
  if (before.exitCode === 0 && now.exitCode !== 0 && !now.tests?.failed) return true;
  if (before.errors && !now.errors && isBlind(now)) return true;
  if (now.gap === 'no-start' && !now.tests?.failed && !isBlind(before)) return true;
  if (before.gap === 'no-tests') return now.gap !== 'no-tests';
  const toldAll = ({ list, gap }: Observed) => !gap && list.some(hasRun);
  return toldAll(before) && !toldAll(now);
}

/**
 * The failures that are the round's doing. A test that the earlier run never got to may have been failing all along:
 * that run gave no list or stopped short, or else stopped at a failure that has now been fixed.
 */
function freshFailures(before: Observed, now: Observed, changes: Change[]): TestCase[] {
  const blind = before.gap !== 'no-tests' && (!before.tests || before.gap || before.outcome === 'timeout');
  const passing = new Set(now.list.filter(({ status }) => status === 'passed').map(titleOf));
  const fixed = before.list.some((test) => isFailing(test) && passing.has(titleOf(test)));
  const known = new Set(before.list.map(({ name }) => name));
  const mayBeNew = ({ file, status }: TestCase) =>
    blind
      ? changes.some((change) => change.path === file && change.status === 'added')
      : !fixed ||
        status === 'broken' ||
        changes.some(({ path }) => path === file || (!isTestFile(file) && mayHoldTests(path)));
  return newFailures(before.list, now.list).filter((test) => known.has(test.name) || mayBeNew(test));
}

/** The errors that are the round's doing. Where the earlier run never got to its linter, only those in new files can be told. */
function freshErrors(before: Observed, { diagnostics }: Observed, changes: Change[]) {
  if (diagnostics && before.diagnostics) return newDiagnostics(before.diagnostics, diagnostics, changes);
  const isAdded = (file: string) => changes.some(({ path, status }) => path === file && status === 'added');
  return { added: diagnostics?.found.filter(({ file }) => isAdded(file)) ?? [], more: 0 };
}

/** A criterion must pass. A check must be no worse than at the checkpoint. */
export function regressionIn({ now: result, before }: Pair, changes: Change[]): Finding | undefined {
  if (result.outcome === 'pass') return undefined;
  // A project's first rounds may set a runner up before there is a test for it.
  if (before && !before.tests && result.gap === 'no-tests' && result.exitCode === 0) return undefined;
  if (!before || before.outcome === 'pass') return { kind: 'command-failed', result };
  const tests = freshFailures(before, result, changes);
  if (tests.length > 0) return { kind: 'new-failures', result, tests };
  const { added, more } = freshErrors(before, result, changes);
  if (added.length + more > 0) return { kind: 'new-errors', result, added, more };
  return hasWorsened(before, result) ? { kind: 'command-worse', result } : undefined;
}

/** What keeps a command from telling all that it could, and is not the project's doing. */
export function handicapsOf(result: Observed): Finding[] {
  const said = [result.excerpt, ...result.list.map(({ message }) => message ?? '')].join('\n');
  const shown = result.outcome === 'pass' ? undefined : sandboxDenial(said);
  const denial = result.closedPorts ? portsDenial(result.closedPorts) : shown;
  const found: Finding[] = [];
  if (denial) found.push({ kind: 'sandbox-refused', result, denial });
  if (result.unprobed) found.push({ kind: 'reporter-failed', result, why: result.unprobed });
  return found;
}

const NOT_FOUND = 127;

/** A result that says nothing about the code: the sandbox did not start, or a check's program was never there. */
export function obstacleIn(results: CommandResult[], before: CommandResult[]): CommandResult | undefined {
  const everRan = (result: CommandResult) => before.some((other) => identityOf(other) === identityOf(result));
  return results.find(
    (result) =>
      result.outcome === 'unconfined' || (result.kind === 'check' && result.exitCode === NOT_FOUND && !everRan(result)),
  );
}
