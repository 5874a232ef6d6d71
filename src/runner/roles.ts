// Which agent and model play each role.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { agentNames, checksReach, readSettings } from '../config/lh-toml.ts';
import { securePrivateFolder } from '../git/private-folder.ts';
import type { Agent, AgentSession, ModelChoice, Place, RoleFile } from '../hosts/agents/agent.ts';
import { commandAgent } from '../hosts/agents/command.ts';
import { Headless } from '../hosts/agents/headless.ts';
import type { Identity } from '../hosts/agents/identity.ts';
import { defaultAgent, KNOWN_AGENTS, requireSafePrograms } from '../hosts/agents/list.ts';
import type { Host } from '../hosts/host.ts';
import { usableHost } from '../hosts/hosts.ts';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Reach } from '../hosts/sandbox.ts';
import { AGENTS, type AgentName, agentTitle } from '../hosts/worker.ts';
import { workingHost } from '../hosts/working-host.ts';
import type { Project } from '../project/project.ts';
import { runnerFolder } from '../project/runner-files.ts';
import { ANY_HOST } from '../system/bridge/address.ts';
import { InputError } from '../system/errors.ts';
import { temporaryName } from '../system/files.ts';
import { clip, oneLine } from '../system/text.ts';
import { removeTemporary, temporaryFolder } from '../workspace/temporary.ts';

const ROLES = ['manager', 'executor', 'reviewer'] as const;

/** What the user's flags say. */
export type Choices = Record<AgentRole, ModelChoice & { agent?: string }>;

/** `retry` is the executor after a failed round. */
export type RoleName = 'manager' | RoleFile;

export interface Role {
  role: AgentRole;
  /** Its agent's. */
  name: string;
  model?: string;
  /** Whether its commands can reach a registry. */
  hasNetwork: boolean;
  /** Whether it has the kit's `check` and `install`. */
  hasTools: boolean;
  open(identity: Identity): AgentSession;
}

/** Who plays the roles of one call. */
export interface Roles {
  /** Its sandbox confines the checks, and the agents that have none. */
  host: Host;
  /** What the user has opened to the executors' commands, and so to the checks. */
  reach: Reach;
  warnings: string[];
  /** Asked anew for each agent, so that an edit to a role's file applies from the next round. */
  get(name: RoleName): Role;
}

/** `problem`: why a host would not run the kit's hooks in the project. `warning`: why they may fall short. */
export type HookCheck = (project: Project, host: HostName) => Promise<{ problem?: string; warning?: string }>;

interface Choice extends ModelChoice {
  role: AgentRole;
  roleFile?: RoleFile;
  name: string;
  agent: Agent;
}

const flagOf = (role: AgentRole, what: string): string => (role === 'manager' ? `--${what}` : `--${role}-${what}`);

function agentNamed(root: string, role: AgentRole, name: string): Agent {
  if (AGENTS.includes(name as AgentName)) return KNOWN_AGENTS[name as AgentName];
  const own = new Map(Object.entries(readSettings(root).agents ?? {})).get(name);
  if (own?.command) return commandAgent(name, own.command);
  throw new InputError(
    `${flagOf(role, 'agent')}: there is no agent "${clip(oneLine(name), 40)}". Give one of ${agentNames(root).join(', ')}, or add it to ${LAYOUT.settings}.`,
  );
}

/** A flag wins over the role's file, and that over the manager's flag, which counts only for the manager's own agent. */
function choose(place: Place, wanted: RoleName, choices: Choices): Choice {
  const role = wanted === 'retry' ? 'executor' : wanted;
  const managers = choices.manager.agent ?? defaultAgent(place.root);
  const name = choices[role].agent ?? managers;
  const agent = agentNamed(place.root, role, name);
  const inOrder = [
    wanted === 'retry' ? agent.roleChoice?.(place, wanted) : undefined,
    choices[role],
    role === 'manager' ? undefined : agent.roleChoice?.(place, role),
    name === managers ? choices.manager : undefined,
  ];
  const [model, effort] = (['model', 'effort'] as const).map((key) => inOrder.find((one) => one?.[key])?.[key]);
  const { efforts } = agent;
  if (choices[role].effort && efforts && !efforts.includes(choices[role].effort)) {
    const taken = efforts.length > 0 ? `only ${efforts.join(', ')}` : 'no effort';
    throw new InputError(`${flagOf(role, 'effort')}: ${agentTitle(name)} takes ${taken}.`);
  }
  return { role, roleFile: wanted === 'manager' ? undefined : wanted, name, agent, model, effort };
}

