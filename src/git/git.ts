import { execFile } from 'node:child_process';

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  /** Exit codes besides 0 that are an answer and not a failure. */
  allow?: number[];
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

/** Through Node's own `execFile`: a snapshot is a few short git processes, and execa's streams cost more than they do. */
export function gitBytes(
  args: readonly string[],
  { cwd, env, input, allow = [], warned }: GitOptions,
): Promise<Buffer> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name)));
  const options = {
    cwd,
    env: { ...inherited, GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...env },
    encoding: 'buffer' as const,
    maxBuffer: 1024 ** 3,
    windowsHide: true,
  };
  return new Promise((resolve, reject) => {
    const child = execFile('git', [...OVERRIDES, ...args], options, (error, stdout, stderr) => {
      const said = stderr.toString().trim();
      if (error && !allow.includes(error.code as number))
        return reject(new GitError(`git ${args[0]}: ${said || error.message}`));
      if (said) warned?.(said);
      resolve(stdout);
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
