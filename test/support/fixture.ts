// A scratch repository with a scratch Codex home, and the real Codex and the built kit to run in it.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa, type Options } from 'execa';
import { parse, stringify as toml } from 'smol-toml';
import { stringify as yaml } from 'yaml';
import { findProject } from '../../src/project/project.ts';
import { currentReport } from '../../src/recovery/current-report.ts';
import { type RunJson, runJson } from '../../src/report/json.ts';
import type { FakeOptions, FakeSession, Transcript, TurnScript } from './fake-host/session.ts';
import { type Model, type ModelRequest, type Script, startModel } from './model.ts';
import { MODELS } from './replies.ts';
import { scratch } from './scratch.ts';

export const PACKAGE_ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Where npm puts its `codex`, which is a Node script that starts the binary. */
export const NPM_BIN = join(PACKAGE_ROOT, 'node_modules/.bin');

/** The binary's own folder, which spares each start a Node process. */
const VENDOR = join(PACKAGE_ROOT, `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`);
const CODEX_BIN = join(VENDOR, readdirSync(VENDOR)[0] as string, 'bin');

export type Files = Record<string, string | Uint8Array | null>;

export interface SessionOptions extends Script {
  prompt?: string;
  protocol?: keyof typeof MODELS;
  /** A folder below the repository's root to start in. */
  cwd?: string;
  /** What follows `codex exec`, before the prompt. */
  args?: string[];
  env?: Record<string, string>;
  /** More keys for the user's config.toml. */
  config?: object;
}

export interface Session {
  exitCode?: number;
  stdout: string;
  stderr: string;
  requests: ModelRequest[];
  /** All that the root's model had seen by its last request. */
  manager: string;
  /** The same for each subagent, in the order of spawning. */
  children: string[];
}

/** Version managers keep their toolchains under the real home. */
function toolchainHomes(): Record<string, string> {
  const homes = { RUSTUP_HOME: '.rustup', PYENV_ROOT: '.pyenv' };
  const found = Object.entries(homes).map(([name, folder]) => [name, process.env[name] ?? join(homedir(), folder)]);
  return Object.fromEntries(found.filter(([, path]) => existsSync(path as string)));
}

/** Read now, since this process takes on a fixture's environment while the kit runs in it. */
const INHERITED = { ...toolchainHomes(), PATH: [CODEX_BIN, NPM_BIN, process.env.PATH].join(delimiter) };

/** Left to itself, each commit starts two more processes to look for garbage. */
const GIT_CONFIG = '[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n';

let initialised: string | undefined;

/** What `git init` makes, less the sample hooks. It runs once in each worker. */
function emptyGitDir(env: Record<string, string>): string {
  if (initialised) return initialised;
  const cwd = scratch();
  execFileSync('git', ['init', '-q', '-b', 'main'], { cwd, env });
  initialised = join(cwd, '.git');
  for (const name of readdirSync(join(initialised, 'hooks'))) rmSync(join(initialised, 'hooks', name));
  return initialised;
}

export function sessionOf(
  result: { exitCode?: number; stdout?: unknown; stderr?: unknown },
  { requests }: Model,
): Session {
  const children: string[] = [];
  for (const { role, index, text } of requests) if (role === 'child') children[index] = text;
  const manager = requests.findLast(({ role }) => role === 'root')?.text ?? '';
  return {
    exitCode: result.exitCode,
    stdout: String(result.stdout),
    stderr: String(result.stderr),
    requests,
    manager,
    children,
  };
}

export class Fixture {
  readonly dir = scratch();
  readonly home = join(this.dir, 'home');
  readonly repo: string;
  /** The whole environment of every process that is started here. */
  readonly env: Record<string, string>;
  /** The command line that runs the kit. */
  cli = [process.execPath, join(PACKAGE_ROOT, 'dist/install.js')];

