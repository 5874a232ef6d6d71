import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../system/errors.ts';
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

export async function findRepository(cwd: string): Promise<Repository> {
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
    privateDir: join(gitDir, 'lh'),
    objectFormat,
  };
}

/** The checked-out branch, or null when HEAD is detached. */
export async function currentBranch(repo: Repository): Promise<string | null> {
  const ref = await git(['symbolic-ref', '--quiet', 'HEAD'], { cwd: repo.root, allow: [1] });
  return ref.replace(/^refs\/heads\//, '') || null;
}
