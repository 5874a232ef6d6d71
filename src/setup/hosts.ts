// Which hosts a command is about, and which files are each one's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requireClaude } from '../hosts/claude/binary.ts';
import { requireCodex } from '../hosts/codex/version.ts';
import { installedHosts } from '../hosts/hosts.ts';
import { SERVER } from '../hosts/launcher.ts';
import { CLAUDE_LAYOUT, type HostName, LAYOUT } from '../hosts/layout.ts';
import { agentTitle } from '../hosts/worker.ts';
import type { Project } from '../project/project.ts';
import { attempt, messageOf } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import { hasConfined } from './claude/json-files.ts';
import { codexFindings } from './codex/findings.ts';
import { viewOf } from './codex/trust.ts';
import { isFailure } from './finding.ts';
import { pathsBefore } from './receipt.ts';
import { roleFiles } from './roles.ts';

export const HOSTS: HostName[] = ['codex', 'claude'];

export const hostTitles = (hosts: HostName[], joint: 'and' | 'or'): string => hosts.map(agentTitle).join(` ${joint} `);

/** Deepest first. */
export const HOST_FOLDERS = { codex: [LAYOUT.roles], claude: [CLAUDE_LAYOUT.roles, CLAUDE_LAYOUT.folder] };

const SIGNS = {
  codex: { file: LAYOUT.config, sign: /lh-codex-kit:begin|mcp_servers\.lh_codex_kit/ },
  claude: { file: CLAUDE_LAYOUT.servers, sign: new RegExp(`"${SERVER.name}"\\s*:`) },
};

/** Whether the host's own config names the kit, even in a file that no longer parses. */
export function hasTraces(dir: string, host: HostName): boolean {
  const { file, sign } = SIGNS[host];
  const text = attempt(() => readBytes(join(dir, file), 4 * 1024 * 1024))?.toString() ?? '';
  return sign.test(text) || (host === 'claude' && installedHosts(dir).includes(host));
}

/** The hosts of which anything is installed in the project, whole or not. */
export function hostsIn(project: Project): HostName[] {
  const { root, installed } = project;
  const before = pathsBefore(project);
  const hasRole = (host: HostName) =>
    roleFiles(host).some((name) => existsSync(join(root, name)) && !before.includes(name));
  const isLeft = (host: HostName) => hasRole(host) || (host === 'claude' && hasConfined(project));
  return installed
    ? HOSTS.filter((host) => hasTraces(root, host) || installedHosts(root).includes(host) || isLeft(host))
    : [];
}

export type Program =
  { host: HostName; version: string; problem?: never } | { host: HostName; version?: never; problem: string };

/** Each host's program on this machine. In a team, not everyone has them all. */
export const programsOf = (hosts: HostName[]): Promise<Program[]> =>
  Promise.all(
    hosts.map((host) =>
      (host === 'codex' ? requireCodex() : requireClaude()).then(
        (version) => ({ host, version }),
        (error) => ({ host, problem: messageOf(error) }),
      ),
    ),
  );

/** Why a host that `run` starts would skip the kit's hooks, and the fix. `run` has no use for its subagents. */
export async function hookProblem(project: Project, host: HostName): Promise<string | undefined> {
  if (host !== 'codex') return undefined;
  await requireCodex();
  const failure = codexFindings(project, await viewOf(project)).find((one) => isFailure(one) && one.id !== 'subagents');
  return failure && `${failure.text} ${failure.fix}`;
}