  /** A git repository with these files committed. */
  constructor(files: Files = {}, name = 'repo') {
    this.repo = join(this.dir, name);
    this.env = {
      ...INHERITED,
      HOME: this.home,
      CODEX_HOME: this.home,
      CLAUDE_CODE_TMPDIR: this.home,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
    };
    for (const folder of [this.home, this.repo]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.home, '.gitconfig'), GIT_CONFIG);
    writeFileSync(join(this.home, '.npmrc'), 'update-notifier=false\nfund=false\naudit=false\n');
    this.configure('http://127.0.0.1:9/v1');
    cpSync(emptyGitDir(this.env), this.path('.git'), { recursive: true });
    this.write(files);
    this.commit();
  }

  /** From here on Codex starts as it does for most users: through npm's script. */
  throughNpm(): this {
    this.env.PATH = this.env.PATH?.replace(CODEX_BIN + delimiter, '') as string;
    return this;
  }

  path(name: string): string {
    return join(this.repo, name);
  }

  /** Writes files into the repository; null removes one. */
  write(files: Files): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      if (content === null) rmSync(this.path(name), { recursive: true });
      else writeFileSync(this.path(name), content);
    }
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  exists(name: string): boolean {
    return existsSync(this.path(name));
  }

  git(...args: string[]): string {
    return execFileSync('git', args, { cwd: this.repo, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit(): void {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'Work');
  }

  /** Starts a program in the repository. It never rejects: read `exitCode`. */
  exec([file, ...args]: string[], { env, ...options }: Options = {}) {
    const input = options.input === undefined && !options.stdin ? { stdin: 'ignore' as const } : {};
    const defaults = { cwd: this.repo, extendEnv: false, reject: false, timeout: 170_000 };
    return execa(file as string, args, { ...defaults, ...input, env: { ...this.env, ...env }, ...(options as object) });
  }

  kit(args: string[], options?: Options) {
    return this.exec([...this.cli, ...args], options);
  }

  /** Runs `init --yes` with the consent that the host needs and no trial of the checks. With `policy`, that replaces the one that `init` wrote. */
  async init(policy?: object, host = 'codex'): Promise<this> {
    const consent = host === 'codex' ? ['--trust'] : ['--host', host, '--sandbox'];
    const { exitCode, stdout, stderr } = await this.kit(['init', '--yes', ...consent, '--no-trial']);
    if (exitCode !== 0) throw new Error(`init failed:\n${stdout}\n${stderr}`);
    if (policy) this.setPolicy(policy);
    return this;
  }

  setPolicy(policy: object | string): void {
    const block = `\`\`\`yaml lh-policy\n${typeof policy === 'string' ? policy : yaml(policy)}\`\`\``;
    this.write({ 'AGENTS.md': this.read('AGENTS.md').replace(/```yaml lh-policy\n.*?```/s, () => block) });
  }

  /** What `status --json` prints under `run`, without the cost of a process. */
  async status(): Promise<RunJson> {
    const project = await findProject(this.repo);
    const id = project.store.latestId();
    return JSON.parse(JSON.stringify(id === undefined ? null : runJson(currentReport(project, id))));
  }

  verified(): string {
    return this.read('.lh-state/verified.md');
  }

  /** Points the scratch home at a model on loopback, with all that calls out turned off. Trust entries stay. */
  configure(url: string, { protocol = 'v2', config }: Pick<SessionOptions, 'protocol' | 'config'> = {}): void {
    const file = join(this.home, 'config.toml');
    const scripted = {
      name: 'scripted',
      base_url: url,
      wire_api: 'responses',
      request_max_retries: 0,
      stream_max_retries: 0,
    };
    const settings = {
      ...(existsSync(file) ? parse(readFileSync(file, 'utf8')) : {}),
      model: MODELS[protocol],
      model_provider: 'scripted',
      model_providers: { scripted },
      check_for_update_on_startup: false,
      analytics: { enabled: false },
      features: { plugins: false, apps: false },
      ...config,
    };
    writeFileSync(file, toml(settings));
  }

  /** Starts the scripted model and makes it this home's. Close it when done. */
  async serve(options: SessionOptions): Promise<Model> {
    const model = await startModel(options);
    this.configure(model.url, options);
    return model;
  }

  /** One turn of a new session of the fake host, which then ends as `codex exec` does. */
  async play(options: TurnScript & FakeOptions): Promise<Transcript> {
    await using session = await this.session(options);
    return await session.turn(options);
  }

  /** A session of the fake host that stays open, as the TUI does. Declare it with `await using`. */
  async session(options: FakeOptions = {}): Promise<FakeSession> {
    return new (await import('./fake-host/session.ts')).FakeSession(this, options);
  }

  /** One `codex exec`, with no bypass flag. */
  async codex(options: SessionOptions): Promise<Session> {
    const { prompt = 'Do the task.', cwd = '.', args = ['-s', 'workspace-write'], env } = options;
    const model = await this.serve(options);
    try {
      return sessionOf(await this.exec(['codex', 'exec', ...args, prompt], { cwd: this.path(cwd), env }), model);
    } finally {
      model.close();
    }
  }
}
