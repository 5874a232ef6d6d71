// Runs the policy's checks as an audit would, before any work depends on them.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Auditor } from '../../audit/auditor.ts';
import { runCommand } from '../../audit/execute/command.ts';
import { checkCommands } from '../../audit/execute/commands.ts';
import { loadTests } from '../../audit/test-list.ts';
import { type Host, type HostName, usableHost } from '../../hosts/hosts.ts';
import { readPolicy } from '../../run/input/policy.ts';
import { networkAllowed, type Project } from '../../run/project.ts';
import type { Command } from '../../run/results.ts';
import { awake } from '../../system/clock.ts';
import { confiner } from '../../system/confine.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import { checkFinding, type Tried } from './check-finding.ts';
import { type Finding, fail, ok } from './finding.ts';

export interface Watcher {
  /** A slow step begins. */
  starting(what: string): void;
  found(finding: Finding): void;
}

export interface TrialOptions {
  /** When the trial has to be over, as `awake.now()` gives it. */
  deadline?: number;
  /** May put another trial in the place of a check's own. `again` tries a command in the same way. */
  improve?(tried: Tried, again: (run: string) => Promise<Tried>): Promise<Tried>;
}

export function trialSite(project: Project, host: Host): Auditor {
  const sandbox = host.sandbox(project.root, { network: networkAllowed(project) });
  return { project, sandbox, logs: join(project.repo.privateDir, 'doctor'), turn: null };
}

export async function tryCommand(
  auditor: Auditor,
  command: Command,
  deadline = Number.POSITIVE_INFINITY,
): Promise<Tried> {
  const timeout = Math.min(command.timeout, Math.max(1, Math.ceil((deadline - awake.now()) / 1000)));
  const result = await runCommand(auditor, { ...command, timeout });
  const log = join(auditor.logs, result.log);
  return {
    result,
    tests: loadTests(auditor.logs, result),
    output: ifPresent(() => readFileSync(log, 'utf8')) ?? '',
    log,
    cutShort: result.outcome === 'timeout' && timeout < command.timeout,
  };
}

async function sandboxFinding(auditor: Auditor, host: HostName): Promise<Finding> {
  const probe = await runCommand(auditor, { kind: 'check', name: 'sandbox', run: 'exit 0', dir: '', timeout: 60 });
  const [name, mend] =
    host === 'codex'
      ? ["Codex's sandbox", 'Try `codex sandbox -- git --version`. On Linux it needs bubblewrap and user namespaces.']
      : [
          "The checks' sandbox",
          `It needs \`${confiner().program}\`, and on Linux user namespaces. ${confiner().install}`,
        ];
  if (probe.outcome === 'pass') return ok('sandbox', `${name} starts.`);
  return fail('sandbox', `${name} does not start, so no check can run: ${clip(oneLine(probe.excerpt), 400)}`, mend);
}

/** Tries the sandbox and, with `checks`, each check in it. */
export async function trial(
  project: Project,
  checks: boolean,
  watcher: Watcher,
  { deadline, improve }: TrialOptions = {},
): Promise<Tried[]> {
  const host = await usableHost(project.root);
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
    const tried = (await improve?.(first, attempt)) ?? first;
    watcher.found(checkFinding(tried, networkAllowed(project)));
    all.push(tried);
  }
  return all;
}
