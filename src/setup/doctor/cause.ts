// Whose fault it is that a check fails: the kit's, the sandbox's or the project's. It is run again with less around it.
import { existsSync } from 'node:fs';
import { lastHookFile } from '../../project/hook-log.ts';
import type { Project } from '../../project/project.ts';
import { storesOfAllWorktrees } from '../../project/store.ts';
import { plain } from '../../system/text.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { isFailing } from '../../workspace/results/tests.ts';
import type { Exit } from '../../workspace/run/execute.ts';
import type { Tried } from './try-command.ts';

const MAX_COMPARED = 200;

export type Cause =
  /** `tests` fail only under the kit or in the sandbox. If there are none, the command as a whole does. */
  | { by: 'kit' | 'sandbox'; tests: TestCase[] }
  | { by: 'project' }
  /** It went better the second time, under the same conditions. */
  | { by: 'chance' }
  /** It was not tried outside the sandbox. `agentWorked`: nor may it be. */
  | { by: 'sandbox-or-project'; agentWorked: boolean };

/** The ways to run the check again. */
export interface Reruns {
  same(): Promise<Exit>;
  unprobed(): Promise<Exit>;
  /** Asks the user. */
  mayLeaveSandbox(): Promise<boolean>;
  unconfined(): Promise<Exit>;
}

/**
 * Whether an agent has been at work here since the kit was installed. It can have changed any file that a check runs,
 * also one that git ignores.
 */
export const hasAgentWorked = ({ repo }: Project): boolean =>
  existsSync(lastHookFile(repo.privateDir)) ||
  storesOfAllWorktrees(repo.commonDir).some((store) => store.folders().length > 0);

/** Gives the lines of `output` that name a test, less the numbers and times that differ from run to run. */
function linesIn(output: string): (test: TestCase) => string[] {
  const all = plain(output).split('\n');
  return ({ file, name }) => {
    const title = name.split(' > ').at(-1) || file;
    const naming = all.filter((line) => line.includes(title));
    return naming.map((line) => line.replace(/[([]?\d[\d.]*( ?m?s\b)?[)\]]?|\s/g, ''));
  };
}

/**
 * The tests that failed in `tried` and not in `other`, or undefined if that run went no better. With no probes it has no
 * list of tests, but a runner says the same of a test that fails again.
 */
function noLongerFailing({ result, tests, output }: Tried, other: Exit): TestCase[] | undefined {
  const failing = tests.filter(isFailing);
  if (other.exitCode === null) return undefined;
  if (other.exitCode === 0 || result.exitCode === null) return failing;
  const [here, there] = [linesIn(output), linesIn(other.output)];
  const named = failing.slice(0, MAX_COMPARED).filter((test) => here(test).length > 0);
  const gone = named.filter((test) => {
    const said = new Set(there(test));
    // The probes make a runner go on after a failure. Without them it may never have come to this test.
    const hasRun = said.size > 0 || (test.file.includes('.') && other.output.includes(test.file));
    return hasRun && !here(test).every((line) => said.has(line));
  });
  // If it fails none of them again, it fails for a reason of its own.
  return gone.length > 0 && gone.length < named.length ? gone : undefined;
}

export async function causeOf(tried: Tried, agentWorked: () => boolean, reruns: Reruns): Promise<Cause> {
  const ifSteady = async (cause: Cause): Promise<Cause> =>
    noLongerFailing(tried, await reruns.same()) ? { by: 'chance' } : cause;
  const byKit = noLongerFailing(tried, await reruns.unprobed());
  if (byKit) return ifSteady({ by: 'kit', tests: byKit });
  // An agent may begin while the user is being asked.
  const outside =
    !agentWorked() && (await reruns.mayLeaveSandbox()) && !agentWorked() ? await reruns.unconfined() : undefined;
  const isCutShort = outside?.exitCode === null && tried.result.exitCode !== null;
  if (!outside || isCutShort) return { by: 'sandbox-or-project', agentWorked: agentWorked() };
  const bySandbox = noLongerFailing(tried, outside);
  return bySandbox ? ifSteady({ by: 'sandbox', tests: bySandbox }) : { by: 'project' };
}
