import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  advanceIndex,
  checkoutOf,
  commitOf,
  commitsSince,
  headAt,
  isAncestor,
  isBranchName,
  moveBranch,
} from '../git/commits.ts';
import { currentBranch } from '../git/repository.ts';
import type { Opened } from '../run/journal/events.ts';
import type { Project } from '../run/project.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { clip, oneLine } from '../system/text.ts';
import { commitWork, leftOut, originOf } from './commit.ts';
import { footingOn, type Made } from './footing.ts';
import { verifiedWork } from './work.ts';

export interface Branch {
  name: string;
  /** Oldest first. `round` is null for what the final audit passed besides the rounds. */
  commits: { id: string; round: number | null; step: string }[];
  /** Whether the branch was made or moved just now. */
  moved: boolean;
  /** The earlier tip, if a rollback has taken it off the branch. */
  replaced: string | null;
  /** Files that the checks ran with, and that the branch lacks or has in another version. */
  leftOut: string[];
}

/** The commits that were made for each branch. A trailer could not tell: it stays when someone amends a commit. */
const recordOf = ({ store }: Project, id: string) => join(store.folder(id), 'branches.log');

function madeFor(project: Project, id: string, branch: string): Made[] {
  const rows = (ifPresent(() => readFileSync(recordOf(project, id), 'utf8')) ?? '').split('\n');
  return rows.flatMap((row) => {
    const [name, key = '', commit = ''] = row.split(' ');
    return name === branch ? [{ key, commit }] : [];
  });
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
  const { run, opened, work } = verifiedWork(store, id);
  const [start, tip] = [await startOf(project, opened, run.openedAt), await commitOf(repo, `refs/heads/${name}`)];
  const made = madeFor(project, id, name);
  if (work.length === 0 && !own) throw new InputError(`Run ${id} has no passed round, so there is nothing to commit.`);

  const held = tip ? await commitsSince(repo, start, tip) : [];
  const footing = footingOn({ name, run: id, own, start, tip, held, made, work });
  const commits = [...footing.commits];
  const due = work.slice(commits.length);
  let { parent } = footing;
  const checkout = own || (due.length === 0 && parent === tip) ? undefined : await checkoutOf(repo, name);
  if (checkout)
    throw new InputError(`${name} is checked out in ${checkout}, so it stays where it is. Give another name.`);

  const origin = await originOf(project, id, start);
  for (const each of due) {
    parent = await commitWork(origin, each, parent);
    appendFileSync(recordOf(project, id), `\n${name} ${each.key} ${parent}`);
    commits.push(parent);
  }
  if (parent !== null && parent !== tip) {
    // The index first: if the process is killed in between, the next call does both again.
    if (own) await advanceIndex(repo, tip ?? origin.start, parent);
    await moveBranch(repo, name, tip, parent);
  }
  const last = work.at(-1);
  return {
    name,
    commits: work.map(({ round, step }, at) => ({ id: commits[at] as string, round, step })),
    moved: parent !== tip,
    replaced: tip && parent && !(await isAncestor(repo, tip, parent)) ? tip : null,
    leftOut: last && parent ? await leftOut(origin, last, run.baseline.tree, parent) : [],
  };
}

/** Journals of the first release do not hold the commit. */
async function startOf({ repo }: Project, { id, head }: Opened, at: string): Promise<string | null> {
  if (head === undefined) return headAt(repo, at);
  if (head === null || (await commitOf(repo, head))) return head;
  throw new InputError(`Run ${id} began on commit ${head}, which git no longer has.`);
}
