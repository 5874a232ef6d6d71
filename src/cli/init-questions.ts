// What `init` asks on a terminal.
import * as clack from '@clack/prompts';
import { SERVER } from '../hosts/codex/entries.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from '../hosts/layout.ts';
import { type Project, repoPath } from '../project/project.ts';
import { WRITTEN } from '../setup/codex/handlers.ts';
import { MODEL_NAME, type RoleSettings } from '../setup/codex/role-file.ts';
import { hostTitles } from '../setup/hosts.ts';
import type { Choices } from '../setup/install.ts';
import type { NewCheck } from '../setup/instructions-file.ts';
import { configIn } from '../setup/place.ts';
import { ROLE_FORMATS } from '../setup/roles.ts';
import { InputError } from '../system/errors.ts';
import { lines, listSome, oneLine } from '../system/text.ts';
import type { FoundCheck } from '../toolchains/detect.ts';

async function answer<T>(question: Promise<T>): Promise<Exclude<T, symbol>> {
  const value = await question;
  if (clack.isCancel(value)) throw new InputError('Cancelled. Nothing was changed.');
  return value as Exclude<T, symbol>;
}

/** Cancelling counts as no. */
export async function agrees(message: string, initialValue: boolean): Promise<boolean> {
  return (await clack.confirm({ message, initialValue })) === true;
}

export function askFolder({ repo, root }: Project, hosts: HostName[]): Promise<string> {
  const options = [
    {
      value: root,
      label: `This package, ${oneLine(repoPath(repo, root))}`,
      hint: `start ${hostTitles(hosts, 'or')} in it`,
    },
    { value: repo.root, label: 'The whole repository' },
  ];
  return answer(clack.select({ message: 'Where should the loop run?', options }));
}

export async function askChecks(found: FoundCheck[]): Promise<NewCheck[]> {
  if (found.length > 0) {
    const options = found.map((check) => ({ value: check, label: check.run, hint: `from ${check.source}` }));
    const message = 'Which checks must pass after every round?';
    return answer(clack.multiselect({ message, options, initialValues: found, required: false }));
  }
  const run = await answer(
    clack.text({ message: 'No checks were found. Which command tests this project? (Enter for none)' }),
  );
  return run.trim() ? [{ run: run.trim() }] : [];
}

async function askRole(host: HostName, who: string): Promise<RoleSettings> {
  const validate = (name = '') => (!name || MODEL_NAME.test(name) ? undefined : 'A model name has no spaces.');
  const model = await answer(clack.text({ message: `Model for ${who} (Enter for no change)`, validate }));
  const options = ['', ...ROLE_FORMATS[host].EFFORTS].map((value) => ({ value, label: value || 'no change' }));
  const effort = await answer(clack.select({ message: 'Its reasoning effort', options, maxItems: 6 }));
  return { model: model || undefined, effort: effort || undefined };
}

export async function askRoles(host: HostName): Promise<Choices['roles'] | undefined> {
  const message = "Use your session's model for the executors and the reviewer?";
  if (await answer(clack.confirm({ message }))) return undefined;
  return {
    executor: await askRole(host, 'executors'),
    retry: await askRole(host, 'the executor after a failed round'),
    reviewer: await askRole(host, 'the reviewer'),
  };
}

/** What else a project's trust lets Codex load. */
export function trustAlsoEnables({ root }: Project): string {
  const servers = Object.keys(configIn(root).mcp_servers ?? {}).filter((name) => name !== SERVER.name);
  const named = servers.length > 0 ? `: ${oneLine(listSome(servers, 10))}` : ' (there are none now)';
  return `Codex loads all of a trusted project's config, MCP servers included${named}.`;
}

export function askTrust(project: Project, withProject: boolean): Promise<boolean> {
  clack.log.info(
    lines(
      'Codex skips hooks until you trust them. They run outside its sandbox,',
      `from ${LAYOUT.scripts}, and run your checks inside it. No other hook gets trusted.`,
      withProject && trustAlsoEnables(project),
    ),
  );
  const message = `Trust ${withProject ? 'this project and ' : ''}the kit's ${WRITTEN.length} hooks?`;
  return answer(clack.confirm({ message }));
}

export function askSandbox(): Promise<boolean> {
  clack.log.info(
    lines(
      "No round starts unless Claude Code's sandbox confines every command, and no agent can write",
      '.git, .claude, .codex or .mcp.json. Commands in the sandbox then run without asking.',
      `This goes in your own ${CLAUDE_LAYOUT.local}, and holds for all your sessions here.`,
    ),
  );
  return answer(clack.confirm({ message: "Turn on Claude Code's sandbox in this project?" }));
}
