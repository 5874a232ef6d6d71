// Runs the policy's checks as an audit would, before any work depends on them.

import { rmSync } from 'node:fs';
import { onceBuilt } from '../../audit/checkout/built.ts';
import { building, checkCommands } from '../../audit/commands.ts';
import { checksReach } from '../../config/lh-toml.ts';
import { readPolicy } from '../../config/policy.ts';
import { snapshot } from '../../git/snapshot.ts';
import type { HostName } from '../../hosts/layout.ts';
import { loadHost } from '../../hosts/load.ts';
import { UNCONFINED } from '../../hosts/sandbox.ts';
import { commandOf } from '../../journal/results.ts';
import type { Project } from '../../project/project.ts';
import { whyNoNamespaces } from '../../system/namespaces.ts';
import { capitalised, clip, oneLine } from '../../system/text.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import { allUsers } from '../../workspace/ignored/inventory.ts';
import { listOutside } from '../../workspace/ignored/listing.ts';
import { runCommand, runUnprobed } from '../../workspace/run/command.ts';
import { runUnconfined } from '../../workspace/run/execute.ts';
import { runWatchingPorts } from '../../workspace/run/ports.ts';
import { findBuild } from '../find-build.ts';
import { type Finding, fail, type OnProgress, ok, warn } from '../finding.ts';
import type { HostSetup } from '../host-setup.ts';
import { hostNamed } from '../hosts.ts';
import { type Cause, causeOf, hasAgentWorked } from './cause.ts';
import { checkFinding, isUnexplained } from './check-finding.ts';
import { endingBy, shortCommand, type Tried, trialSite, triedOf, tryCommand } from './try-command.ts';

export const SANDBOX_FINDING = 'sandbox';

export interface TrialOptions {
  /** When the trial has to be over, as `awake.now()` gives it. */
  deadline?: number;
  /** Whether the user lets this failing check run outside the sandbox, to compare. */
  mayLeaveSandbox?(tried: Tried): boolean | Promise<boolean>;
  /** May put another trial in the place of a check's own. `again` tries a command in the same way. */
  improve?(tried: Tried, again: (run: string) => Promise<Tried>): Promise<Tried>;
  /** Takes a build that the checks turn out to need, and says whether the policy now has it. */
  takeBuild?(run: string): Promise<boolean>;
}

async function sandboxFinding(auditor: Auditor, { sandbox }: HostSetup, fullAccess?: string): Promise<Finding> {
  const probe = await runCommand(auditor, { kind: 'check', name: 'sandbox', run: 'exit 0', dir: '', timeout: 60 });
  const name = capitalised(sandbox.name);
  if (probe.outcome === 'pass') return ok(SANDBOX_FINDING, `${name} starts.`);
  const fix = whyNoNamespaces() ?? sandbox.fix();
  if (fullAccess) return warn(SANDBOX_FINDING, `${name} does not start. With ${fullAccess}, all runs unconfined.`, fix);
  return fail(
    SANDBOX_FINDING,
    `${name} does not start, so no check can run: ${clip(oneLine(probe.excerpt), 400)}`,
    fix,
  );
}

function findCause(auditor: Auditor, tried: Tried, progress: OnProgress, options: TrialOptions): Promise<Cause> {
  const command = commandOf(tried.result);
  const starting = (how: string) => progress.starting(`Running ${shortCommand(tried)} ${how}`);
  const again = async (how: string, run: typeof runCommand) => {
    starting(how);
    const { result, output } = await tryCommand(auditor, command, options.deadline, run);
    return { exitCode: result.exitCode, output };
  };
  return causeOf(tried, () => hasAgentWorked(auditor.project), {
    same: () => again('once more', runCommand),
    unprobed: () => again("without the kit's test reporter", runUnprobed),
    mayLeaveSandbox: async () => (await options.mayLeaveSandbox?.(tried)) ?? false,
    unconfined() {
      starting('outside the sandbox');
      return runUnconfined(auditor, endingBy(command, options.deadline));
    },
  });
}

/** A check that fails only because the user's outputs are stale or missing counts as it fares after the build. */
async function retryOnceBuilt(auditor: Auditor, all: Tried[]): Promise<void> {
  const { repo } = auditor.project;
  if (all.every(({ result }) => result.outcome !== 'fail')) return;
  const { tree } = await snapshot(repo, auditor.project.store.latest()?.base.tree);
  const outside = await listOutside(repo);
  const results = await onceBuilt(
    auditor,
    all.map(({ result }) => result),
    tree,
    { outside, inventory: allUsers('', outside) },
  );
  for (const [at, result] of results.entries())
    if (result !== all[at]?.result) all[at] = triedOf(auditor, result, result.timeout);
}

/** Tries the host's sandbox and, with `checks`, each check in it. */
export async function trial(
  project: Project,
  name: HostName,
  checks: boolean,
  progress: OnProgress,
  options: TrialOptions = {},
): Promise<Tried[]> {
  const { deadline, improve } = options;
  const host = await loadHost(name);
  const auditor = trialSite(project, host);
  rmSync(auditor.logs, { recursive: true, force: true });
  const sandbox = await sandboxFinding(auditor, hostNamed(name), host.fullAccess?.(project.root));
  progress.found(sandbox);
  if (sandbox.status === 'warn') auditor.sandbox = UNCONFINED;
  const { policy } = readPolicy(project.root);
  const all: Tried[] = [];
  for (const command of checks && policy && sandbox.status !== 'fail' ? checkCommands(project, policy.checks) : []) {
    const attempt = (run: string) => {
      progress.starting(`Running \`${clip(oneLine(run), 100)}\` in the sandbox`);
      return tryCommand(auditor, { ...command, run }, deadline, runWatchingPorts);
    };
    const first = await attempt(command.run);
    all.push((await improve?.(first, attempt)) ?? first);
  }
  const results = all.map(({ result }) => result);
  const found = policy && options.takeBuild && (await findBuild(auditor, policy, results, deadline, progress));
  const build = found && (await options.takeBuild?.(found)) ? found : policy?.build;
  if (policy && build !== undefined) await retryOnceBuilt(building(auditor, { ...policy, build }), all);
  // Only now, so that looking for one check's cause takes no time from the next.
  const { network } = checksReach(project.root);
  for (const tried of all) {
    const cause = isUnexplained(tried, network) ? await findCause(auditor, tried, progress, options) : undefined;
    progress.found(checkFinding(tried, network, cause));
  }
  return all;
}
