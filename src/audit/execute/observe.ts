// Gives a result its tests and its errors, which lie in files beside its log.
import { type CommandResult, identityOf } from '../../journal/results.ts';
import type { Observed, Pair } from '../judge/regression.ts';
import { loadTests } from '../test-list.ts';
import { loadErrors } from './errors.ts';

export const observe = (logs: string, result: CommandResult): Observed => ({
  ...result,
  list: loadTests(logs, result),
  diagnostics: loadErrors(logs, result),
});

export function pairUp(logs: string, result: CommandResult, checks: CommandResult[]): Pair {
  const before = checks.find((check) => result.kind === 'check' && identityOf(check) === identityOf(result));
  return { now: observe(logs, result), before: before && observe(logs, before) };
}
