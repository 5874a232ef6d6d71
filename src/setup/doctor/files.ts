// Whether what `init` wrote is whole, current and able to start.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import manifest from '../../../package.json' with { type: 'json' };
import { readSettings } from '../../config/lh-toml.ts';
import { findPolicyBlock, readInstructions, readPolicy, requirePolicy } from '../../config/policy.ts';
import { type HostName, LAYOUT } from '../../hosts/layout.ts';
import { isOlder } from '../../hosts/version.ts';
import { notifierOf } from '../../loop/notifier.ts';
import type { Project } from '../../project/project.ts';
import { describePorts } from '../../report/describe.ts';
import { readText } from '../../system/files.ts';
import { advice } from '../../system/self.ts';
import { clipStart, count, oneLine } from '../../system/text.ts';
import { MAX_FILE_BYTES } from '../changes.ts';
import { inMainCheckout } from '../checkouts.ts';
import { type Finding, fail, ok, runInitIn, warn } from '../finding.ts';
import type { HostSetup } from '../host-setup.ts';
import { hostNamed } from '../hosts.ts';
import { buildVersion, installedVersion, SCRIPTS, sameText } from '../scripts.ts';

/** Starts both scripts as the host would, with the off switch on so that they leave no trace. Returns what went wrong. */
async function startProblem({ root }: Project, { launch }: HostSetup): Promise<string | undefined> {
  const options = { cwd: root, env: { LH_DISABLE: '1' }, reject: false, timeout: 60_000 } as const;
  const loop = await execa(launch.hook.command, launch.hook.args, {
    ...options,
    shell: launch.hook.shell,
    input: '{}',
  });
  if (loop.failed || loop.stdout) return loop.stderr || loop.stdout || loop.shortMessage;
  const server = execa(launch.server.command, launch.server.args, options);
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: manifest.name, version: '1' } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  const { value: reply = '' } = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
  server.stdin.end();
  const { stderr } = await server;
  return reply.includes('"result"') ? undefined : stderr || 'the hook server did not answer';
}

/** Only scripts that are known to be this version's are started. */
export async function scriptsFinding(project: Project, dist: string, host: HostName): Promise<Finding> {
  // As the hook entries look for them.
  const main = inMainCheckout(project);
  const home = [main, project.root].find((dir) => existsSync(join(dir, LAYOUT.scripts))) ?? main;
  const runInit = runInitIn(project, home);
  const scripts = SCRIPTS.map((script) => {
    const name = `${LAYOUT.scripts}/${script}`;
    return {
      name,
      text: readText(join(home, name), MAX_FILE_BYTES, name),
      wanted: readFileSync(join(dist, script), 'utf8'),
    };
  });
  const missing = scripts.find(({ text }) => text === undefined);
  if (missing) return fail('scripts', `${missing.name} is missing.`, runInit);
  const own = buildVersion(dist);
  const version = installedVersion(home) ?? own;
  const changed = scripts.find(({ text, wanted }) => !sameText(text, wanted));
  if (changed && version === own) return fail('scripts', `${changed.name} is not this version's script.`, runInit);
  if (changed) {
    const fix = isOlder(version, own) ? runInit : `Use \`node ${LAYOUT.scripts}/cli\` in its place.`;
    return warn('scripts', `The scripts are from version ${version}, and this command is ${own}.`, fix);
  }
  const problem = await startProblem(project, hostNamed(host));
  return problem === undefined
    ? ok('scripts', `The hook scripts are current (${version}), and they start.`)
    : fail(
        'scripts',
        `The hook scripts do not start: ${clipStart(oneLine(problem), 400)}`,
        'See that `node` and `git` work in this folder.',
      );
}

export function policyFinding(project: Project): Finding {
  const markdown = readInstructions(project.root);
  const { checks } = requirePolicy(readPolicy(project.root));
  notifierOf(project);
  const { network: isOpen, ports = [] } = readSettings(project.root);
  const network = isOpen
    ? 'may use the network'
    : `no network${ports.length > 0 ? ` but ${describePorts(ports)}` : ''}`;
  if (checks.some(({ on }) => on === 'round')) {
    return ok('policy', `The policy is valid: ${count(checks.length, 'check')}, ${network}.`);
  }
  const lacks = findPolicyBlock(markdown) ? 'The policy has no check' : `${LAYOUT.instructions} has no policy`;
  return warn(
    'policy',
    `${lacks}, so only the contracts' commands will be checked.`,
    `Run ${advice('init --check "COMMAND"')}.`,
  );
}
