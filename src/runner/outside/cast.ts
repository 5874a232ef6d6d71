// Which agent and model play each role.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agentNames, readSettings } from '../../config/lh-toml.ts';
import { securePrivateFolder } from '../../git/private-folder.ts';
import type { Agent } from '../../hosts/agents/agent.ts';
import { commandAgent } from '../../hosts/agents/command.ts';
import { Headless } from '../../hosts/agents/headless.ts';
import { KNOWN_AGENTS } from '../../hosts/agents/list.ts';
import type { ModelChoice } from '../../hosts/codex/exec-roles.ts';
import type { Host } from '../../hosts/host.ts';
import { installedHosts, usableHost } from '../../hosts/hosts.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { AgentRole } from '../../hosts/model-failure.ts';
import { AGENTS, type AgentName, agentTitle } from '../../hosts/worker.ts';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../system/errors.ts';
import { temporaryName } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import { removeTemporary, temporaryFolder } from '../../workspace/temporary.ts';

const ROLES = ['manager', 'executor', 'reviewer'] as const;

/** What the user's flags say. */
export type Choices = Record<AgentRole, ModelChoice & { agent?: string }>;

export interface Part extends ModelChoice {
  role: AgentRole;
  name: string;
  agent: Agent;
}

export interface Cast extends Record<AgentRole | 'retry', Part> {
  /** Its sandbox confines the checks, and the agents that have none. */
  host: Host;
}

const flagOf = (role: AgentRole, what: string): string => (role === 'manager' ? `--${what}` : `--${role}-${what}`);

export const isClaudesAlone = (root: string): boolean => installedHosts(root)[0] === 'claude';

export function agentsOf(root: string, choices: Choices): Record<AgentRole, string> {
  const { agent: manager = isClaudesAlone(root) ? 'claude' : 'codex' } = choices.manager;
  return { manager, executor: choices.executor.agent ?? manager, reviewer: choices.reviewer.agent ?? manager };
}

/** Whether one `codex exec`, with its hooks and subagents, can play every role. */
export const isAllCodex = (root: string, choices: Choices): boolean =>
  !isClaudesAlone(root) && Object.values(agentsOf(root, choices)).every((name) => name === 'codex');

function agentNamed(root: string, role: AgentRole, name: string): Agent {
  if (AGENTS.includes(name as AgentName)) return KNOWN_AGENTS[name as AgentName];
  const own = new Map(Object.entries(readSettings(root).agents ?? {})).get(name);
  if (own) return commandAgent(name, own.command);
  throw new InputError(
    `${flagOf(role, 'agent')}: there is no agent "${clip(oneLine(name), 40)}". Give one of ${agentNames(root).join(', ')}, or add it to ${LAYOUT.settings}.`,
  );
}

/** A flag wins over the role's file, and that over the manager's flag, which counts only for the manager's own agent. */
function partOf(root: string, role: AgentRole, choices: Choices): Part {
  const names = agentsOf(root, choices);
  const name = names[role];
  const agent = agentNamed(root, role, name);
  const filed = role === 'manager' ? undefined : agent.roleChoice?.(root, role);
  const inherited = name === names.manager ? choices.manager : undefined;
  const [model, effort] = (['model', 'effort'] as const).map(
    (key) => choices[role][key] ?? filed?.[key] ?? inherited?.[key],
  );
  const { efforts } = agent;
  if (choices[role].effort && efforts && !efforts.includes(choices[role].effort)) {
    const taken = efforts.length > 0 ? `only ${efforts.join(', ')}` : 'no effort';
    throw new InputError(`${flagOf(role, 'effort')}: ${agentTitle(name)} takes ${taken}.`);
  }
  return { role, name, agent, model, effort };
}

/** The caller removes the job's `state`, a temporary folder. */
export function headless({ root, repo, cwd }: Project, host: Host, part: Part, folder: string): Headless {
  const { name, agent, ...choice } = part;
  const state = temporaryFolder(repo.privateDir, 'agent');
  return new Headless(name, agent, host, { ...choice, cwd, folder, state, place: { root, commonDir: repo.commonDir } });
}

/** Throws unless each agent can start. It may be called beside another `run`, whose files it leaves alone. */
export async function requireCast(project: Project, choices: Choices): Promise<Cast> {
  const { root, repo } = project;
  const [manager, executor, reviewer] = ROLES.map((role) => partOf(root, role, choices)) as [Part, Part, Part];
  const host = await usableHost(root);
  securePrivateFolder(repo);
  const folder = temporaryName(join(repo.privateDir, 'check'));
  try {
    const different = new Map([reviewer, executor, manager].map((part) => [`${part.name} ${part.model}`, part]));
    for (const part of different.values()) {
      const program = headless(project, host, part, folder);
      await program.check().finally(() => removeTemporary(repo.privateDir, program.job.state));
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  const stronger = executor.agent.roleChoice?.(root, 'retry');
  const retry = { ...executor, model: stronger?.model ?? executor.model, effort: stronger?.effort ?? executor.effort };
  return { host, manager, executor, reviewer, retry };
}

export function networkWarnings(cast: Cast): string[] {
  const open = new Set(ROLES.filter((role) => !cast[role].agent.confinesItself).map((role) => cast[role].name));
  return [...open].map(
    (name) =>
      `${agentTitle(name)} needs the network for its model, so its commands have the network too, and can send out what they can read.`,
  );
}