/**
 * The agents whose hooks would run. A program skips an untrusted hook without a word, so the call is refused if that
 * holds for every role, and otherwise begins with a warning.
 */
async function withHooks(project: Project, chosen: Choice[], checkHooks: HookCheck) {
  const [trusted, warnings]: [string[], string[]] = [[], []];
  const agents = new Map(chosen.map(({ name, agent }) => [name, agent]));
  for (const [name, agent] of agents) {
    const host = agent.hooksOf?.(project.root);
    if (!host) continue;
    const { problem, warning } = await checkHooks(project, host);
    if (warning) warnings.push(warning);
    if (!problem) trusted.push(name);
    else if (agents.size === 1) throw new InputError(problem);
    else warnings.push(`${agentTitle(name)} gets no ledger, checks on edit or role's instructions. ${problem}`);
  }
  return { trusted, warnings };
}

const domainsOf = (root: string, name: string): string[] => readSettings(root).agents?.[name]?.domains ?? [];

/** What an agent that the kit confines may reach: its provider, what the user has named for it, and the checks' ports. */
function agentsReach(root: string, name: string, provider: string[] = []): Reach {
  const { hosts = [], loopback } = checksReach(root);
  const domains = domainsOf(root, name);
  return { network: domains.includes(ANY_HOST), loopback, hosts: [...provider, ...domains, ...hosts] };
}

/** Throws unless each agent can start. It may be called beside another `run`, whose files it leaves alone. */
export async function requireRoles(project: Project, choices: Choices, checkHooks: HookCheck): Promise<Roles> {
  const { root, repo, cwd } = project;
  const place = { root, top: repo.root, commonDir: repo.commonDir };
  const chosen = ROLES.map((role) => choose(place, role, choices));
  const names = chosen.map(({ name }) => name);
  requireSafePrograms(place, names);
  const { host, warning } = await workingHost(await usableHost(root), root, cwd);
  const { trusted, warnings } = await withHooks(project, chosen, checkHooks);
  const providers = new Map<string, string[]>();
  const keyOf = ({ name, model }: Pick<Choice, 'name' | 'model'>) => `${name} ${model}`;

  function headless({ name, agent, ...choice }: Choice, folder: string, identity?: Identity): Headless {
    const state = temporaryFolder(repo.privateDir, 'agent');
    const reach = agentsReach(root, name, providers.get(keyOf({ name, ...choice })));
    const unconfined = warning !== undefined;
    const job = { ...choice, place, cwd, folder, state, identity, reach, unconfined, trusted: trusted.includes(name) };
    return new Headless(name, agent, host, job, () => removeTemporary(repo.privateDir, state));
  }

  securePrivateFolder(repo);
  const folder = temporaryName(join(repo.privateDir, 'check'));
  try {
    // The manager comes last, so that it is the one to be named where several share a fault.
    const different = new Map(chosen.toReversed().map((one) => [keyOf(one), one]));
    for (const choice of different.values()) {
      const program = headless(choice, folder);
      const provider = await program.check().finally(() => program.close());
      providers.set(keyOf(choice), provider);
      if (!choice.agent.confinesItself && provider.length === 0 && !readSettings(root).agents?.[choice.name]?.domains) {
        warnings.push(
          `${agentTitle(choice.name)} can reach no model, since its provider is not known. Name that host under \`domains\` in [agents.${choice.name}] of ${LAYOUT.settings}.`,
        );
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }

  const reachOf = ({ name, agent }: Choice): Reach =>
    (trusted.includes(name) && agent.reach?.(cwd)) || { network: false };
  return {
    host,
    reach: reachOf(choose(place, 'executor', choices)),
    warnings: [...new Set(warnings.concat(warning ?? []))],
    get(name) {
      const choice = choose(place, name, choices);
      return {
        ...choice,
        hasNetwork: choice.agent.confinesItself
          ? reachOf(choice).network
          : domainsOf(root, choice.name).includes(ANY_HOST),
        hasTools: choice.agent.hasTools?.(trusted.includes(choice.name)) ?? false,
        open: (identity) => headless(choice, runnerFolder(project), identity),
      };
    },
  };
}
