import { hasPosixShell, type Platform } from '../../system/platform.ts';
import { GUARD, launcher, NO_PROGRAMS, RESIDENT_CHECKS, RESIDENT_DECIDES, RUNS_CHECKS, SERVER } from '../launcher.ts';

const PLAIN_COMMAND = `node -e "${launcher('loop')}"`;

const GUARDED_COMMAND = `/bin/sh -c '${GUARD}' "${launcher('loop')}" '"systemMessage"' '"${NO_PROGRAMS}"'`;

export const loopCommand = (platform = process.platform): string =>
  hasPosixShell(platform) ? GUARDED_COMMAND : PLAIN_COMMAND;

/**
 * A field that an event lacks fails the hook, so only those that are always there are asked for. A server that hangs
 * costs each call its `timeout`.
 */
function resident(timeout: number, fields: string[], matcher?: string) {
  const names = ['hook_event_name', 'session_id', 'turn_id', 'transcript_path', 'cwd', ...fields];
  const input = Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
  return { matcher, hooks: [{ type: 'mcp_tool', server: SERVER.name, tool: SERVER.tool, input, timeout }] };
}

const STEERING = 'wait_agent|followup_task|send_message|send_input|resume_agent';
const CALL = ['tool_name', 'tool_input', 'tool_use_id'];

/**
 * Codex gives a server little more than PATH, HOME, SHELL, LANG and TMPDIR. The rest are what the checks that it runs
 * need in order to find their toolchains and caches. None holds a secret.
 */
const SERVER_VARIABLES = [
  'LH_DISABLE CODEX_HOME XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME LD_LIBRARY_PATH NODE_PATH VOLTA_HOME',
  'VIRTUAL_ENV CONDA_PREFIX PYTHONPATH PYENV_ROOT PYENV_VERSION CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME',
  'RUSTUP_TOOLCHAIN GOPATH GOROOT GOFLAGS GOCACHE GOMODCACHE JAVA_HOME DOTNET_ROOT GEM_HOME GEM_PATH',
  'ASDF_DATA_DIR MISE_DATA_DIR',
].flatMap((names) => names.split(' '));

const server = (command: string, ...args: string[]) => ({
  [SERVER.name]: {
    command,
    args,
    env_vars: SERVER_VARIABLES,
    // A server that never answers holds up a thread's first tool call until Codex gives up on it.
    startup_timeout_sec: 15,
    tool_timeout_sec: RUNS_CHECKS,
    // Otherwise `codex exec` cancels an executor's call. All that a tool runs is confined.
    default_tools_approval_mode: 'approve',
  },
});

const command = (timeout: number, statusMessage?: string, matcher?: string) => ({
  matcher,
  hooks: [{ type: 'command', command: GUARDED_COMMAND, commandWindows: PLAIN_COMMAND, timeout, statusMessage }],
});

/** Codex puts a namespace, which the user can set, before the names of its subagent tools. */
const HOOKS = {
  SessionStart: [command(600)],
  UserPromptSubmit: [command(600)],
  PreToolUse: [
    command(RUNS_CHECKS, undefined, `^.*(spawn_agent|${STEERING})$|^update_goal$`),
    resident(RESIDENT_DECIDES, CALL, 'Bash|apply_patch'),
  ],
  PostToolUse: [
    command(600, undefined, '^.*wait_agent$'),
    resident(RESIDENT_CHECKS, [...CALL, 'tool_response'], 'Bash|apply_patch'),
  ],
  SubagentStart: [command(600)],
  SubagentStop: [command(RUNS_CHECKS, 'lh: auditing the round')],
  PostCompact: [resident(RESIDENT_DECIDES, [])],
  Stop: [command(RUNS_CHECKS)],
  Interrupt: [command(3)],
  SessionEnd: [command(3)],
};

/** A server has one command for all systems, and Windows has no `/bin/sh`. */
export const entriesFor = (platform: Platform) => ({
  mcp_servers: hasPosixShell(platform)
    ? server('/bin/sh', '-c', GUARD, launcher('server'))
    : server('node', '-e', launcher('server', 'require')),
  hooks: HOOKS,
});

/** All that the kit adds to `.codex/config.toml`. */
export const CONFIG_ENTRIES = entriesFor(process.platform);
