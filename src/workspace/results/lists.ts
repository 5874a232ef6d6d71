// A result's tests and errors, which lie in files beside its log. The errors that a red linter or type checker lists are
// to such a check what failing tests are to a suite.

import { join } from 'node:path';
import type { CommandResult } from '../../journal/results.ts';
import { writeAtomic } from '../../system/files.ts';
import { maskFields } from '../../system/secrets.ts';
import { invocationsIn } from '../../system/shell-text/invocations.ts';
import { readStored } from '../../system/stored-json.ts';
import { type Diagnostics, readDiagnostics } from '../../toolchains/diagnostics/read.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';

/** The fields of a test in which secrets are masked. */
export const TEST_TEXT = ['name', 'message'];

const testsPath = (logs: string, log: string) => join(logs, log.replace(/\.log$/, '.tests.json'));

export function saveTests(logs: string, log: string, tests: TestCase[]): void {
  writeAtomic(testsPath(logs, log), JSON.stringify(tests));
}

/** A result's tests. If their file has been cleared away, the failures that the result itself names. */
export function loadTests(logs: string, { log, tests }: CommandResult): TestCase[] {
  if (!tests) return [];
  const list = readStored<TestCase[]>(testsPath(logs, log));
  // Masked again, so that it compares with a later list if a value has become a secret since.
  return maskFields(list ?? tests.failing.map((name) => ({ file: '', name, status: 'failed' })), TEST_TEXT);
}

const errorsPath = (logs: string, log: string) => join(logs, log.replace(/\.log$/, '.errors.json'));

export function saveErrors(logs: string, log: string, errors: Diagnostics): void {
  writeAtomic(errorsPath(logs, log), JSON.stringify(errors));
}

/** The result with a count of its errors, whose list is saved beside its log. It ran in the tree at `root`. */
export function withErrors(logs: string, result: CommandResult, output: string, root: string): CommandResult {
  if (result.outcome !== 'fail' || result.exitCode === 0 || result.tests?.failed) return result;
  // A check has no folder of its own, so one for a part of the repository starts with `cd`.
  const [only, another] = new Set(invocationsIn(result.run, { dir: result.dir }).map(({ dir }) => dir));
  const errors = readDiagnostics(output, root, only !== undefined && another === undefined ? only : result.dir);
  if (!errors) return result;
  // A test runner names the place of a fault in its config just as an unknown linter would.
  if (result.gap === 'no-start' && errors.found.every(({ tool }) => tool === 'other')) return result;
  saveErrors(logs, result.log, maskFields(errors, ['message']));
  return { ...result, errors: errors.found.length + errors.unlisted };
}

export function loadErrors(logs: string, { log, errors }: CommandResult): Diagnostics | undefined {
  return errors ? maskFields(readStored<Diagnostics>(errorsPath(logs, log)), ['message']) : undefined;
}

/** A result with its lists. */
export interface Observed extends CommandResult {
  list: TestCase[];
  diagnostics?: Diagnostics;
}

export const observe = (logs: string, result: CommandResult): Observed => ({
  ...result,
  list: loadTests(logs, result),
  diagnostics: loadErrors(logs, result),
});
