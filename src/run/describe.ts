import type { Change } from '../git/trees.ts';
import type { CommandResult } from './results.ts';

/** How a command ended, in a few words. */
export function describeResult({ outcome, exitCode, timeout }: CommandResult): string {
  if (outcome === 'timeout') return `timed out after ${timeout} s`;
  if (outcome === 'unconfined') return 'not run: the sandbox did not start';
  return outcome === 'pass' ? 'passed' : `failed with exit code ${exitCode}`;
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
