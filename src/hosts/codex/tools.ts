import { tableOf } from '../../system/table.ts';
import { type AgentCall, type FreshSpawn, newTaskName } from '../events.ts';
import { ROLE } from '../layout.ts';
import { configIn, managedConfigs, namedConfigs, projectConfigs, userConfigs } from './config-files.ts';

/** The user can rename the namespace that comes first. An MCP server's tool of the same name is none of Codex's. */
const subagentTool = (names: string): RegExp => new RegExp(`^(?!mcp__).*(${names})$`);

/** Tool names as a hook sees them, under both subagent protocols. */
export const TOOLS = {
  spawn: subagentTool('spawn_agent'),
  wait: subagentTool('wait_agent'),
  message: subagentTool('followup_task|send_message|send_input|resume_agent'),
  goal: /^update_goal$/,
} as const;

export const protocolOf = (tool: string, input: object): AgentCall['protocol'] =>
  tool.startsWith('multi_agent_v1') || (tool === 'spawn_agent' && !('task_name' in input)) ? 'v1' : 'v2';

/** The spawn rewritten so that the child has the kit's role, none of the parent's history, and a name not yet used. */
export function freshSpawn({ protocol, input }: AgentCall, role: keyof typeof ROLE): FreshSpawn {
  const name = newTaskName(role);
  // A v2 message is encrypted and must pass as it is. A v1 message could carry the manager's history, so it goes.
  const fresh =
    protocol === 'v2'
      ? { task_name: name, fork_turns: 'none' }
      : { fork_context: false, message: 'Do your brief.', items: undefined };
  return { name, input: { ...input, ...fresh, agent_type: ROLE[role] } };
}

/** The wait rewritten to last `ms`, within the range that Codex accepts. */
export function waitFor({ input }: AgentCall, ms: number, cwd: string): Record<string, unknown> {
  // Which of these files are in force is not known here, and a wait that suits them all suits those.
  const files = [...userConfigs(), ...namedConfigs(), ...managedConfigs(), ...projectConfigs(cwd)];
  const tables = files.map((file) => tableOf(tableOf(configIn(file).features).multi_agent_v2));
  const limits = (key: string) => tables.flatMap((table) => (table[key] === undefined ? [] : Number(table[key])));
  const least = Math.max(10_000, ...limits('min_wait_timeout_ms'));
  return {
    ...input,
    timeout_ms: Math.min(3_600_000, ...limits('max_wait_timeout_ms'), Math.max(least, Math.ceil(ms))),
  };
}
