// Checks that verify nothing: red from the start, with no test run or error named, so that no new fault would show.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathsIn } from '../git/contents.ts';
import { type Command, type CommandResult, identityOf, isBlind, lacksService } from '../journal/results.ts';
import { ifPresent } from '../system/files.ts';
import { anyOf, plain } from '../system/text.ts';
import { TOOLCHAINS } from '../toolchains/list.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { missingProgram } from '../workspace/results/excerpts.ts';
import { loadTests } from '../workspace/results/lists.ts';
import { isFailing, titleOf } from '../workspace/results/tests.ts';
import { type BlindCause, describeBlind } from './findings/blind-checks.ts';
import { portsDenial, sandboxDenial } from './judge/denied.ts';
import { isTestFile } from './judge/test-files.ts';
import { commandsThatMayTest } from './test-commands.ts';

export interface BlindCheck {
  id: string;
  /** The cause and the fix. */
  text: string;
}

const TESTING = anyOf(
  /\b(bun|just)( run)? test\b/,
  ...TOOLCHAINS.flatMap(({ settings }) => settings?.testCommand ?? []),
);

/** No probe sees a runner that is never reached. The command tells of it, or a script that was echoed. */
function meantToTest(run: string, output: string): boolean {
  const echoed = output.match(/(?<=^[>$] ).*/gm) ?? [];
  return [run, ...echoed].flatMap(commandsThatMayTest).some((command) => TESTING.test(command));
}

function causeOf({ logs }: Auditor, check: CommandResult): BlindCause | undefined {
  if (check.closedPorts && lacksService(check)) return { why: 'sandbox', denial: portsDenial(check.closedPorts) };
  if (check.outcome === 'timeout') return { why: 'timeout' };
  if (check.outcome === 'pass' || (check.tests?.passed && !isBlind(check))) return undefined;
  const output = ifPresent(() => readFileSync(join(logs, check.log), 'utf8')) ?? '';
  if (check.errors && !check.tests) {
    return isBlind(check) || meantToTest(check.run, plain(output))
      ? { why: 'errors', errors: check.errors }
      : undefined;
  }
  const denial = sandboxDenial(output);
  if (denial) return { why: 'sandbox', denial };
  if (!isBlind(check)) return undefined;
  const missing = check.tests ? undefined : missingProgram(output);
  const isNotFound = missing || check.exitCode === 126 || check.exitCode === 127;
  return { why: isNotFound ? 'not-found' : 'fails', said: missing ?? check.excerpt };
}

/** What the contract asks for: its `accept` as it fares before the work, and the `done` commands in force. */
export interface Task {
  accepts: CommandResult[];
  done: Command[];
}

/**
 * The blind checks that the task does not set out to fix. Most contracts put the suite in `done`, so that alone counts
 * only where the cause is one that a round can fix.
 */
export async function blindChecks(
  auditor: Auditor,
  tree: string,
  checks: CommandResult[],
  task: Task,
): Promise<BlindCheck[]> {
  const failing = (result: CommandResult) => loadTests(auditor.logs, result).filter(isFailing).map(titleOf);
  const blind: BlindCheck[] = [];
  for (const check of checks) {
    const found = causeOf(auditor, check);
    const requires = ({ run }: Command) =>
      run.split('&&').some((part) => part.trim() === check.run) || run === check.run;
    if (!found || (task.accepts.some(requires) && !lacksService(check))) continue;
    const sharesFailure = task.accepts.flatMap(failing).some((title) => failing(check).includes(title));
    const liesInTree = found.why === 'errors' || found.why === 'fails';
    if (liesInTree && (task.done.some(requires) || sharesFailure)) continue;
    // A new project has a runner before it has a test.
    const lacksTests = check.gap === 'no-tests' || check.errors !== undefined;
    if (lacksTests && !(await pathsIn(auditor.project.repo, tree)).some(isTestFile)) continue;
    blind.push({ id: identityOf(check), text: describeBlind(check, found) });
  }
  return blind;
}
