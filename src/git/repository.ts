import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt, InputError, messageOf } from '../system/errors.ts';
import { ifPresent, stampOf } from '../system/files.ts';
import { Recent } from '../system/recent.ts';
import { git } from './git.ts';

export interface Repository {
  /** The top of this worktree. */
  root: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** The kit's folder in this worktree's git directory, where a sandboxed agent cannot write. */
  privateDir: string;
  objectFormat: string;
}

const found = new Recent<string, Repository>(16);

/** Changes with what git's answer rests on: the nearest `.git`, and the configuration and HEAD in it. */
function stampAround(folder: string): string {
  const entry = join(folder, '.git');
  const stats = statSync(entry, { throwIfNoEntry: false });
  if (!stats) return dirname(folder) === folder ? '' : stampAround(dirname(folder));
  const files = stats.isDirectory() ? [join(entry, 'config'), join(entry, 'HEAD')] : [entry];
  return [entry, ...files.map(stampOf)].join('\0');
}

/** A process that lives long asks git once for each folder. */
export async function findRepository(cwd: string): Promise<Repository> {
  const stamp = attempt(() => stampAround(realpathSync.native(cwd)));
  if (!stamp) return askGit(cwd);
  const key = `${resolve(cwd)}\0${stamp}`;
  const repo = found.get(key) ?? (await askGit(cwd));
  found.set(key, repo);
  return repo;
}

async function askGit(cwd: string): Promise<Repository> {
  const query = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format'];
  const answer = await git(query, { cwd }).catch((error: unknown) => {
    const said = messageOf(error);
    if (said.includes('ENOENT')) throw new InputError('git is not on the PATH. Install git and try again.');
    if (!said.includes('not a git repository')) throw new InputError(said);
    throw new InputError(`${cwd} is not in a git repository. Go to your project, or run \`git init\` first.`);
  });
  const [root = '', gitDir = '', commonDir = '', objectFormat = ''] = answer.split('\n');
  return {
    root: realpathSync.native(root),
    commonDir: resolve(cwd, commonDir),
    privateDir: privateDirIn(gitDir),
    objectFormat,
  };
}

/** The git directory of the main checkout, and then that of each linked worktree. */
export function gitDirsOf(commonDir: string): string[] {
  const linked = join(commonDir, 'worktrees');
  return [commonDir, ...(ifPresent(() => readdirSync(linked)) ?? []).map((name) => join(linked, name))];
}

export const privateDirIn = (gitDir: string): string => join(gitDir, 'lh');

/** The checked-out branch, or null when HEAD is detached. */
export async function currentBranch(repo: Repository): Promise<string | null> {
  const ref = await git(['symbolic-ref', '--quiet', 'HEAD'], { cwd: repo.root, allow: [1] });
  return ref.replace(/^refs\/heads\//, '') || null;
}
