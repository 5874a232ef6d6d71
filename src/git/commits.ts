// The user's own commits and branches, as against the kit's checkpoints.
import { InputError, messageOf } from '../system/errors.ts';
import { git } from './git.ts';
import type { Repository } from './repository.ts';

/** The commit that a name leads to, or null. */
export async function commitOf({ root }: Repository, name: string): Promise<string | null> {
  const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`];
  return (await git(args, { cwd: root, allow: [1, 128] })) || null;
}

/** Where HEAD was at a time: by its reflog, or else by the dates of the commits. Null before the first commit. */
export async function headAt({ root }: Repository, time: string): Promise<string | null> {
  const last = (how: string) =>
    git(['rev-list', '-1', how, `--before=${time}`, 'HEAD', '--'], { cwd: root, allow: [128] });
  return (await last('--walk-reflogs')) || (await last('--first-parent')) || null;
}

export const emptyTree = ({ root }: Repository): Promise<string> => git(['mktree'], { cwd: root, input: '' });

export async function isAncestor({ root }: Repository, older: string, newer: string): Promise<boolean> {
  return (await git(['merge-base', older, newer], { cwd: root, allow: [1] })) === older;
}

/** The commits of `tip` that `start` does not have, newest first. */
export async function commitsSince({ root }: Repository, start: string | null, tip: string): Promise<string[]> {
  const args = ['rev-list', '--topo-order', tip, ...(start ? [`^${start}`] : []), '--'];
  return (await git(args, { cwd: root })).split('\n').filter(Boolean);
}

const NO_IDENTITY = 'Git does not know who you are. Set `user.name` and `user.email` with `git config`.';

export async function requireIdentity({ root }: Repository): Promise<void> {
  if (!(await git(['var', 'GIT_COMMITTER_IDENT'], { cwd: root, allow: [128] }))) throw new InputError(NO_IDENTITY);
}

/** A commit under the user's identity, signed if theirs are. `date` is in ISO form. */
export async function commitAsUser(
  { root }: Repository,
  tree: string,
  { parent, message, date }: { parent: string | null; message: string; date: string },
): Promise<string> {
  const signs = await git(['config', '--type=bool', 'commit.gpgSign'], { cwd: root, allow: [1] });
  const args = ['commit-tree', tree, ...(parent ? ['-p', parent] : []), ...(signs === 'true' ? ['-S'] : [])];
  const stamp = `${Math.floor(Date.parse(date) / 1000)} +0000`;
  const env = { GIT_AUTHOR_DATE: stamp, GIT_COMMITTER_DATE: stamp };
  return git(['-c', 'i18n.commitEncoding=UTF-8', ...args], { cwd: root, env, input: message }).catch((error) => {
    if (!/identity unknown|empty ident/.test(messageOf(error))) throw error;
    throw new InputError(NO_IDENTITY);
  });
}

export async function isBranchName({ root }: Repository, name: string): Promise<boolean> {
  // Git answers a shorthand such as `@{-1}` with the branch that it stands for.
  const answer = await git(['check-ref-format', '--branch', name], { cwd: root, allow: [1, 128, 129] });
  return name !== '' && name !== '@' && answer === name;
}

/** The worktree that has a branch checked out, even one with no commit yet. */
export async function checkoutOf({ root }: Repository, branch: string): Promise<string | undefined> {
  const worktrees = (await git(['worktree', 'list', '--porcelain'], { cwd: root })).split('\n\n');
  const rows = worktrees.map((text) => text.split('\n')).find((each) => each.includes(`branch refs/heads/${branch}`));
  return rows?.[0]?.replace(/^worktree /, '');
}

/** Moves a branch, unless it has left `from` meanwhile. With no `from`, the branch must be new. */
export async function moveBranch({ root }: Repository, name: string, from: string | null, to: string): Promise<void> {
  const args = ['update-ref', '--no-deref', '--create-reflog', '-m', 'lh-codex-kit: branch', `refs/heads/${name}`];
  await git([...args, to, from ?? ''], { cwd: root }).catch((error) => {
    throw new InputError(`The branch ${name} could not be written: ${messageOf(error).replace(/^.*fatal: /s, '')}`);
  });
}

async function subjects({ root }: Repository, which: string[], input?: string): Promise<string[]> {
  const args = ['rev-list', '--format=%s', '--encoding=UTF-8', ...which, '--'];
  return (await git(args, { cwd: root, input, allow: [128] })).split('\n').filter((_, at) => at % 2 === 1);
}

export const subjectsOf = async (repo: Repository, commits: string[]): Promise<string[]> =>
  commits.length > 0 ? subjects(repo, ['--no-walk=unsorted', '--stdin'], `${commits.join('\n')}\n`) : [];

/** The latest subjects that others than the kit have written, newest first. */
export const recentSubjects = (repo: Repository, from: string, most: number): Promise<string[]> =>
  subjects(repo, [`-${most}`, '--no-merges', '--invert-grep', '--grep=^Lh-Run: ', from]);
