// Runs the policy's checks as an audit would, before any work depends on them.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkCommands } from '../../audit/commands.ts';
import { loadTests } from '../../audit/test-list.ts';
import { readPolicy } from '../../config/policy.ts';
import type { Host } from '../../hosts/host.ts';
import type { HostName } from '../../hosts/layout.ts';
import { loadHost } from '../../hosts/load.ts';
import { type Command, commandOf } from '../../journal/results.ts';
import { networkAllowed, type Project } from '../../project/project.ts';
import { awake } from '../../system/clock.ts';
import { confiner } from '../../system/confine.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import { runCommand, runUnprobed } from '../../workspace/run/command.ts';
import { runUnconfined } from '../../workspace/run/execute.ts';
import { type Finding, fail, ok } from '../finding.ts';
import { type Cause, causeOf, isTouched } from './cause.ts';
import { checkFinding, isUnexplained, shortCommand, type Tried } from './check-finding.ts';

export interface Watcher {
  /** A slow step begins. */
  starting(what: string): void;
  found(finding: Finding): void;
}

export interface TrialOptions {
  /** When the trial has to be over, as `awake.now()` gives it. */
  deadline?: number;
  /** Whether the user lets this failing check run outside the sandbox, to compare. */
  mayLeaveSandbox?(tried: Tried): boolean | Promise<boolean>;
  /** May put another trial in the place of a check's own. `again` tries a command in the same way. */
  improve?(tried: Tried, again: (run: string) => Promise<Tried>): Promise<Tried>;
}

export function trialSite(project: Project, host: Host): Auditor {
  const sandbox = host.sandbox(project.root, project.root, { network: networkAllowed(project) });
  return { project, sandbox, logs: join(project.repo.privateDir, 'doctor'), turn: null };
}

const endingBy = (command: Command, deadline = Number.POSITIVE_INFINITY): Command => ({
  ...command,
  timeout: Math.min(command.timeout, Math.max(1, Math.ceil((deadline - awake.now()) / 1000))),
});

export async function tryCommand(
  auditor: Auditor,
  command: Command,
  deadline?: number,
  run = runCommand,
): Promise<Tried> {
  const result = await run(auditor, endingBy(command, deadline));
  const log = join(auditor.logs, result.log);
  return {
    result,
    tests: loadTests(auditor.logs, result),
    output: ifPresent(() => readFileSync(log, 'utf8')) ?? '',
    log,
    cutShort: result.outcome === 'timeout' && result.timeout < command.timeout,
  };
}

async function sandboxFinding(auditor: Auditor, host: HostName): Promise<Finding> {
  const probe = await runCommand(auditor, { kind: 'check', name: 'sandbox', run: 'exit 0', dir: '', timeout: 60 });
  const [name, fix] =
    host === 'codex'
      ? ["Codex's sandbox", 'Try `codex sandbox -- git --version`. On Linux it needs bubblewrap and user namespaces.']
      : [
          "The checks' sandbox",
          `It needs \`${confiner().program}\`, and on Linux user namespaces. ${confiner().install}`,
        ];
  if (probe.outcome === 'pass') return ok('sandbox', `${name} starts.`);
  return fail('sandbox', `${name} does not start, so no check can run: ${clip(oneLine(probe.excerpt), 400)}`, fix);
}

function findCause(auditor: Auditor, tried: Tried, watcher: Watcher, options: TrialOptions): Promise<Cause> {
  const command = commandOf(tried.result);
  const starting = (how: string) => watcher.starting(`Running ${shortCommand(tried)} ${how}`);
  const again = async (how: string, run: typeof runCommand) => {
    starting(how);
    const { result, output } = await tryCommand(auditor, command, options.deadline, run);
    return { exitCode: result.exitCode, output };
  };
  return causeOf(tried, () => isTouched(auditor.project), {
    same: () => again('once more', runCommand),
    unprobed: () => again("without the kit's test reporter", runUnprobed),
    mayLeaveSandbox: async () => (await options.mayLeaveSandbox?.(tried)) ?? false,
    unconfined() {
      starting('outside the sandbox');
      return runUnconfined(auditor, endingBy(command, options.deadline));
    },
  });
}

/** Tries the sandbox and, with `checks`, each check in it. */
export async function trial(
  project: Project,
  name: HostName,
  checks: boolean,
  watcher: Watcher,
  options: TrialOptions = {},
): Promise<Tried[]> {
  const { deadline, improve } = options;
  const host = await loadHost(name);
  const auditor = trialSite(project, host);
  rmSync(auditor.logs, { recursive: true, force: true });
  const sandbox = await sandboxFinding(auditor, host.name);
  watcher.found(sandbox);
  const { policy } = readPolicy(project.root);
  const all: Tried[] = [];
  for (const command of checks && policy && sandbox.status === 'ok' ? checkCommands(project, policy.checks) : []) {
    const attempt = (run: string) => {
      watcher.starting(`Running \`${clip(oneLine(run), 100)}\` in the sandbox`);
      return tryCommand(auditor, { ...command, run }, deadline);
    };
    const first = await attempt(command.run);
    all.push((await improve?.(first, attempt)) ?? first);
  }
  // Only now, so that looking for one check's cause takes no time from the next.
  const network = networkAllowed(project);
  for (const tried of all) {
    const cause = isUnexplained(tried, network) ? await findCause(auditor, tried, watcher, options) : undefined;
    watcher.found(checkFinding(tried, network, cause));
  }
  return all;
}
