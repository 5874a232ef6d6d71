export type HostName = 'codex' | 'claude';

/** Its hook entries name no host, nor do the journals of its earliest runs. */
export const DEFAULT_HOST: HostName = 'codex';

/** Where the kit lives in a project, from the project's folder. */
export const LAYOUT = {
  instructions: 'AGENTS.md',
  config: '.codex/config.toml',
  settings: '.codex/lh.toml',
  roles: '.codex/agents',
  scripts: '.codex/lh',
  state: '.lh-state',
} as const;

/** What Claude Code needs besides. It shares the instructions, the scripts and the kit's own settings with Codex. */
export const CLAUDE_LAYOUT = {
  folder: '.claude',
  settings: '.claude/settings.json',
  /** The user's own, which git does not hold. */
  local: '.claude/settings.local.json',
  roles: '.claude/agents',
  servers: '.mcp.json',
} as const;

/**
 * A role's model wins over the one that a spawn asks for, so a stronger model after a failed round takes a role of its
 * own: `retry`, whose file exists only if the user wants that.
 */
export const ROLE = { executor: 'lh_executor', retry: 'lh_executor_retry', reviewer: 'lh_reviewer' } as const;

export const roleFileOf = (host: HostName, role: keyof typeof ROLE): string =>
  ({ codex: `${LAYOUT.roles}/${ROLE[role]}.toml`, claude: `${CLAUDE_LAYOUT.roles}/${ROLE[role]}.md` })[host];

export const CONTRACT_FILE = `${LAYOUT.state}/next.yaml`;
