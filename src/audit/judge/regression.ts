import type { Change } from '../../git/trees.ts';
import { type Failure, isBlind } from '../../journal/results.ts';
import { describeResult } from '../../report/describe.ts';
import { clip, count, listSome, oneLine } from '../../system/text.ts';
import type { Diagnostic } from '../../toolchains/diagnostics/read.ts';
import { testEvidence } from '../../workspace/results/excerpts.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { hasRun, isFailing, type TestCase, titleOf, titlesOf } from '../../workspace/results/tests.ts';
import { newFailures } from './comparison.ts';
import { sandboxDenial } from './denied.ts';
import { newDiagnostics } from './diagnostics.ts';
import { type Findings, inFull, merge, nameOf } from './findings.ts';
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
 * that run gave no list or stopped short, or else stopped at a failure that has now been mended.
 */
function freshFailures(before: Observed, now: Observed, changes: Change[]): TestCase[] {
  const blind = before.gap !== 'no-tests' && (!before.tests || before.gap || before.outcome === 'timeout');
  const passing = new Set(now.list.filter(({ status }) => status === 'passed').map(titleOf));
  const mended = before.list.some((test) => isFailing(test) && passing.has(titleOf(test)));
  const known = new Set(before.list.map(({ name }) => name));
  const mayBeNew = ({ file, status }: TestCase) =>
    blind
      ? changes.some((change) => change.path === file && change.status === 'added')
      : !mended ||
        status === 'broken' ||
        changes.some(({ path }) => path === file || (!isTestFile(file) && mayHoldTests(path)));
  return newFailures(before.list, now.list).filter((test) => known.has(test.name) || mayBeNew(test));
}

const describeError = ({ file, line, message }: Diagnostic): string =>
  clip(oneLine(`${file}${line ? `:${line}` : ''}: ${message}`), 200);

/** The errors that are the round's doing. Where the earlier run never got to its linter, only those in new files can be told. */
function freshErrors(before: Observed, now: Observed, changes: Change[]): Omit<Failure, 'log'> | undefined {
  if (!now.diagnostics) return undefined;
  const isAdded = (file: string) => changes.some(({ path, status }) => path === file && status === 'added');
  const { added, more } = before.diagnostics
    ? newDiagnostics(before.diagnostics, now.diagnostics, changes)
    : { added: now.diagnostics.found.filter(({ file }) => isAdded(file)), more: 0 };
  if (added.length + more === 0) return undefined;
  const shown = added.map(describeError);
  return {
    text: `${nameOf(now)} has ${count(added.length + more, 'new error')}${shown[0] ? `: ${listSome(shown, 2)}` : ''}`,
    ...inFull(shown, 2),
    evidence: shown.slice(0, 8).join('\n') || now.excerpt,
  };
}

/** A criterion must pass. A check must be no worse than at the checkpoint. */
export function failureOf({ now, before }: Pair, changes: Change[]): Failure | undefined {
  if (now.outcome === 'pass') return undefined;
  const { log } = now;
  // A project's first rounds may set a runner up before there is a test for it.
  if (before && !before.tests && now.gap === 'no-tests' && now.exitCode === 0) return undefined;
  if (!before || before.outcome === 'pass') {
    const failing = now.list.filter(isFailing);
    const text = `${nameOf(now)} ${describeResult(now)}${failing.length > 0 ? `: ${titlesOf(failing)}` : ''}`;
    return { text, evidence: now.excerpt, log };
  }
  const failing = freshFailures(before, now, changes);
  if (failing.length > 0) {
    const text = `${nameOf(now)} has ${count(failing.length, 'new failure')}: ${titlesOf(failing)}`;
    return { text, ...inFull(failing.map(titleOf), 3), evidence: testEvidence(failing) || now.excerpt, log };
  }
  const errors = freshErrors(before, now, changes);
  if (errors) return { ...errors, log };
  if (!hasWorsened(before, now)) return undefined;
  return { text: `${nameOf(now)} ${describeResult(now)}, which is worse than before`, evidence: now.excerpt, log };
}

/** What keeps a command from telling all that it could, and is not the project's doing. */
export function handicapsOf(result: Observed): string[] {
  const said = [result.excerpt, ...result.list.map(({ message }) => message ?? '')].join('\n');
  const denial = result.outcome === 'pass' ? undefined : sandboxDenial(said);
  return [
    denial && `${nameOf(result)} met the sandbox. ${denial.cause} ${denial.mend}`,
    result.unprobed &&
      `${nameOf(result)} is judged by its exit code alone, since the kit's own reporter failed: ${clip(result.unprobed, 200)}`,
  ].filter((flag) => typeof flag === 'string');
}

function flagsOf({ now, before }: Pair, excused: boolean, atEnd: boolean): string[] {
  const name = nameOf(now);
  const flaky = now.retried?.flaky.length ? `: ${clip(listSome(now.retried.flaky, 3), 400)}` : '';
  // What was so at the checkpoint was flagged then, and is flagged once more at the end.
  const known = before && !atEnd ? handicapsOf(before) : [];
  return [
    now.retried && `${name} is flaky: it failed, and held on a second try${flaky}`,
    ...handicapsOf(now).slice(known.length),
    excused && atEnd && isBlind(now) && `${name} verified nothing: it ${describeResult({ ...now, reused: undefined })}`,
  ].filter((flag) => typeof flag === 'string');
}

/** `atEnd`: this is the final audit. */
export function judgeResults(pairs: Pair[], changes: Change[], atEnd: boolean): Findings {
  return merge(
    ...pairs.map((pair) => {
      const failure = failureOf(pair, changes);
      const excused = !failure && pair.now.outcome !== 'pass';
      const failing = excused ? pair.now.list.filter(isFailing) : [];
      return {
        failures: failure && [failure],
        flags: flagsOf(pair, excused, atEnd),
        facts:
          failing.length > 0 ? [`${nameOf(pair.now)} was already failing, and still is: ${titlesOf(failing)}`] : [],
      };
    }),
  );
}
