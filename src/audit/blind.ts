// Checks that verify nothing: red from the start, with no test run or error named, so that no new fault would show.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathsIn } from '../git/contents.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { type Command, type CommandResult, identityOf, isBlind } from '../journal/results.ts';
import { describeResult } from '../report/describe.ts';
import { ifPresent } from '../system/files.ts';
import { anyOf, clip, count, oneLine, plain } from '../system/text.ts';
import { TOOLCHAINS } from '../toolchains/list.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { missingProgram } from '../workspace/results/excerpts.ts';
import { loadTests } from '../workspace/results/lists.ts';
import { isFailing, titleOf } from '../workspace/results/tests.ts';
import { nameOf } from './findings/judgement.ts';
import { sandboxDenial } from './judge/denied.ts';
import { isTestFile } from './judge/test-files.ts';
import { commandsThatMayTest } from './test-commands.ts';

export interface BlindCheck {
  id: string;
  /** The cause and the mend. */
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

interface Cause {
  cause: string;
  mend: string;
  /** Whether it lies in the repository, where a round can mend it. */
  inTree?: true;
}

function causeOf({ logs }: Auditor, check: CommandResult): Cause | undefined {
  const correct = `correct the check in ${LAYOUT.instructions}`;
  if (check.outcome === 'timeout') {
    return {
      cause: `It timed out after ${check.timeout} s, before any work.`,
      mend: `Raise its \`timeout\` in ${LAYOUT.instructions}; with \`on: final\` a slow check runs only at the end.`,
    };
  }
  if (check.outcome === 'pass' || (check.tests?.passed && !isBlind(check))) return undefined;
  const output = ifPresent(() => readFileSync(join(logs, check.log), 'utf8')) ?? '';
  if (check.errors && !check.tests) {
    const cause = `It stops at ${count(check.errors, 'error')}, before any test runs.`;
    return isBlind(check) || meantToTest(check.run, plain(output))
      ? { cause, mend: 'Fix them, or make the tests a check of their own.', inTree: true }
      : undefined;
  }
  const denial = sandboxDenial(output);
  if (denial || !isBlind(check)) return denial;
  const missing = check.tests ? undefined : missingProgram(output);
  const said = clip(oneLine(missing ?? check.excerpt), 200);
  if (missing || check.exitCode === 126 || check.exitCode === 127) {
    return { cause: `A program was not found (${said}).`, mend: `Install it, or ${correct}.` };
  }
  return {
    cause: `Before any work it ${describeResult(check)}, so a new failure would not show${said && ` (${said})`}.`,
    mend: `Make it pass, or ${correct}.`,
    inTree: true,
  };
}

/** What the contract asks for: its `accept` as it fares before the work, and the `done` commands in force. */
export interface Task {
  accepts: CommandResult[];
  done: Command[];
}

/**
 * The blind checks that the task does not set out to mend. Most contracts put the suite in `done`, so that alone counts
 * only where the cause is one that a round can mend.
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
    if (!found || task.accepts.some(requires)) continue;
    const sharesFailure = task.accepts.flatMap(failing).some((title) => failing(check).includes(title));
    if (found.inTree && (task.done.some(requires) || sharesFailure)) continue;
    // A new project has a runner before it has a test.
    const lacksTests = check.gap === 'no-tests' || check.errors !== undefined;
    if (lacksTests && !(await pathsIn(auditor.project.repo, tree)).some(isTestFile)) continue;
    const extent = check.tests?.passed && check.gap === 'no-start' ? ' in a part of the project' : '';
    const text = `${nameOf(check)} verifies nothing${extent}. ${found.cause} ${found.mend}`;
    blind.push({ id: identityOf(check), text });
  }
  return blind;
}
