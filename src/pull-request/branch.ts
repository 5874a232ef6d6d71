import { join } from 'node:path';
import {
  type Commit,
  checkoutOf,
  commitOf,
  commitsSince,
  isAncestor,
  isBranchName,
  moveBranch,
} from '../git/commits.ts';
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
import { type LoggedCommit, logCommit, loggedCommits } from './branch-log.ts';
import { commitWork } from './commit.ts';
import { contextOf } from './context.ts';
import { copiesIn } from './hidden-files.ts';
import { type LeftOut, leftOutOf } from './left-out.ts';
import { tellingDifferences } from './tip.ts';
import type { UsersFiles } from './users-files.ts';
import { commitUsersFiles, editedFiles, includedFiles } from './users-files.ts';
import { verifiedWork, type Work } from './work.ts';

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

/** The key of a commit of the user's own files, which comes after the first `done` of the work. */
const keyAfter = (work: Pick<Work, 'key'>[], done: number): string => `+${work[done - 1]?.key ?? ''}`;

async function update(project: Project, id: string, name: string, options: BranchOptions): Promise<Branch> {
  const { own = false, include = [], auditor } = options;
  const { repo, store } = project;
  const verified = verifiedWork(store, id);
  const { work } = verified;
  const [context, tip] = [await contextOf(project, verified), await commitOf(repo, `refs/heads/${name}`)];
  const start = context.head;
  const logged = loggedCommits(project, id).filter((each) => each.name === name);
  if (work.length === 0 && !own) throw new InputError(`Run ${id} has no passed round, so there is nothing to commit.`);

  const held = tip ? await commitsSince(repo, start, tip) : [];
  const resumed = resumePoint({ name, run: id, own, start, tip, held, logged, work });
  const commits = [...resumed.commits];
  const due = work.slice(commits.length);
  let { parent } = resumed;
  const checkout =
    own || (due.length + include.length === 0 && parent === tip) ? undefined : await checkoutOf(repo, name);
  if (checkout)
    throw new InputError(`${name} is checked out in ${checkout}, so it stays where it is. Give another name.`);

  const copied = logged.flatMap(({ commit, copies }) => (commits.includes(commit) ? copies : []));
  const hidden = new Map([...context.hidden, ...copied].map((path) => [path, path]));
  const addUsers = async (files: UsersFiles) => {
    const commit = await commitUsersFiles(context, files, parent);
    if (commit) logCommit(project, id, { name, key: keyAfter(work, commits.length), commit, refused: [], copies: [] });
    parent = commit ?? parent;
  };
  for (const each of due) {
    if (own) await addUsers(await editedFiles(context, each.usersEdits, each.base.tree));
    const copies = await copiesIn(context, each, hidden);
    for (const [copy, source] of copies) hidden.set(copy, source);
    const { commit, refused } = await commitWork(context, each, parent, hidden);
    logCommit(project, id, { name, key: each.key, commit, refused, copies: [...copies.keys()] });
    commits.push(commit);
    parent = commit;
  }
  if (own) await addUsers(await editedFiles(context, verified.usersEdits, verified.run.base.tree));
  if (verified.audit && include.length > 0)
    await addUsers(await includedFiles(context, verified.audit, parent ?? context.start, include));
  if (parent !== null && parent !== tip) {
    // The index first: if the process is killed in between, the next call does both again.
    if (own) await advanceIndex(repo, tip ?? context.start, parent);
    await moveBranch(repo, name, tip, parent);
  }
  return {
    ...(await leftOutOf(context, verified, name, parent, auditor)),
    commits: work.map(({ round, step }, at) => ({ id: commits[at] as string, round, step })),
    moved: parent !== tip,
    replaced: tip && parent && !(await isAncestor(repo, tip, parent)) ? tip : null,
  };
}

interface BranchFacts {
  name: string;
  run: string;
  /** It is the branch of a worktree that the kit made, so its files are the run's. */
  own: boolean;
  /** The commit where the run began, and the branch's; null where there is none. */
  start: string | null;
  tip: string | null;
  /** The branch's commits since `start`, newest first. */
  held: Commit[];
  logged: LoggedCommit[];
  work: Pick<Work, 'key' | 'startedAt'>[];
}

/** Where writing a branch goes on from. */
interface ResumePoint {
  /** The commits that the branch has for the first of the work. They stay, so that a pushed branch only grows. */
  commits: string[];
  /** What the next one goes on. */
  parent: string | null;
}

/** Throws if the branch is not the kit's to write. */
function resumePoint({ name, run, own, start, tip, held, logged, work }: BranchFacts): ResumePoint {
  if (tip === null || (own && tip === start)) return { commits: [], parent: start };
  const ids = new Set(held.map(({ id }) => id));
  const ours = logged.filter(({ commit }) => ids.has(commit));
  if (ours.length === 0 && !own) {
    throw new InputError(
      `There is a branch ${name} already, which \`branch\` did not make for run ${run}. Give another name.`,
    );
  }
  const found = work.map(({ key }) => ours.find((each) => each.key === key)?.commit);
  const commits = (found.includes(undefined) ? found.slice(0, found.indexOf(undefined)) : found) as string[];
  const last = ours.findLast(({ key }) => key === keyAfter(work, commits.length))?.commit ?? commits.at(-1);
  const parent = last ?? start;
  const above = held.slice(0, last ? held.findIndex(({ id }) => id === parent) : undefined);
  const added = above.filter(({ id }) => !ours.some(({ commit }) => commit === id));
  // The kit's own commits above those that stay were rolled back.
  if (held.length > 0 && added.length === 0) return { commits, parent };

  // What was committed in the run's own worktree before a round began is in the files that this round left.
  const began = Date.parse(work[commits.length]?.startedAt ?? '');
  if (own && held.length > 0 && added.length === above.length && !added.some(({ at }) => at > began)) {
    return { commits, parent: tip };
  }
  throw new InputError(
    `Someone has changed the branch ${name}, so it stays as it is. \`branch\` with another name puts the rounds beside it.`,
  );
}

/** In a worktree of the kit's, a run is complete only while a branch has its work. `problem` says why none has. */
export async function recordBranch(project: Project, id: string, problem: string | undefined): Promise<void> {
  const { repo, store } = project;
  if (!readMark(repo) || id !== store.latestId()) return;
  await store.update(id, (run): { events: RunEvent[] } => {
    if (!problem) return { events: awaitsBranch(run) ? [{ type: 'on-branch' }] : [] };
    const isNews = run.status === 'complete' || (awaitsBranch(run) && run.pause?.why !== problem);
    return { events: isNews ? [{ type: 'off-branch', why: problem }] : [] };
  });
  await publishMemory(project);
}

export function tipProblem(project: Project, { name, tip, differences }: LeftOut): string | undefined {
  if (tip?.passed !== false) return undefined;
  const paths = tellingDifferences(project, differences).map(({ path }) => path);
  return `the branch ${name} fails without ${listSome(paths)}: ${tip.reasons[0]}`;
}
