// What the benchmarks that work on a user's own repositories share.
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packedTarball } from '../support/package.ts';
import { git } from './replay/history.ts';

export const CLONE_OPTIONS = {
  tarball: { type: 'string' },
  check: { type: 'string', multiple: true },
  install: { type: 'string' },
  keep: { type: 'boolean' },
} as const;

/** Without --repo, the options are those of another benchmark. */
export const namesRepo = (args: string[]): boolean => args.some((arg) => /^--repo(=|$)/.test(arg));

/** npm runs a script in the package's folder, and a path was typed where npm was started. */
export const typed = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

export function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

export function orRefuse<T>(read: () => T, problem?: string): T {
  try {
    return read();
  } catch (error) {
    return refuse(problem ?? (error as Error).message);
  }
}

export function repositoryAt(path: string): string {
  const top = () => realpathSync(git(typed(path), ['rev-parse', '--show-toplevel']).trimEnd());
  return orRefuse(top, `--repo ${path} is not a git clone with a working tree.`);
}

export async function tarballAt(path?: string): Promise<string> {
  if (path && !existsSync(typed(path))) refuse(`--tarball ${path} does not exist.`);
  return path ? typed(path) : packedTarball();
}

/** Not the usual hidden folder: a static file server under test refuses any path that has one in it. */
export function chooseScratchRoot(keep = false): void {
  const root = realpathSync(mkdtempSync(join(homedir(), 'lh-clones-')));
  process.env.LH_TEST_SCRATCH = root;
  if (!keep) process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  // Unlike a signal, an exit ends the running command and removes the scratch clones.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
}
