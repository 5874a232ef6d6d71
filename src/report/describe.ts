import type { NamedChange } from '../git/trees.ts';
import {
  type Audit,
  type CommandResult,
  identityOf,
  isBlind,
  lacksService,
  type TestTally,
} from '../journal/results.ts';
import type { Run } from '../journal/state.ts';
import { clip, count, listSome, oneLine } from '../system/text.ts';

const GAPS = {
  'no-tests': 'ran no test',
  'no-report': 'left no test report',
  'cut-off': 'stopped before its test report was complete',
  'no-start': 'had a test runner stop before its first test',
};

function describeTally({ passed, failed, skipped }: TestTally): string {
  if (failed + skipped === 0) return count(passed, 'test');
  return [failed && `${failed} failed`, `${passed} passed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
}

/** How a command ended, in a few words. */
export function describeResult(result: CommandResult): string {
  const { outcome, exitCode, timeout, tests, errors, gap, retried, reused, leftOut } = result;
  if (outcome === 'timeout') return `timed out after ${timeout} s`;
  if (outcome === 'unconfined') return 'not run: the sandbox did not start';
  const notes = [
    tests && tests.passed + tests.failed + tests.skipped > 0 && describeTally(tests),
    errors && count(errors, 'error'),
    !tests && outcome === 'pass' && 'exit code only',
    leftOut && `${leftOut.tests} that the change cannot reach not run`,
    retried && 'second try',
    reused && 'run earlier on this tree',
  ].filter(Boolean);
  const detail = notes.length > 0 ? ` (${notes.join('; ')})` : '';
  if (neverExitedWell(result)) return `failed twice, but never in the same test${detail}`;
  if (outcome === 'pass') return `passed${detail}`;
  if (exitCode !== 0)
    return `failed with exit code ${exitCode}${gap === 'no-tests' || gap === 'no-start' ? ` and ${GAPS[gap]}` : ''}${detail}`;
  return `exited with 0 but ${gap ? GAPS[gap] : 'has failing tests'}${detail}`;
}

/** "port 5432", "ports 5432, 6379" */
export const describePorts = (ports: number[]): string =>
  `port${ports.length > 1 ? 's' : ''} ${listSome(ports.map(String))}`;

/** "check lint", "accept r2.1"; an unnamed check is just "check". */
export function labelOf({ kind, name, run }: Pick<CommandResult, 'kind' | 'name' | 'run'>): string {
  return name === run ? kind : `${kind} ${name}`;
}

export const ALL_GREEN = 'checks passed';

type Shown = Pick<Audit, 'results' | 'deferred' | 'unclean'>;

/** It counts as passed, since each test did in one of two tries, but neither try ran to a good end. */
const neverExitedWell = ({ outcome, exitCode }: CommandResult): boolean => outcome === 'pass' && exitCode !== 0;

export const isAllGreen = ({ results, deferred, unclean }: Shown): boolean =>
  results.length > 0 &&
  !deferred &&
  !unclean &&
  results.every(
    (result) => result.outcome === 'pass' && !neverExitedWell(result) && !lacksService(result) && !result.leftOut,
  );

const were = (amount: number, noun: string) => `${count(amount, noun)} ${amount === 1 ? 'was' : 'were'}`;

/**
 * What an audit with no failure has shown. "Checks passed" is kept for when every check ran and passed. `reviewed`
 * says that the review is over.
 */
export function describeOutcome(audit: Shown, reviewed = false): string {
  const shown = describeResults(audit, reviewed);
  return audit.unclean
    ? `${shown === ALL_GREEN ? 'no failures' : shown} in this folder; a clean checkout is not shown to pass`
    : shown;
}

function describeResults({ results, deferred }: Shown, reviewed: boolean): string {
  const unreached = results.reduce((sum, { kind, leftOut }) => sum + ((kind === 'check' && leftOut?.tests) || 0), 0);
  const waiting = [
    deferred && count(deferred, 'check'),
    unreached && `${count(unreached, 'test')} that the change cannot reach`,
  ].flatMap((what) => (what ? `${what} left for the final audit` : []));
  if (results.length === 0) {
    return [`no command was run, so only a reviewer ${reviewed ? 'looked' : 'will look'}`, ...waiting].join('; ');
  }
  const cutOff = [...new Map(results.filter(lacksService).map((result) => [identityOf(result), result])).values()];
  const red = results.filter((result) => result.outcome !== 'pass' && !lacksService(result));
  if (isAllGreen({ results, deferred })) return ALL_GREEN;
  const blind = red.filter(isBlind);
  const telling = red.filter((result) => !isBlind(result));
  const failed = telling.reduce((sum, { tests }) => sum + (tests?.failed ?? 0), 0);
  const errors = telling.reduce((sum, result) => sum + (result.errors ?? 0), 0);
  const isFlaky = results.some(neverExitedWell);
  const name = (result: CommandResult) => `check ${clip(oneLine(result.name), 60)}`;
  return [
    telling.length > 0 ? 'no new failures' : blind.length === 0 && (isFlaky ? 'no test failed twice' : 'no failures'),
    failed > 0 && `${were(failed, 'test')} already failing`,
    errors > 0 && `${were(errors, 'error')} already there`,
    ...telling.map((result) => !result.tests?.failed && !result.errors && `${name(result)} was already failing`),
    ...blind.map(
      (result) => `${name(result)} verified nothing (it ${describeResult({ ...result, reused: undefined })})`,
    ),
    ...cutOff.map(
      (result) => `${name(result)} verified nothing without ${describePorts(result.closedPorts?.tried ?? [])}`,
    ),
    ...waiting,
  ]
    .filter(Boolean)
    .join('; ');
}

/** "checks passed after 3 rounds", for a run whose final audit has passed. */
export function describeCompletion({ finalAudit, round }: Run): string {
  const outcome = describeOutcome(finalAudit ?? { results: [] }, true);
  return `${outcome}${finalAudit && isAllGreen(finalAudit) ? '' : ','} after ${count(round?.n ?? 0, 'round')}`;
}

export function describeChanges(
  changes: NamedChange[],
  total: number,
  show: (path: string) => string,
  limit = 20,
): string {
  const shown = changes.slice(0, limit).map(({ path, status, from }) => {
    if (from !== undefined) return `${show(path)} (renamed from ${show(from)})`;
    return `${show(path)}${status === 'modified' ? '' : ` (${status})`}`;
  });
  if (total > shown.length) shown.push(`and ${total - shown.length} more`);
  return shown.join(', ') || 'none';
}
