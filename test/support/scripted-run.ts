// `run` with scripted agents: in the test's own process, or as the built command with a user's own agent. Neither has a
// sandbox, so a script's commands run as they are.
import { mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Command, CommanderError } from 'commander';
import { execa } from 'execa';
import { stringify } from 'yaml';
import { addRun } from '../../src/cli/run.ts';
import type { AgentSession, Outcome } from '../../src/hosts/agents/agent.ts';
import { CODEX } from '../../src/hosts/codex/host.ts';
import type { AgentRole, ModelFailure } from '../../src/hosts/model-failure.ts';
import type { Surroundings } from '../../src/runner/drive.ts';
import { waitUntil } from '../../src/runner/manage.ts';
import type { Roles } from '../../src/runner/roles.ts';
import { configureCommands } from '../../src/system/environment.ts';
import { attempt, InputError } from '../../src/system/errors.ts';
import { programIn } from '../../src/system/search-path.ts';
import { quote } from '../../src/system/shell-text/quote.ts';
import { enterEnvironment } from './environment.ts';
import { type Fixture, PACKAGE_ROOT } from './fixture.ts';
import { onLoopback } from './model.ts';

/**
 * What an agent does with one prompt: a shell command, whose output is its last message. In process it can also report
 * tokens as it starts, or a failed model request.
 */
export type Turn =
  string | { shell?: string; tokens?: number; failure?: ModelFailure } | ((prompt: string) => Turn | Promise<Turn>);

/** Each role's turns in order, a repair or a second try being one of its own. A role that runs out says "Done.". */
export type Scripts = Partial<Record<AgentRole, Turn[]>>;

/** The command that writes `next.yaml`. */
export const plans = (contract: object): string => `printf %s ${quote(stringify(contract))} > .lh-state/next.yaml`;

export const DONE = plans({ stop: 'done', why: 'All is there.' });

