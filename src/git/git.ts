import { devNull } from 'node:os';
import { execa } from 'execa';

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  /** Exit codes besides 0 that are an answer and not a failure. */
  allow?: number[];
}

/** Settings that would let a repository run a program, or make the output depend on the user's taste. */
const OVERRIDES = [`core.hooksPath=${devNull}`, 'core.fsmonitor=false', 'core.quotePath=false', 'gc.auto=0'].flatMap(
  (setting) => ['-c', setting],
);

/** Variables that point git at another repository or index, as they do inside a git hook. */
const REDIRECTS = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

export class GitError extends Error {}

export async function gitBytes(args: readonly string[], { cwd, env, input, allow = [] }: GitOptions): Promise<Buffer> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name)));
  const result = await execa('git', [...OVERRIDES, ...args], {
    cwd,
    input: input ?? '',
    env: { ...inherited, GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C', ...env },
    extendEnv: false,
    encoding: 'buffer',
    maxBuffer: 1024 ** 3,
    stripFinalNewline: false,
    reject: false,
  });
  if (result.failed && !allow.includes(result.exitCode ?? -1)) {
    const said = new TextDecoder().decode(result.stderr).trim() || result.shortMessage;
    throw new GitError(`git ${args[0]}: ${said}`);
  }
  return Buffer.from(result.stdout.buffer, result.stdout.byteOffset, result.stdout.byteLength);
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString().replace(/\n$/, '');
}

/** NUL-separated output, a character to a byte, so that a name that is not UTF-8 goes back to git unchanged. */
export async function gitRawList(args: readonly string[], options: GitOptions): Promise<string[]> {
  return (await gitBytes(args, options)).toString('latin1').split('\0').slice(0, -1);
}

export function rawInput(items: Iterable<string>): Buffer {
  return Buffer.from([...items].map((item) => `${item}\0`).join(''), 'latin1');
}

export function fromRaw(raw: string): string {
  return Buffer.from(raw, 'latin1').toString();
}
