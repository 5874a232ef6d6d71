// Runs the policy's checks as an audit would, before any work depends on them.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../../audit/command.ts';
import { checkCommands } from '../../audit/commands.ts';
import { sandboxDenial } from '../../audit/denied.ts';
import type { Site } from '../../audit/site.ts';
import { LAYOUT } from '../../codex/layout.ts';
import { workspaceSandbox } from '../../codex/sandbox.ts';
import { describeResult } from '../../run/describe.ts';
import { readPolicy } from '../../run/policy.ts';
import { networkAllowed, type Project } from '../../run/project.ts';
import type { CommandResult } from '../../run/results.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';
import { type Finding, fail, ok, warn } from './finding.ts';

export const NETWORK_FINDING = 'network';

/** What a check's result means for a run. `output` is its log, which is at `log`. */
function judgeCheck(result: CommandResult, output: string, log: string, network: boolean): Finding {
  const { run, outcome, exitCode, tests, ms } = result;
  const text = `\`${clip(oneLine(run), 100)}\` ${describeResult(result)} in ${(ms / 1000).toFixed(1)} s`;
  const see = `Its output is in ${log}.`;
  if (outcome === 'pass') return ok('check', `${text}.`);
  // The check is not run again with the network on to make sure: that is for the user to allow.
  const denial = network ? undefined : sandboxDenial(output);
  if (denial) return fail(NETWORK_FINDING, `${text}. ${denial.cause}`, denial.mend);
  if (outcome === 'unconfined' || exitCode === 126 || exitCode === 127) {
    const said = clip(oneLine(result.excerpt), 300);
    return fail('check', `${text}: ${said}`, `Install what it needs, or correct it in ${LAYOUT.instructions}.`);
  }
  if (outcome === 'timeout')
    return warn('check', `${text}.`, `Raise its \`timeout\` in ${LAYOUT.instructions}. ${see}`);
  const failing = tests?.failing.length ? ` Failing: ${listSome(tests.failing, 3)}.` : '';
  return warn(
    'check',
    `${text}.${failing}`,
    `Mend it first: a check that already fails is only flagged in each round. ${see}`,
  );
}

export interface Watcher {
  /** A slow step begins. */
  starting(what: string): void;
  found(finding: Finding): void;
}

/** Tries the sandbox and, with `checks`, each check in it. */
export async function trial(project: Project, checks: boolean, watcher: Watcher): Promise<void> {
  const network = networkAllowed(project);
  const logs = join(project.repo.vault, 'doctor');
  const site: Site = { project, sandbox: workspaceSandbox(project.root, network), logs, turn: null };
  rmSync(logs, { recursive: true, force: true });
  const probe = await runCommand(site, { kind: 'check', name: 'sandbox', run: 'exit 0', dir: '', timeout: 60 });
  if (probe.outcome !== 'pass') {
    const text = `Codex's sandbox does not start, so no check can run: ${clip(oneLine(probe.excerpt), 400)}`;
    watcher.found(
      fail('sandbox', text, 'Try `codex sandbox -- git --version`. On Linux it needs bubblewrap and user namespaces.'),
    );
    return;
  }
  watcher.found(ok('sandbox', "Codex's sandbox starts."));
  const { policy } = readPolicy(project.root);
  for (const command of checks && policy ? checkCommands(project, policy) : []) {
    watcher.starting(`Running \`${clip(oneLine(command.run), 100)}\` in the sandbox`);
    const result = await runCommand(site, command);
    const log = join(logs, result.log);
    watcher.found(judgeCheck(result, ifPresent(() => readFileSync(log, 'utf8')) ?? '', log, network));
  }
}
