// A branch as the remote has it.
import { messageOf } from '../system/errors.ts';
import { commitOf, isAncestor } from './commits.ts';
import { git } from './git.ts';
import type { Repository } from './repository.ts';

/** The branch's own remote, or else `origin`, or else the only one. */
async function remoteOf({ root }: Repository, name: string): Promise<string | undefined> {
  const own = await git(['config', `branch.${name}.remote`], { cwd: root, allow: [1] });
  const all = (await git(['remote'], { cwd: root })).split('\n').filter(Boolean);
  return [own, 'origin'].find((remote) => all.includes(remote)) ?? (all.length === 1 ? all[0] : undefined);
}

export interface RemoteBranch {
  /** As in `origin/fix-login`. */
  label: string;
  /** Null if the remote has no such branch. */
  tip: string | null;
  /** Why the remote could not be asked. `tip` is then what it last had. */
  problem?: string;
}

const PATIENCE_MS = 60_000;

/** Undefined if the repository has no remote. Nobody may be there to type a password. */
export async function fetchBranch(repo: Repository, name: string): Promise<RemoteBranch | undefined> {
  const remote = await remoteOf(repo, name);
  if (!remote) return undefined;
  const label = `${remote}/${name}`;
  const args = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  const options = { cwd: repo.root, env: { GIT_TERMINAL_PROMPT: '0' }, timeout: PATIENCE_MS };
  const problem = await git([...args, '--', remote, `+refs/heads/${name}:refs/remotes/${label}`], options).then(
    () => undefined,
    messageOf,
  );
  if (problem?.includes("couldn't find remote ref")) return { label, tip: null };
  return { label, tip: await commitOf(repo, `refs/remotes/${label}`), problem };
}

/** The commits that a ref has been on. */
async function pastOf({ root }: Repository, ref: string): Promise<string[]> {
  return (await git(['rev-list', '--walk-reflogs', ref, '--'], { cwd: root, allow: [128] })).split('\n');
}

/**
 * Which of the two to go on from. The remote's is newer unless the local branch has left it behind, and is taken only
 * if it loses nothing that was never pushed.
 */
export async function newerOf(
  repo: Repository,
  name: string,
  local: string,
  { label, tip }: RemoteBranch,
): Promise<'local' | 'remote' | 'diverged'> {
  if (!tip || (await isAncestor(repo, tip, local)) || (await pastOf(repo, `refs/heads/${name}`)).includes(tip))
    return 'local';
  const wasPushed =
    (await isAncestor(repo, local, tip)) || (await pastOf(repo, `refs/remotes/${label}`)).includes(local);
  return wasPushed ? 'remote' : 'diverged';
}
