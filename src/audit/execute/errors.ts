// The errors that a red linter or type checker lists. They are to such a check what failing tests are to a suite.
import { join, posix } from 'node:path';
import type { CommandResult } from '../../journal/results.ts';
import { writeAtomic } from '../../system/files.ts';
import { maskFields } from '../../system/secrets.ts';
import { type Diagnostics, readDiagnostics } from '../../toolchains/diagnostics/read.ts';
import { readRecord } from './records.ts';

const listPath = (logs: string, log: string) => join(logs, log.replace(/\.log$/, '.errors.json'));

/** The result with a count of its errors, whose list is saved beside its log. It ran in the tree at `root`. */
export function withErrors(logs: string, result: CommandResult, output: string, root: string): CommandResult {
  if (result.outcome !== 'fail' || result.exitCode === 0 || result.tests?.failed) return result;
  // A check has no folder of its own, so one for a part of the repository starts with `cd`.
  const part = /^cd +(?:'([^']+)'|([\w.][\w./+-]*)) *&&(?!.*\bcd )/s.exec(result.run);
  const errors = readDiagnostics(output, root, posix.join(result.dir, part?.[1] ?? part?.[2] ?? ''));
  if (!errors) return result;
  // A test runner names the place of a fault in its config just as an unknown linter would.
  if (result.gap === 'no-start' && errors.found.every(({ tool }) => tool === 'other')) return result;
  writeAtomic(listPath(logs, result.log), JSON.stringify(maskFields(errors, ['message'])));
  return { ...result, errors: errors.found.length + errors.unlisted };
}

export function loadErrors(logs: string, { log, errors }: CommandResult): Diagnostics | undefined {
  return errors ? maskFields(readRecord<Diagnostics>(listPath(logs, log)), ['message']) : undefined;
}

/** A red result, less the errors that a later and complete listing no longer has. */
export function lessMendedErrors(logs: string, red: CommandResult, later: CommandResult): CommandResult {
  const [before, now] = [loadErrors(logs, red), loadErrors(logs, later)];
  if (!before || !now || now.partial || now.unlisted > 0) return red;
  const tools = new Set(now.found.map(({ tool }) => tool));
  const left = new Set(now.found.map(({ file, message }) => `${file}\0${message}`));
  const found = before.found.filter(({ tool, file, message }) => !tools.has(tool) || left.has(`${file}\0${message}`));
  const log = later.log.replace(/\.log$/, '-mended.log');
  writeAtomic(listPath(logs, log), JSON.stringify({ ...before, found }));
  return { ...red, log, errors: Math.max(1, found.length + before.unlisted) };
}
