import type { Change } from '../git/trees.ts';
import { count } from '../system/text.ts';
import type { CommandResult, TestTally } from './results.ts';

const GAPS = {
  'no-tests': 'ran no test',
  'no-report': 'left no test report',
  'cut-off': 'stopped before its test report was complete',
};

function describeTally({ passed, failed, skipped }: TestTally): string {
  if (failed + skipped === 0) return count(passed, 'test');
  return [failed && `${failed} failed`, `${passed} passed`, skipped && `${skipped} skipped`].filter(Boolean).join(', ');
}

/** How a command ended, in a few words. */
export function describeResult({ outcome, exitCode, timeout, tests, gap, retried, reused }: CommandResult): string {
  if (outcome === 'timeout') return `timed out after ${timeout} s`;
  if (outcome === 'unconfined') return 'not run: the sandbox did not start';
  const notes = [
    tests && tests.passed + tests.failed + tests.skipped > 0 && describeTally(tests),
    !tests && outcome === 'pass' && 'exit code only',
    retried && 'second try',
    reused && 'run earlier on this tree',
  ].filter(Boolean);
  const detail = notes.length > 0 ? ` (${notes.join('; ')})` : '';
  if (outcome === 'pass') return `passed${detail}`;
  if (exitCode !== 0)
    return `failed with exit code ${exitCode}${gap === 'no-tests' ? ` and ${GAPS[gap]}` : ''}${detail}`;
  return `exited with 0 but ${gap ? GAPS[gap] : 'has failing tests'}${detail}`;
}

/** "check lint", "accept r2.1"; an unnamed check is just "check". */
export function labelOf({ kind, name, run }: Pick<CommandResult, 'kind' | 'name' | 'run'>): string {
  return name === run ? kind : `${kind} ${name}`;
}

export function describeChanges(changes: Change[], total: number, show: (path: string) => string, limit = 20): string {
  const shown = changes
    .slice(0, limit)
    .map(({ path, status }) => `${show(path)}${status === 'modified' ? '' : ` (${status})`}`);
  if (total > shown.length) shown.push(`and ${total - shown.length} more`);
  return shown.join(', ') || 'none';
}
