import { hasPosixShell, type Platform } from '../../system/platform.ts';
import { USERS_PATH } from '../../system/search-path.ts';
import { LAYOUT } from '../layout.ts';

export const SERVER = { name: 'lh_codex_kit', tool: 'hook' } as const;

/**
 * Code for `node -e` that loads one of the compiled scripts. It names no path of this machine and means the same in
 * sh, fish, cmd and PowerShell. It looks from the top of the repository down to the session's folder, in the main
 * checkout first, because an agent can write a lookalike further down or in a linked worktree.
 *
 * It does without `require`, which gives up if the project's package.json does not parse.
 *
 * Codex's trust is a hash of each entry: any change in this file makes every user trust the hooks again.
 */
function launcher(script: string, load = "require('module')._load"): string {
  return [
    'process.env.NoDefaultCurrentDirectoryInExePath=1;',
    "const[g,t,p]=String(require('child_process').execFileSync('git',",
    "['rev-parse','--git-common-dir','--show-toplevel','--show-prefix'])).split(String.fromCharCode(10)),",
    "s=[g+'/..',t].flatMap(d=>['',...p.split('/')].map(n=>",
    `require('path').resolve(d+='/'+n,'${LAYOUT.scripts}/${script}.bundle'))).find(require('fs').existsSync);`,
    `s?${load}(s):console.log(JSON.stringify(`,
    "{systemMessage:'[lh] The hook scripts are missing, so nothing is checked. Run: npx lh-codex-kit init'}))",
  ].join('');
}

/**
 * Code for `/bin/sh -c` that runs its argument with a `node` that no agent has put on the PATH: see `guarded`. It has
 * no single quote and no backslash, so that it means the same between single quotes in any login shell.
 */
const GUARD = [
  `export ${USERS_PATH}="\${${USERS_PATH}:-$PATH}"; cd -P .; w=$PWD; cd -P "\${TMPDIR:-/tmp}" 2>&-; m=$PWD;`,
  `t=$w; until [ -e "$t/.git" -o -z "$t" ]; do t=\${t%/*}; done; a=; z=; IFS=:; set -f;`,
  'for d in $PATH; do case $d in /*) cd -P "$d" 2>&- && case $PWD/ in',
  `"\${t:-$w}"/*) ;; /tmp/*|/private/tmp/*|"$m"/*) z=$z:$PWD;; *) a=$a:$PWD;; esac; esac; done;`,
  `cd "$w"; a=$a$z; PATH=\${a#:}; [ "$a" -a "$(command -v git)" -a "$(command -v node)" ] && exec node -e "$0";`,
  `printf "{%s:%s}" "$1" "$2"`,
].join(' ');

const PLAIN_COMMAND = `node -e "${launcher('loop')}"`;

const NO_PROGRAMS = '[lh] The PATH has no node or no git outside the repository, so nothing is checked.';

const GUARDED_COMMAND = `/bin/sh -c '${GUARD}' "${launcher('loop')}" '"systemMessage"' '"${NO_PROGRAMS}"'`;

export const loopCommand = (platform = process.platform): string =>
  hasPosixShell(platform) ? GUARDED_COMMAND : PLAIN_COMMAND;

/** Checks have time-outs of their own; the hook that runs them must not be the one to give up. */
const RUNS_CHECKS = 86_400;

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

const server = (command: string, ...args: string[]) => ({
  [SERVER.name]: {
    command,
    args,
    env_vars: SERVER_VARIABLES,
    // A server that never answers holds up a thread's first tool call until Codex gives up on it.
    startup_timeout_sec: 15,
    tool_timeout_sec: RESIDENT_CHECKS,
  },
});

/** `namespace` matches what Codex puts before the names of its subagent tools. */
function hooks(posixCommand: string, commandWindows: string, namespace: string) {
  const command = (timeout: number, statusMessage?: string, matcher?: string) => ({
    matcher,
    hooks: [{ type: 'command', command: posixCommand, commandWindows, timeout, statusMessage }],
  });
  return {
    SessionStart: [command(600)],
    UserPromptSubmit: [command(600)],
    PreToolUse: [
      command(RUNS_CHECKS, undefined, `^${namespace}(spawn_agent|${STEERING})$|^update_goal$`),
      resident(RESIDENT_DECIDES, CALL, 'Bash|apply_patch'),
    ],
    PostToolUse: [
      command(600, undefined, `^${namespace}wait_agent$`),
      resident(RESIDENT_CHECKS, [...CALL, 'tool_response'], 'Bash|apply_patch'),
    ],
    SubagentStart: [command(600)],
    SubagentStop: [command(RUNS_CHECKS, 'lh: auditing the round')],
    PostCompact: [resident(RESIDENT_DECIDES, [])],
    Stop: [command(RUNS_CHECKS)],
    Interrupt: [command(3)],
    SessionEnd: [command(3)],
  };
}

const EARLIER_COMMAND = `node -e "${launcher('loop', 'require')}"`;

/** What the first release wrote. These go on working, but guard no PATH and know only Codex's default tool names. */
export const EARLIER_ENTRIES = {
  mcp_servers: server('node', '-e', launcher('server', 'require')),
  hooks: hooks(EARLIER_COMMAND, EARLIER_COMMAND, '(collaboration|multi_agent_v1)?'),
};

/** A server has one command for all systems, and Windows has no `/bin/sh`. */
export const entriesFor = (platform: Platform): typeof EARLIER_ENTRIES => ({
  mcp_servers: hasPosixShell(platform)
    ? server('/bin/sh', '-c', GUARD, launcher('server'))
    : EARLIER_ENTRIES.mcp_servers,
  hooks: hooks(GUARDED_COMMAND, PLAIN_COMMAND, '.*'),
});

/** All that the kit adds to `.codex/config.toml`. */
export const CONFIG_ENTRIES = entriesFor(process.platform);
