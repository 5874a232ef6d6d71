import { type Check, DEFAULT_TIMEOUT, type Policy } from '../config/policy.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Command, CommandResult, Criterion } from '../journal/results.ts';
import { identityOf } from '../journal/results.ts';
import type { Project } from '../project/project.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { loadTests } from '../workspace/results/lists.ts';
import { reusable } from '../workspace/results/reuse.ts';
import { tally } from '../workspace/results/tests.ts';
import { Workspace } from '../workspace/workspace.ts';
import { unsharedFailures } from './judge/comparison.ts';

/** The checks that give a verdict; with `only`, just those of one time. */
export function checkCommands(project: Project, checks: Check[], only?: Check['on']): Command[] {
  const dir = repoPath(project.repo, project.root);
  return checks
    .filter(({ on }) => (only ? on === only : on !== 'edit'))
    .map(({ on: _, ...check }) => ({ ...check, kind: 'check', dir }));
}

/** A contract's command gets as long as the slowest check, or exactly as long as the check that it repeats. */
export function criterionCommands(criteria: Criterion[], policy: Policy): Command[] {
  const longest = Math.max(DEFAULT_TIMEOUT, ...policy.checks.map(({ timeout }) => timeout));
  return criteria
    .filter(({ type }) => type === 'run')
    .map(({ kind, id, text, dir }) => {
      const twin = policy.checks.find(({ run }) => run === text);
      return { kind, name: id, run: text, dir, timeout: twin?.timeout ?? longest, report: twin?.report };
    });
}

export interface Running {
  /** The tree that they run on, if results from earlier in the turn may stand in. */
  tree?: string;
  /** Whether a result would fail the audit, and so earns a second try. */
  isFailure?: (result: CommandResult) => boolean;
  /** Once a criterion has failed, the checks are not waited for. */
  failFast?: boolean;
}

/** A time-out would only double the wait, a linter says the same again, and 126 and 127 mean that nothing started. */
const mayBeFlaky = ({ outcome, exitCode, gap, tests, errors }: CommandResult) =>
  outcome === 'fail' &&
  !errors &&
  gap !== 'no-tests' &&
  exitCode !== 126 &&
  exitCode !== 127 &&
  (exitCode !== 0 || !!tests?.failed);

async function runWithRetry(auditor: Auditor, twins: Command[], { isFailure }: Running): Promise<CommandResult> {
  const [command] = twins as [Command];
  const fails = (result: CommandResult) => twins.some((twin) => isFailure?.({ ...result, ...twin }));
  const space = Workspace.workingTree(auditor);
  const first = await space.run(command);
  if (!mayBeFlaky(first) || !fails(first)) return first;
  const second = await space.run(command);
  if (fails(second)) return second;
  const flaky = unsharedFailures(loadTests(auditor.logs, first), loadTests(auditor.logs, second));
  return { ...second, retried: { log: first.log, flaky: tally(flaky).failing } };
}

/** Runs commands one after another, and each distinct command once. */
export async function runAll(auditor: Auditor, commands: Command[], running: Running = {}): Promise<CommandResult[]> {
  const seen = new Map<string, CommandResult>();
  const results: CommandResult[] = [];
  for (const command of commands) {
    const hasFailed = results.some(({ kind, outcome }) => kind !== 'check' && outcome !== 'pass');
    if (running.failFast && hasFailed && command.kind === 'check' && !seen.has(identityOf(command))) continue;
    const twins = commands.filter((other) => identityOf(other) === identityOf(command));
    const result =
      seen.get(identityOf(command)) ??
      (running.tree ? reusable(auditor, running.tree, command) : undefined) ??
      (await runWithRetry(auditor, twins, running));
    seen.set(identityOf(command), result);
    results.push({ ...result, ...command });
  }
  return results;
}
