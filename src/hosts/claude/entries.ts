import { HOST_VARIABLE } from '../events.ts';
import {
  GUARD,
  launcher,
  NO_PROGRAMS,
  RESIDENT_CHECKS,
  RESIDENT_DECIDES,
  RUNS_CHECKS,
  SERVER,
  TOOL_NAMES,
} from '../launcher.ts';

/** A hook starts wherever the agent has last gone with `cd`, which may be another repository. */
const START = `export ${HOST_VARIABLE}=claude; cd "\${CLAUDE_PROJECT_DIR:-.}" || exit; ${GUARD}`;

/** With `args`, no shell of Claude Code's reads the command first. */
export const LOOP = {
  command: '/bin/sh',
  args: ['-c', START, launcher('loop'), '"systemMessage"', `"${NO_PROGRAMS}"`],
};

const command = (timeout: number, matcher?: string, statusMessage?: string) => ({
  ...(matcher && { matcher }),
  hooks: [{ type: 'command', ...LOOP, timeout, ...(statusMessage && { statusMessage }) }],
});

const CALL = 'hook_event_name session_id prompt_id agent_id transcript_path cwd tool_name tool_input tool_use_id';

const WATCHED = 'Bash|Read|Edit|Write|NotebookEdit';

function resident(timeout: number, ...more: string[]) {
  const input = Object.fromEntries([...CALL.split(' '), ...more].map((name) => [name, `\${${name}}`]));
  const hook = { type: 'mcp_tool', server: SERVER.name, tool: SERVER.tool, input, timeout };
  return { matcher: WATCHED, hooks: [hook] };
}

/** All that the kit adds to `.claude/settings.json`. */
export const CLAUDE_SETTINGS = {
  env: {
    // Otherwise the TUI sends every subagent to the background, whatever the spawn says.
    CLAUDE_CODE_FORK_SUBAGENT: '0',
    // Otherwise an executor is not sent back more than 8 times, and a policy may allow 20 repairs.
    CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '20',
  },
  enabledMcpjsonServers: [SERVER.name],
  hooks: {
    SessionStart: [command(600)],
    UserPromptSubmit: [command(600)],
    PreToolUse: [
      command(RUNS_CHECKS, 'Agent|SendMessage'),
      { ...resident(RESIDENT_DECIDES), matcher: [WATCHED, ...Object.values(TOOL_NAMES)].join('|') },
    ],
    PostToolUse: [command(600, 'Agent'), resident(RESIDENT_CHECKS, 'tool_response')],
    PostToolUseFailure: [command(600, 'Agent'), resident(RESIDENT_CHECKS, 'error')],
    SubagentStart: [command(600)],
    SubagentStop: [command(RUNS_CHECKS, undefined, 'lh: auditing the round')],
    PostCompact: [{ hooks: resident(RESIDENT_DECIDES).hooks }],
    Stop: [command(RUNS_CHECKS)],
    SessionEnd: [command(3)],
  },
};

/** All that the kit adds to `.mcp.json`. Claude Code would fill in a `${…}` of the script itself, so it has none. */
export const CLAUDE_SERVER = {
  mcpServers: {
    [SERVER.name]: {
      command: '/bin/sh',
      args: ['-c', `eval '${START.replaceAll('${', () => "$''{")}'`, launcher('server')],
    },
  },
};
