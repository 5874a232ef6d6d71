import { join } from 'node:path';
import {
  advanceIndex,
  checkoutOf,
  commitOf,
  commitsSince,
  isAncestor,
  isBranchName,
  moveBranch,
} from '../git/commits.ts';
import { currentBranch } from '../git/repository.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { clip, oneLine } from '../system/text.ts';
import { commitWork } from './commit.ts';
import { footingOn } from './footing.ts';
import { copiesIn } from './hidden.ts';
import { type LeftOut, leftOutOf } from './left-out.ts';
import { madeFor, noteMade } from './made.ts';
import { originOf } from './origin.ts';
import { verifiedWork } from './work.ts';

export interface Branch extends LeftOut {
  /** Oldest first. `round` is null for what the final audit passed besides the rounds. */
  commits: { id: string; round: number | null; step: string }[];
  /** Whether the branch was made or moved just now. */
  moved: boolean;
  /** The earlier tip, if a rollback has taken it off the branch. */
  replaced: string | null;
}

/**
 * Puts a run's verified work on the branch `name`, a commit for each round. `own`: that branch is checked out here, in
 * a worktree that the kit made for it, and the index follows.
 */
export async function makeBranch(project: Project, id: string, name: string, { own = false } = {}): Promise<Branch> {
  const { repo, store } = project;
  if (!(await isBranchName(repo, name))) {
    throw new InputError(`"${clip(oneLine(name), 80)}" is no name that git allows for a branch.`);
  }
  if (store.isPruned(id)) throw new InputError(`Run ${id} was pruned, so its checkpoints are gone.`);
  const isOwn = own && (await currentBranch(repo)) === name;
  return withLock(join(repo.privateDir, 'branch'), () => update(project, id, name, isOwn), 600_000);
}

async function update(project: Project, id: string, name: string, own: boolean): Promise<Branch> {
  const { repo, store } = project;
  const verified = verifiedWork(store, id);
  const { work } = verified;
  const [origin, tip] = [await originOf(project, verified), await commitOf(repo, `refs/heads/${name}`)];
  const start = origin.head;
  const made = madeFor(project, id).filter((each) => each.name === name);
  if (work.length === 0 && !own) throw new InputError(`Run ${id} has no passed round, so there is nothing to commit.`);

  const held = tip ? await commitsSince(repo, start, tip) : [];
  const footing = footingOn({ name, run: id, own, start, tip, held, made, work });
  const commits = [...footing.commits];
  const due = work.slice(commits.length);
  let { parent } = footing;
  const checkout = own || (due.length === 0 && parent === tip) ? undefined : await checkoutOf(repo, name);
  if (checkout)
    throw new InputError(`${name} is checked out in ${checkout}, so it stays where it is. Give another name.`);

  const copied = made.flatMap(({ commit, copies }) => (commits.includes(commit) ? copies : []));
  const hidden = new Map([...origin.hidden, ...copied].map((path) => [path, path]));
  for (const each of due) {
    const copies = await copiesIn(origin, each, hidden);
    for (const [copy, source] of copies) hidden.set(copy, source);
    const { commit, refused } = await commitWork(origin, each, parent, hidden);
    noteMade(project, id, { name, key: each.key, commit, refused, copies: [...copies.keys()] });
    commits.push(commit);
    parent = commit;
  }
  if (parent !== null && parent !== tip) {
    // The index first: if the process is killed in between, the next call does both again.
    if (own) await advanceIndex(repo, tip ?? origin.start, parent);
    await moveBranch(repo, name, tip, parent);
  }
  return {
    ...(await leftOutOf(origin, verified, name, parent)),
    commits: work.map(({ round, step }, at) => ({ id: commits[at] as string, round, step })),
    moved: parent !== tip,
    replaced: tip && parent && !(await isAncestor(repo, tip, parent)) ? tip : null,
  };
}
