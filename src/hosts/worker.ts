const TITLES = { codex: 'Codex', claude: 'Claude Code', opencode: 'OpenCode', deepseek: 'DeepSeek Harness' } as const;

export type AgentName = keyof typeof TITLES;

/** The agents that the kit knows how to start. A user may name more in their settings. */
export const AGENTS = Object.keys(TITLES) as AgentName[];

/** The program that played a role, and its model where that is known. */
export interface Worker {
  agent: string;
  model?: string;
}

/** Journals of earlier releases name no agent, since there was only Codex. */
export const agentTitle = (name = 'codex'): string => (Object.hasOwn(TITLES, name) ? TITLES[name as AgentName] : name);
