// Whether what `init` wrote is whole, current and able to start.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import manifest from '../../../package.json' with { type: 'json' };
import { findPolicyBlock, readInstructions, readPolicy, requirePolicy } from '../../config/policy.ts';
import { CONFIG_ENTRIES, loopCommand, SERVER } from '../../hosts/codex/entries.ts';
import { type HostName, LAYOUT, ROLE } from '../../hosts/layout.ts';
import { notifierOf } from '../../loop/notifier.ts';
import { networkAllowed, type Project } from '../../project/project.ts';
import { readText } from '../../system/files.ts';
import { advice } from '../../system/self.ts';
import { clipStart, count, oneLine } from '../../system/text.ts';
import { look } from '../changes.ts';
import { hasCurrentEntries, hasWorkingEntries } from '../codex/config-file.ts';
import { ROLE_NAMES } from '../codex/role-file.ts';
import { type Finding, fail, ok, RUN_INIT, runInitFor, warn } from '../finding.ts';
import { configIn, hooksHome } from '../place.ts';
import { ROLE_FORMATS } from '../roles.ts';
import { installedVersion, isScript, sameText, scriptFiles } from '../scripts.ts';

const initIn = (project: Project, dir: string): string =>
  dir === project.root ? RUN_INIT : `Run ${advice('init')} in the main checkout, ${dir}.`;

export function earlierEntries(project: Project): Finding | undefined {
  const config = configIn(hooksHome(project));
  if (hasCurrentEntries(config) || !hasWorkingEntries(config)) return undefined;
  return warn(
    'config',
    `${LAYOUT.config} keeps its earlier hook entries, because new ones need your trust. They work, but start no round while a folder of the repository, such as an activated \`.venv\`, is on the PATH.`,
    `Renew them with ${advice('init --trust')}${hooksHome(project) === project.root ? '' : ' in the main checkout'}. Each teammate then trusts them once more.`,
  );
}

export function configFinding(project: Project): Finding {
  const homes = [hooksHome(project), project.root];
  const stale = homes.find((dir) => !hasWorkingEntries(configIn(dir)));
  if (stale === undefined) return earlierEntries(project) ?? ok('config', `${LAYOUT.config} has the kit's entries.`);
  return fail(
    'config',
    `The kit's entries in ${LAYOUT.config} are missing, edited or out of date.`,
    initIn(project, stale),
  );
}

/** Starts both scripts as Codex would, with the off switch on so that they leave no trace. Returns what went wrong. */
async function startProblem({ root }: Project): Promise<string | undefined> {
  const options = { cwd: root, env: { LH_DISABLE: '1' }, reject: false, timeout: 60_000 } as const;
  const loop = await execa(loopCommand(), { ...options, shell: true, input: '{}' });
  if (loop.failed || loop.stdout) return loop.stderr || loop.stdout || loop.shortMessage;
  const { command, args } = CONFIG_ENTRIES.mcp_servers[SERVER.name];
  const server = execa(command, args, options);
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: manifest.name, version: '1' } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  const { value: reply = '' } = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
  server.stdin.end();
  const { stderr } = await server;
  return reply.includes('"result"') ? undefined : stderr || 'the hook server did not answer';
}

/** Only scripts that are known to be this version's are started. */
export async function scriptsFinding(project: Project, dist: string): Promise<Finding> {
  // As the hook entries look for them.
  const home =
    [hooksHome(project), project.root].find((dir) => existsSync(join(dir, LAYOUT.scripts))) ?? hooksHome(project);
  const scripts = Object.entries(scriptFiles(dist)).filter(([name]) => isScript(name));
  const found = scripts.map(([name, wanted]) => ({
    name,
    wanted,
    text: readText(join(home, name), 4 * 1024 * 1024, name),
  }));
  const odd = found.find(({ text }) => text === undefined) ?? found.find(({ text, wanted }) => !sameText(text, wanted));
  const version = installedVersion(home) ?? manifest.version;
  if (odd?.text !== undefined && version !== manifest.version) {
    const text = `The scripts are from version ${version}, and this command is ${manifest.version}.`;
    return warn('scripts', text, 'Run `init` with the newer of the two.');
  }
  if (odd) {
    const what = odd.text === undefined ? 'is missing' : "is not this version's script";
    return fail('scripts', `${odd.name} ${what}.`, initIn(project, home));
  }
  const problem = await startProblem(project);
  return problem === undefined
    ? ok('scripts', `The hook scripts are current (${version}), and they start.`)
    : fail(
        'scripts',
        `The hook scripts do not start: ${clipStart(oneLine(problem), 400)}`,
        'See that `node` and `git` work in this folder.',
      );
}

export function rolesFinding(project: Project, host: HostName): Finding {
  const { roleFile, settingsOf, withRole } = ROLE_FORMATS[host];
  const id = host === 'codex' ? 'roles' : `${host}-roles`;
  const described: string[] = [];
  for (const role of ROLE_NAMES) {
    const { name, text } = look(project, roleFile(role));
    if (text === undefined && role === 'retry') continue;
    if (text === undefined) return fail(id, `${name} is missing.`, runInitFor(host));
    if (withRole(role, text, {}) !== text) return warn(id, `${name} is out of date.`, runInitFor(host));
    const settings = Object.values(settingsOf(role, text)).filter(Boolean).join(', ');
    described.push(settings ? `${ROLE[role]} (${settings})` : ROLE[role]);
  }
  return ok(id, `Roles: ${described.join(', ')}.`);
}

export function policyFinding(project: Project): Finding {
  const markdown = readInstructions(project.root);
  const { checks } = requirePolicy(readPolicy(project.root));
  notifierOf(project);
  const network = networkAllowed(project) ? 'may use the network' : 'no network';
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
