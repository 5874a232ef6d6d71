import { type Check, DEFAULT_TIMEOUT, type Policy } from '../config/policy.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Command, CommandResult, Criterion } from '../journal/results.ts';
import { identityOf, lacksService } from '../journal/results.ts';
import type { Project } from '../project/project.ts';
import type { WantedLines } from '../toolchains/formats/coverage.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { loadTests, saveTests } from '../workspace/results/lists.ts';
import { reusable } from '../workspace/results/reuse.ts';
import { isFailing, passingTitles, tally, titleOf } from '../workspace/results/tests.ts';
import { runWatchingPorts } from '../workspace/run/ports.ts';
import { Workspace } from '../workspace/workspace.ts';
import { unsharedFailures } from './judge/comparison.ts';
import { runsNoTests } from './test-commands.ts';

/** The checks that give a verdict; with `only`, just those of one time. */
export function checkCommands(project: Project, checks: Check[], only?: Check['on']): Command[] {
  const dir = repoPath(project.repo, project.root);
  return checks
    .filter(({ on }) => (only ? on === only : on !== 'edit'))
    .map(({ on: _, ...check }) => ({ ...check, kind: 'check', dir }));
}

const longestTimeout = ({ checks }: Policy): number =>
  Math.max(DEFAULT_TIMEOUT, ...checks.map(({ timeout }) => timeout));

/** A command that builds or generates files in the project's folder. */
export function buildCommand({ repo, root }: Project, policy: Policy, run: string): Command {
  return { kind: 'check', name: 'build', run, dir: repoPath(repo, root), timeout: longestTimeout(policy) };
}

/** A command of an executor's. `dir` is from the repository's root. */
export function commandIn(dir: string, policy: Policy, run: string): Command {
  return { kind: 'accept', name: run, run, dir, timeout: longestTimeout(policy) };
}

/** The auditor, with the policy's `build` for its copies. */
export const building = (auditor: Auditor, policy: Policy): Auditor => ({
  ...auditor,
  build: policy.build === undefined ? undefined : buildCommand(auditor.project, policy, policy.build),
});

/** A contract's command gets as long as the slowest check, or exactly as long as the check that it repeats. */
export function criterionCommands(criteria: Criterion[], policy: Policy): Command[] {
  const longest = longestTimeout(policy);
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
  /** A copy to run them in, in place of the working tree, and the name under which its results are kept. */
  copy?: { key: string; run(command: Command, options?: { coverage?: WantedLines }): Promise<CommandResult> };
  /** The lines whose coverage a command is to measure, if any. */
  coverageFor?: (command: Command) => WantedLines | undefined;
  /** Once a criterion has failed, the checks are not waited for. */
  failFast?: boolean;
  /** In the working tree: whether to find out which of the host's ports they try. */
  watchesPorts?: boolean;
  /** Runs a part of a command's tests, if that is enough. */
  inPart?(command: Command): Promise<CommandResult | undefined>;
  /** The checkpoint's results. */
  before?: CommandResult[];
}

/** A time-out would only double the wait, a linter says the same again, and 126 and 127 mean that nothing started. */
const mayBeFlaky = ({ outcome, exitCode, gap, tests, errors }: CommandResult) =>
  outcome === 'fail' &&
  !errors &&
  gap !== 'no-tests' &&
  exitCode !== 126 &&
  exitCode !== 127 &&
  (exitCode !== 0 || !!tests?.failed);

/** The second of two runs, in which a test is failing only if it did not pass in the first. */
function failingTwice({ logs }: Auditor, first: CommandResult, second: CommandResult): CommandResult {
  const [before, now] = [loadTests(logs, first), loadTests(logs, second)];
  const [passedFirst, passedNow] = [passingTitles(before), passingTitles(now)];
  const onlyNow = now.filter((test) => test.status === 'failed' && passedFirst.has(titleOf(test)));
  const onlyFirst = unsharedFailures(before, now).filter(
    (test) => second.outcome === 'pass' || passedNow.has(titleOf(test)),
  );
  const retried = { log: first.log, flaky: tally([...onlyFirst, ...onlyNow]).failing };
  if (onlyNow.length === 0 || first.gap || second.gap) return { ...second, retried };
  const list = now.map((test) => (onlyNow.includes(test) ? { ...test, status: 'passed' as const } : test));
  saveTests(logs, second.log, list);
  const settled = { ...second, tests: tally(list), retried };
  return list.some(isFailing) ? settled : { ...settled, outcome: 'pass', excerpt: '' };
}

async function runWithRetry(
  auditor: Auditor,
  twins: Command[],
  { isFailure, copy, coverageFor, watchesPorts }: Running,
): Promise<CommandResult> {
  const [command] = twins as [Command];
  const fails = (result: CommandResult) => twins.some((twin) => isFailure?.({ ...result, ...twin }));
  const space = copy ?? Workspace.workingTree(auditor);
  const first = await (watchesPorts && !runsNoTests(command.run)
    ? runWatchingPorts(auditor, command)
    : space.run(command, { coverage: coverageFor?.(command) }));
  if (first.closedPorts || !mayBeFlaky(first) || !fails(first)) return first;
  // With no coverage, so that a test which only that upsets does not fail the audit.
  const second = failingTwice(auditor, first, await space.run(command));
  return fails(second) && second.retried?.flaky.length === 0 ? { ...second, retried: undefined } : second;
}

/** Only a rehearsal watches the ports. A check that is no better than it was then still lacks its service. */
function withClosedPorts(result: CommandResult, before: CommandResult[] = []): CommandResult {
  const earlier = before.find((other) => identityOf(other) === identityOf(result) && lacksService(other));
  const unproven = ({ tests, outcome }: CommandResult) =>
    tests ? tests.failed + tests.skipped : Number(outcome !== 'pass');
  return earlier && unproven(result) >= unproven(earlier) ? { ...result, closedPorts: earlier.closedPorts } : result;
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
      (running.tree ? reusable(auditor, running.tree, command, running.copy?.key) : undefined) ??
      (await running.inPart?.(command)) ??
      (await runWithRetry(auditor, twins, running));
    seen.set(identityOf(command), result);
    results.push(withClosedPorts({ ...result, ...command }, running.before));
  }
  return results;
}
