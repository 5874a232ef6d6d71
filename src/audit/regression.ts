import { LAYOUT } from '../codex/layout.ts';
import type { Change } from '../git/trees.ts';
import { describeResult } from '../run/describe.ts';
import type { CommandResult, Failure } from '../run/results.ts';
import { clip, count, listSome } from '../system/text.ts';
import { identityOf } from './commands.ts';
import { newFailures } from './comparison.ts';
import { testEvidence } from './evidence.ts';
import { type Findings, merge, nameOf } from './findings.ts';
import { isTestFile, mayHoldTests } from './test-files.ts';
import { hasRun, isFailing, loadTests, type TestCase, titleOf, titlesOf } from './test-list.ts';

/** A result with its tests. */
export interface Observed extends CommandResult {
  list: TestCase[];
}

/** A command's result, and for a check the checkpoint's. */
export interface Pair {
  now: Observed;
  before?: Observed;
}

export const observe = (logs: string, result: CommandResult): Observed => ({
  ...result,
  list: loadTests(logs, result),
});

export function pairUp(logs: string, result: CommandResult, checks: CommandResult[]): Pair {
  const before = checks.find((check) => result.kind === 'check' && identityOf(check) === identityOf(result));
  return { now: observe(logs, result), before: before && observe(logs, before) };
}

/** Whether a check that did not pass then, and does not now, has got worse in a way that no test's name shows. */
function hasWorsened(before: Observed, now: Observed): boolean {
  if (now.outcome !== 'fail') return now.outcome !== before.outcome;
  if (before.exitCode === 0 && now.exitCode !== 0 && !now.tests?.failed) return true;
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
    return { text, evidence: testEvidence(failing) || now.excerpt, log };
  }
  if (!hasWorsened(before, now)) return undefined;
  return { text: `${nameOf(now)} ${describeResult(now)}, which is worse than before`, evidence: now.excerpt, log };
}

function flagOf({ now }: Pair): string | undefined {
  if (now.retried) {
    const names = now.retried.flaky.length > 0 ? `: ${clip(listSome(now.retried.flaky, 3), 400)}` : '';
    return `${nameOf(now)} is flaky: it failed, and held on a second try${names}`;
  }
  if (now.outcome === 'pass') return undefined;
  if (now.gap === 'no-tests') return `${nameOf(now)} has no test to run yet`;
  const failing = now.list.filter(isFailing);
  const detail = failing.length > 0 ? titlesOf(failing) : 'it names no failing test, so a new failure would not show';
  return `${nameOf(now)} was already failing, and still is: ${detail}`;
}

const REFUSED_SOCKET =
  /\b(listen|connect|spawnSync \S+) EPERM|socket: operation not permitted|PermissionError: \[Errno 1\]/;

/** Otherwise a suite that the sandbox keeps from working would pass for one that was merely red. */
function sandboxFlag({ now }: Pair): string | undefined {
  const mend = `only the user can allow that, with \`network = true\` in ${LAYOUT.settings}`;
  return REFUSED_SOCKET.test(now.excerpt)
    ? `${nameOf(now)} seems to need a socket, which the sandbox forbids; ${mend}`
    : undefined;
}

export function judgeResults(pairs: Pair[], changes: Change[]): Findings {
  return merge(
    ...pairs.map((pair) => {
      const failure = failureOf(pair, changes);
      const flags = [sandboxFlag(pair), failure ? undefined : flagOf(pair)];
      return { failures: failure && [failure], flags: flags.flatMap((flag) => flag ?? []) };
    }),
  );
}