export const judges = (verdict: 'pass' | 'fail', ...findings: string[]): string =>
  `printf %s ${quote(`\`\`\`yaml\n${stringify({ verdict, findings })}\`\`\``)}`;

export const linesOf = (args: string[], stdout: string) =>
  args.includes('--json') && stdout
    ? stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];

function player(scripts: Scripts) {
  const prompts: Record<AgentRole, string[]> = { manager: [], executor: [], reviewer: [] };
  async function turnOf(role: AgentRole, prompt: string) {
    const index = prompts[role].push(prompt) - 1;
    let turn = scripts[role]?.[index] ?? 'echo Done.';
    while (typeof turn === 'function') turn = await turn(prompt);
    return typeof turn === 'string' ? { shell: turn } : turn;
  }
  return { prompts, turnOf };
}

function scriptedSession(cwd: string, turnOf: (prompt: string) => ReturnType<ReturnType<typeof player>['turnOf']>) {
  let tokens = 0;
  async function answer(prompt: string, stopped: Promise<undefined>): Promise<Outcome> {
    const turn = await Promise.race([turnOf(prompt), stopped]);
    tokens += turn?.tokens ?? 0;
    if (!turn?.shell) return { tokens, failure: turn?.failure };
    const shell = execa('sh', ['-c', turn.shell], { cwd, reject: false, detached: true, stdin: 'ignore' });
    void stopped.then(() => shell.exitCode === null && attempt(() => process.kill(-(shell.pid as number), 'SIGKILL')));
    const { exitCode, stdout, stderr } = await shell;
    return { tokens, lastMessage: stdout, crash: exitCode === 0 ? undefined : `exit code ${exitCode}: ${stderr}` };
  }
  return {
    remembers: false,
    progress: () => ({ tokens }),
    close() {},
    start(prompt) {
      let stop = () => {};
      const stopped = new Promise<undefined>((resolve) => {
        stop = () => resolve(undefined);
      });
      return { stop, ended: answer(prompt, stopped) };
    },
  } satisfies AgentSession;
}

function scriptedRoles(cwd: string, { turnOf }: ReturnType<typeof player>): Roles {
  const sandbox = () => {
    configureCommands({});
    return (argv: readonly string[]) => [...argv];
  };
  return {
    host: { ...CODEX, sandbox },
    reach: { network: false },
    warnings: [],
    get(name) {
      const role = name === 'retry' ? 'executor' : name;
      const open = () => scriptedSession(cwd, (prompt) => turnOf(role, prompt));
      return { role, name: 'scripted', model: name, hasNetwork: false, hasTools: false, open };
    },
  };
}

interface Options {
  /** A folder below the repository's root to start in. */
  cwd?: string;
  env?: Record<string, string>;
  /** Really waits for a back-off or a usage limit. Otherwise each ends at once, and is listed in `waits`. */
  waits?: boolean;
}

/** Starts `run` in this process, one at a time. `interrupt` is Ctrl-C. It starts no watcher, so nobody is notified. */
export function startRun(fixture: Fixture, args: string[], scripts: Scripts = {}, options: Options = {}) {
  const script = player(scripts);
  const ctrlC = new AbortController();
  const waits: string[] = [];
  const around: Surroundings = {
    requireRoles: async ({ cwd }) => scriptedRoles(cwd, script),
    startCallWatcher: () => async () => {},
    waitUntil: options.waits ? waitUntil : async (until) => void waits.push(until),
    interruption: () => ctrlC.signal,
  };

  async function play() {
    const said = { stdout: '', stderr: '' };
    const program = new Command().exitOverride().configureOutput({ writeErr: (words) => (said.stderr += words) });
    addRun(program, around);
    const [{ write }, folder, leave] = [
      process.stdout,
      process.cwd(),
      enterEnvironment({ ...fixture.env, ...options.env }),
    ];
    process.stdout.write = (words) => {
      said.stdout += words;
      return true;
    };
    process.chdir(fixture.path(options.cwd ?? '.'));
    try {
      await program.parseAsync(['run', ...args], { from: 'user' });
      return { ...said, exitCode: process.exitCode };
    } catch (error) {
      if (error instanceof InputError) said.stderr += error.message;
      else if (!(error instanceof CommanderError)) throw error;
      return { ...said, exitCode: 2 };
    } finally {
      [process.stdout.write, process.exitCode] = [write, undefined];
      process.chdir(folder);
      leave();
    }
  }

  const { prompts } = script;
  const ended = play().then((result) => ({ ...result, json: linesOf(args, result.stdout), prompts, waits }));
  return { prompts, ended, interrupt: () => ctrlC.abort() };
}

export const run = (...args: Parameters<typeof startRun>) => startRun(...args).ended;

/** Gives a project the agent `own`, with these arguments, unless it has that. */
export function addOwnAgent(fixture: Fixture, ...args: string[]): Fixture {
  const command = [process.execPath, join(PACKAGE_ROOT, 'test/support/own-agent.mjs'), ...args];
  const settings = fixture.exists('.codex/lh.toml') ? fixture.read('.codex/lh.toml') : '';
  if (!settings.includes('[agents.own]'))
    fixture.write({ '.codex/lh.toml': `${settings}[agents.own]\ncommand = ${JSON.stringify(command)}\n` });
  return fixture;
}

/** A fixture keeps its server, since a new port in lh.toml would be a change of the user's. */
const players = new WeakMap<Fixture, ReturnType<typeof player>>();

/** Has the agent `own` play these scripts in all that the fixture starts from now on. Gives the prompts that it gets. */
export async function serveOwnAgent(fixture: Fixture, scripts: Scripts) {
  const isServed = players.has(fixture);
  const { prompts } = players.set(fixture, player(scripts)).get(fixture);
  if (isServed) return prompts;
  const server = createServer(async (request, response) => {
    const { role, prompt } = JSON.parse(await text(request));
    response.end((await players.get(fixture).turnOf(role, prompt)).shell);
  });
  const { url } = await onLoopback(server.unref());
  addOwnAgent(fixture).env.OWN_AGENT_URL = url;
  const domains = `[agents.own]\ndomains = ["${new URL(url).host}"]\n`;
  fixture.write({
    '.codex/lh.toml': fixture.read('.codex/lh.toml').replace(/\[agents\.own\]\n(domains = .*\n)?/, domains),
  });
  return prompts;
}

/** The fixture's PATH as on a machine without these. They may share a folder with what the kit needs. */
export function withoutPrograms({ env, dir }: Fixture, ...programs: string[]): string {
  const linked = (folder: string) => {
    const copy = mkdtempSync(join(dir, 'bin'));
    for (const name of readdirSync(folder))
      if (!programs.includes(name)) symlinkSync(join(folder, name), join(copy, name));
    return copy;
  };
  return env.PATH.split(delimiter)
    .map((folder) => (programs.some((name) => programIn([folder], name)) ? linked(folder) : folder))
    .join(delimiter);
}

/** All that `run` asks of Codex when no role is Codex's: its version, and a sandbox, which here confines nothing. */
const CODEX_STAND_IN = `#!/bin/sh
[ "$1" = sandbox ] || exec echo codex-cli 999.0.0
while [ "$1" != -- ]; do shift; done
shift
exec "$@"
`;

/** `serveOwnAgent`, on a machine with no real Codex. Start `run` with `--agent own`. */
export function serveAgent(fixture: Fixture, scripts: Scripts) {
  const folder = join(fixture.dir, 'stand-in');
  if (!fixture.env.PATH.startsWith(folder)) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'codex'), CODEX_STAND_IN, { mode: 0o755 });
    fixture.env.PATH = folder + delimiter + withoutPrograms(fixture, 'codex');
  }
  return serveOwnAgent(fixture, scripts);
}

/** Starts the built `run` with `--agent own`, and leaves it running. */
export async function spawnRun(fixture: Fixture, args: string[], scripts: Scripts = {}, options: Options = {}) {
  const prompts = await serveAgent(fixture, scripts);
  const child = fixture.kit(['run', '--agent', 'own', ...args], {
    env: options.env,
    cwd: fixture.path(options.cwd ?? '.'),
  });
  const ended = child.then(({ exitCode, stdout, stderr }) => ({
    ...{ exitCode, stdout: String(stdout), stderr: String(stderr), prompts },
    json: linesOf(args, String(stdout)),
  }));
  return { child, prompts, ended };
}
