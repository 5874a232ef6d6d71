// The hosts that the kit can be installed for, and which of them a command is about.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installedHosts } from '../hosts/hosts.ts';
import type { HostName } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { attempt, messageOf } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import { MAX_FILE_BYTES } from './changes.ts';
import { inMainCheckout } from './checkouts.ts';
import { CLAUDE_SETUP } from './claude/setup.ts';
import { CODEX_SETUP } from './codex/setup.ts';
import { type Finding, fail, ok, warn } from './finding.ts';
import type { HostSetup } from './host-setup.ts';
import { pathsBefore } from './receipt.ts';
import { roleFiles } from './roles.ts';

const BY_NAME: Record<HostName, HostSetup> = { codex: CODEX_SETUP, claude: CLAUDE_SETUP };

export const HOSTS = Object.values(BY_NAME);

/** The one that a plain `init` installs for in a fresh repository. */
export const DEFAULT_HOST = CODEX_SETUP;

export const hostNamed = (name: HostName): HostSetup => BY_NAME[name];

export const hostTitles = (hosts: HostSetup[], joint: 'and' | 'or'): string =>
  hosts.map(({ title }) => title).join(` ${joint} `);

/** Whether the host's config in `dir` names the kit. */
export function namesKit(dir: string, { name, marker }: HostSetup): boolean {
  const text = attempt(() => readBytes(join(dir, marker.file), MAX_FILE_BYTES))?.toString() ?? '';
  return marker.pattern.test(text) || installedHosts(dir).includes(name);
}

/** The hosts of which anything is installed in the project, whole or not. */
export function hostsIn(project: Project): HostSetup[] {
  if (!project.installed) return [];
  const before = pathsBefore(project);
  const hasRole = ({ roles }: HostSetup) =>
    roleFiles(roles).some((name) => existsSync(join(project.root, name)) && !before.includes(name));
  return HOSTS.filter((host) => namesKit(project.root, host) || hasRole(host) || host.hasPersonalEntries?.(project));
}

/** What a command is about when the user names no host. A linked worktree may have none of the main checkout's files. */
export function usualHosts(project: Project): HostSetup[] {
  const found = [project.root, inMainCheckout(project)].map((root) => hostsIn({ ...project, root }));
  return found.find((hosts) => hosts.length > 0) ?? [DEFAULT_HOST];
}

interface Programs {
  /** The hosts that can run on this machine. In a team, not everyone has them all. */
  working: HostSetup[];
  /** One for each host. One that this machine lacks is no failure while it has another. */
  findings: Finding[];
}

export async function programsOf(hosts: HostSetup[]): Promise<Programs> {
  const results = await Promise.all(
    hosts.map((host) =>
      host.requireProgram().then(
        (version) => ({ host, version, problem: undefined }),
        (error) => ({ host, version: undefined, problem: messageOf(error) }),
      ),
    ),
  );
  const working = results.filter(({ version }) => version).map(({ host }) => host);
  const findings = results.map(({ host: { name, title }, version, problem }) => {
    if (problem === undefined) return ok(name, `${title} ${version}`);
    if (working.length === 0) return fail(name, problem);
    return warn(name, `The kit is installed for ${title} too, which cannot run here. ${problem}`);
  });
  return { working, findings };
}

/** Why a host that `run` starts would skip the kit's hooks, and the fix. */
export async function hookProblem(project: Project, name: HostName): Promise<string | undefined> {
  const failure = await hostNamed(name).headlessFailure?.(project);
  return failure && `${failure.text} ${failure.fix}`;
}
