import { spawn } from 'node:child_process';

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  /** Exit codes besides 0 that are an answer and not a failure. */
  allow?: number[];
  /** Milliseconds after which it is ended. */
  timeout?: number;
  /** Takes what a git that succeeded wrote to its standard error. */
  warned?: (text: string) => void;
}

/** Git knows this name on every system. On Windows it cannot open Node's `os.devNull`. */
export const NO_FILE = '/dev/null';

/** Settings that would let a repository run a program, or make the output depend on the user's taste. */
const OVERRIDES = [`core.hooksPath=${NO_FILE}`, 'core.fsmonitor=false', 'core.quotePath=false', 'gc.auto=0'].flatMap(
  (setting) => ['-c', setting],
);

/** Variables that point git at another repository or index, as they do inside a git hook. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

export class GitError extends Error {}

function environment(more: GitOptions['env']): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = {};
  for (const name of Object.keys(process.env)) if (!REDIRECTS.test(name)) env[name] = process.env[name];
  return Object.assign(env, { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' }, more);
}

/** Through Node's own `spawn`: a snapshot is a few short git processes, and execa's streams cost more than they do. */
export function gitBytes(
  args: readonly string[],
  { cwd, env, input, allow = [], timeout, warned }: GitOptions,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const fail = (why: string) => reject(new GitError(`git ${args[0]}: ${why}`));
    const child = spawn('git', [...OVERRIDES, ...args], {
      cwd,
      env: environment(env),
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      windowsHide: true,
      timeout,
    });
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.on('error', (error) => fail(error.message));
    child.stdout?.on('data', (chunk) => stdout.push(chunk));
    child.stderr?.on('data', (chunk) => stderr.push(chunk));
    child.on('close', (code, signal) => {
      const said = Buffer.concat(stderr).toString().trim();
      if (code === null || (code !== 0 && !allow.includes(code))) return fail(said || `ended with ${signal ?? code}`);
      if (said) warned?.(said);
      resolve(Buffer.concat(stdout));
    });
    // A git that fails before it has read its input says why by its exit.
    child.stdin?.on('error', () => {}).end(input);
  });
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString().replace(/\n$/, '');
}

/** NUL-separated output, a character to a byte, so that a name that is not UTF-8 goes back to git unchanged. */
export async function gitRawList(args: readonly string[], options: GitOptions): Promise<string[]> {
  return rawList(await gitBytes(args, options));
}

export function rawList(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function rawInput(items: Iterable<string>): Buffer {
  return Buffer.from([...items].map((item) => `${item}\0`).join(''), 'latin1');
}

export const toRaw = (path: string): string => Buffer.from(path).toString('latin1');

export function fromRaw(raw: string): string {
  return Buffer.from(raw, 'latin1').toString();
}
