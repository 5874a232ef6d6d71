import { join } from 'node:path';
import { checkoutOf, commitOf, commitsSince, isAncestor, isBranchName, moveBranch } from '../git/commits.ts';
import { currentBranch } from '../git/repository.ts';
import { readMark } from '../git/run-worktrees.ts';
import { advanceIndex } from '../git/user-index.ts';
import type { RunEvent } from '../journal/events.ts';
import { awaitsBranch } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { publishMemory } from '../project/state-folder.ts';
import { InputError } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { clip, listSome, oneLine } from '../system/text.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { deliveredKeys, logCommit, logDelivery, loggedCommits } from './branch-log.ts';
import { commitWork } from './commit.ts';
import { contextOf } from './context.ts';
import { copiesIn } from './hidden-files.ts';
import { type LeftOut, leftOutOf } from './left-out.ts';
import { requireOurs, sparedBy } from './others-commits.ts';
import { keyAfter, resumePoint } from './resume.ts';
import { tellingDifferences } from './tip.ts';
import type { UsersFiles } from './users-files.ts';
import { commitUsersFiles, editedFiles, includedFiles, takenBackFiles } from './users-files.ts';
import { verifiedWork } from './work.ts';

export interface Branch extends LeftOut {
  /** Oldest first. `round` is null for what the final audit passed besides the rounds. */
  commits: { id: string; round: number | null; step: string }[];
  /** Whether the branch was made or moved just now. */
  moved: boolean;
  /** The earlier tip, if a rollback has taken it off the branch. */
  replaced: string | null;
}

interface BranchOptions {
  /** The branch is checked out here, in a worktree that the kit made for it, and the index follows. */
  own?: boolean;
  /** The user's uncommitted files that go on it too, as they typed them. */
  include?: string[];
  /** Asked for if the branch has to be audited. */
  auditor?: () => Promise<Auditor>;
}

/** Puts a run's verified work on the branch `name`, a commit for each round. */
export async function makeBranch(
  project: Project,
  id: string,
  name: string,
  options: BranchOptions = {},
): Promise<Branch> {
  const { repo, store } = project;
  if (!(await isBranchName(repo, name))) {
    throw new InputError(`"${clip(oneLine(name), 80)}" is no name that git allows for a branch.`);
  }
  if (store.isPruned(id)) throw new InputError(`Run ${id} was pruned, so its checkpoints are gone.`);
  const own = options.own && (await currentBranch(repo)) === name;
  return withLock(join(repo.privateDir, 'branch'), () => update(project, id, name, { ...options, own }), 600_000);
}

async function update(project: Project, id: string, name: string, options: BranchOptions): Promise<Branch> {
  const { own = false, include = [], auditor } = options;
  const { repo, store } = project;
  const verified = verifiedWork(store, id);
  const { work, rolledBack, run } = verified;
  const keys = work.map(({ key }) => key);
  const [context, tip] = [await contextOf(project, verified), await commitOf(repo, `refs/heads/${name}`)];
  const start = context.head;
  const logged = loggedCommits(project, id).filter((each) => each.name === name);
  if (work.length === 0 && !own) throw new InputError(`Run ${id} has no passed round, so there is nothing to commit.`);
  if (tip && !own) await requireOurs(context, verified, name, tip, logged);
  const held = tip ? await commitsSince(repo, start, tip) : [];
  // A branch that was reset to before the run's start has only commits of others.
  if (tip && tip !== start && held.length === 0) held.push(tip);
  const delivered = deliveredKeys(project, id, name);
  const { commits, theirs, holdsStale, ...resumed } = resumePoint({ start, held, logged, delivered, keys });
  const [due, stale] = [work.slice(commits.length), holdsStale ? rolledBack : []];
  let { parent } = resumed;
  const isAsItIs = due.length + stale.length + include.length === 0 && parent === tip;
  const checkout = own || isAsItIs ? undefined : await checkoutOf(repo, name);
  if (checkout)
    throw new InputError(`${name} is checked out in ${checkout}, so it stays where it is. Give another name.`);
  const spared = theirs
    ? await sparedBy(context, verified, { name, own, commit: parent ?? theirs }, [...stale, ...due])
    : new Set<string>();
  if (logged.length === 0) logDelivery(project, id, name, []);

  const copied = logged.flatMap(({ key, copies }) => (keys.slice(0, commits.length).includes(key) ? copies : []));
  const hidden = new Map([...context.hidden, ...copied].map((path) => [path, path]));
  const addUsers = async (files: UsersFiles) => {
    const commit = await commitUsersFiles(
      context,
      { ...files, paths: files.paths.filter((path) => !spared.has(path)) },
      parent,
    );
    if (commit) logCommit(project, id, { name, key: keyAfter(keys, commits.length), commit, refused: [], copies: [] });
    parent = commit ?? parent;
  };
  await addUsers(await takenBackFiles(context, stale, (due[0] ?? run).base.tree));
  for (const each of due) {
    if (own) await addUsers(await editedFiles(context, each.usersEdits, each.base.tree));
    const copies = await copiesIn(context, each, hidden);
    for (const [copy, source] of copies) hidden.set(copy, source);
    const { commit, refused } = await commitWork(context, each, parent, hidden, spared);
    logCommit(project, id, { name, key: each.key, commit, refused, copies: [...copies.keys()] });
    commits.push(commit);
    parent = commit;
  }
  if (own) await addUsers(await editedFiles(context, verified.usersEdits, run.base.tree));
  if (verified.audit && include.length > 0)
    await addUsers(await includedFiles(context, verified.audit, parent ?? context.start, include));
  if (parent !== null && parent !== tip) {
    // The index first: if the process is killed in between, the next call does both again.
    if (own) await advanceIndex(repo, tip ?? context.start, parent);
    await moveBranch(repo, name, tip, parent);
  }
  if (keys.join() !== delivered.join()) logDelivery(project, id, name, keys);
  return {
    ...(await leftOutOf(context, verified, name, parent, auditor)),
    commits: work.map(({ round, step }, at) => ({ id: commits[at] as string, round, step })),
    moved: parent !== tip,
    replaced: tip && parent && !(await isAncestor(repo, tip, parent)) ? tip : null,
  };
}

/** A squash leaves several rounds in one. */
export const commitsOf = ({ commits }: Branch): string[] => [...new Set(commits.map(({ id }) => id))];

/** In a worktree of the kit's, a run is complete only while a branch has its work. `problem` says why none has. */
export async function recordBranch(project: Project, id: string, problem: string | undefined): Promise<void> {
  const { repo, store } = project;
  if (!readMark(repo) || id !== store.latestId()) return;
  await store.update(id, (run): { events: RunEvent[] } => {
    if (!problem) return { events: run.branchProblem || awaitsBranch(run) ? [{ type: 'on-branch' }] : [] };
    const isNews = run.status === 'complete' || run.branchProblem !== problem;
    return { events: isNews ? [{ type: 'off-branch', why: problem }] : [] };
  });
  await publishMemory(project);
}

export function tipProblem(project: Project, { name, tip, differences }: LeftOut): string | undefined {
  if (tip?.passed !== false) return undefined;
  const paths = tellingDifferences(project, differences).map(({ path }) => path);
  return `the branch ${name} fails without ${listSome(paths)}: ${tip.reasons[0]}`;
}
