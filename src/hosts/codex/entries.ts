import { LAYOUT } from '../layout.ts';

export const SERVER = { name: 'lh_codex_kit', tool: 'hook' } as const;

/**
 * Code for `node -e` that loads one of the compiled scripts. It names no path of this machine and means the same in
 * sh, fish, cmd and PowerShell. It looks from the top of the repository down to the session's folder, in the main
 * checkout first, because an agent can write a lookalike further down or in a linked worktree.
 *
 * Codex's trust is a hash of each entry: any change in this file makes every user trust the hooks again.
 */
function launcher(script: string): string {
  return [
    'process.env.NoDefaultCurrentDirectoryInExePath=1;',
    "const[g,t,p]=String(require('child_process').execFileSync('git',",
    "['rev-parse','--git-common-dir','--show-toplevel','--show-prefix'])).split(String.fromCharCode(10)),",
    "s=[g+'/..',t].flatMap(d=>['',...p.split('/')].map(n=>",
    `require('path').resolve(d+='/'+n,'${LAYOUT.scripts}/${script}.bundle'))).find(require('fs').existsSync);`,
    's?require(s):console.log(JSON.stringify(',
    "{systemMessage:'[lh] The hook scripts are missing, so nothing is checked. Run: npx lh-codex-kit init'}))",
  ].join('');
}

export const LOOP_COMMAND = `node -e "${launcher('loop')}"`;

/** Checks have time-outs of their own; the hook that runs them must not be the one to give up. */
const RUNS_CHECKS = 86_400;

function command(timeout: number, statusMessage?: string, matcher?: string) {
  return {
    matcher,
    hooks: [{ type: 'command', command: LOOP_COMMAND, commandWindows: LOOP_COMMAND, timeout, statusMessage }],
  };
}

/**
 * A field that an event lacks fails the hook, so only those that are always there are asked for. A server that hangs
 * costs each call its `timeout`.
 */
function resident(timeout: number, fields: string[], matcher?: string) {
  const names = ['hook_event_name', 'session_id', 'turn_id', 'transcript_path', 'cwd', ...fields];
  const input = Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
  return { matcher, hooks: [{ type: 'mcp_tool', server: SERVER.name, tool: SERVER.tool, input, timeout }] };
}

const SUBAGENT_TOOL = '(collaboration|multi_agent_v1)?';
const STEERING = 'wait_agent|followup_task|send_message|send_input|resume_agent';
const CALL = ['tool_name', 'tool_input', 'tool_use_id'];

/** Seconds: enough to wait for the journal's lock, and to run the checks that follow an edit. */
const RESIDENT_DECIDES = 45;
const RESIDENT_CHECKS = 600;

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

/** All that the kit adds to `.codex/config.toml`. */
export const CONFIG_ENTRIES = {
  mcp_servers: {
    [SERVER.name]: {
      command: 'node',
      args: ['-e', launcher('server')],
      env_vars: SERVER_VARIABLES,
      // A server that never answers holds up a thread's first tool call until Codex gives up on it.
      startup_timeout_sec: 15,
      tool_timeout_sec: RESIDENT_CHECKS,
    },
  },
  hooks: {
    SessionStart: [command(600)],
    UserPromptSubmit: [command(600)],
    PreToolUse: [
      command(RUNS_CHECKS, undefined, `^${SUBAGENT_TOOL}(spawn_agent|${STEERING})$|^update_goal$`),
      resident(RESIDENT_DECIDES, CALL, 'Bash|apply_patch'),
    ],
    PostToolUse: [
      command(600, undefined, `^${SUBAGENT_TOOL}wait_agent$`),
      resident(RESIDENT_CHECKS, [...CALL, 'tool_response'], 'Bash|apply_patch'),
    ],
    SubagentStart: [command(600)],
    SubagentStop: [command(RUNS_CHECKS, 'lh: auditing the round')],
    PostCompact: [resident(RESIDENT_DECIDES, [])],
    Stop: [command(RUNS_CHECKS)],
    Interrupt: [command(3)],
    SessionEnd: [command(3)],
  },
};
