// Writing on a branch that others have changed. A commit holds whole files, so it must not go on top of a version of
// one that the run has never had.

import { fromRaw, toRaw } from '../git/git.ts';
import { snapshot } from '../git/snapshot.ts';
import { entriesIn } from '../git/staging.ts';
import { pathsBetween } from '../git/trees.ts';
import { InputError } from '../system/errors.ts';
import { listSome, oneLine } from '../system/text.ts';
import type { LoggedCommit } from './branch-log.ts';
import type { BranchContext } from './context.ts';
import { uncommitted } from './differences.ts';
import type { VerifiedWork, Work } from './work.ts';
import { pathsOf } from './work.ts';

/** Those of `paths` in which a commit differs from a snapshot. */
async function differingPaths(
  context: BranchContext,
  commit: string,
  tree: string,
  paths: string[],
): Promise<string[]> {
  if (paths.length === 0) return [];
  const { repo } = context.project;
  const raws = new Set(paths.map(toRaw));
  const [committed, all] = await Promise.all([entriesIn(repo, commit), entriesIn(repo, tree)]);
  const files = new Map([...all].filter(([raw]) => raws.has(raw)));
  const changed = new Set(await uncommitted(context, commit, tree, [committed, files]));
  return [...raws].filter((raw) => changed.has(raw) || (committed.has(raw) && !files.has(raw))).map(fromRaw);
}

/** The files that `commit` has in a version which none of the run's trees has. A hidden file is never committed whole. */
async function unseenVersions(
  context: BranchContext,
  { run, work, rolledBack }: VerifiedWork,
  commit: string,
): Promise<string[]> {
  const { project, start, hidden } = context;
  const trees = [
    run.base.tree,
    ...[...rolledBack, ...work].reverse().flatMap(({ audit, base }) => [audit.tree, base.tree]),
  ];
  let paths = (await pathsBetween(project.repo, start, commit)).filter((path) => !hidden.has(toRaw(path)));
  for (const tree of new Set(trees)) paths = await differingPaths(context, commit, tree, paths);
  return paths;
}

/** Throws unless the branch is one that the kit made for this run, and that still has some of its work. */
export async function requireOurs(
  context: BranchContext,
  verified: VerifiedWork,
  name: string,
  tip: string,
  logged: LoggedCommit[],
) {
  const { project, start, run } = context;
  const given = [...verified.rolledBack, ...verified.work].filter(({ key }) => logged.some((each) => each.key === key));
  const [ours, changed] = [await pathsOf(project.repo, given), await pathsBetween(project.repo, start, tip)];
  if (ours.some((path) => changed.includes(path)) || logged.some(({ commit }) => commit === tip)) return;
  throw new InputError(
    `There is a branch ${name} already, which \`branch\` did not make for run ${run}. Give another name.`,
  );
}

/**
 * The files that someone else's commit has changed since the run had them, and that stay as that has them. In the kit's
 * own worktree such a commit came from the run's own files. Elsewhere it may not be written over, so this throws.
 */
export async function sparedBy(
  context: BranchContext,
  verified: VerifiedWork,
  branch: { name: string; own: boolean; commit: string },
  due: Work[],
) {
  const { repo } = context.project;
  const { name, own, commit } = branch;
  const unseen = await unseenVersions(context, verified, commit);
  if (own) {
    const { tree } = await snapshot(repo, verified.run.base.tree);
    const overtaken = await differingPaths(context, commit, tree, unseen);
    return new Set(unseen.filter((path) => !overtaken.includes(path)));
  }
  const clashes = (await pathsOf(repo, due)).filter((path) => unseen.includes(path));
  if (clashes.length === 0) return new Set<string>();
  throw new InputError(
    `The branch ${name} has changes to ${oneLine(listSome(clashes))} that the run's files lack, so it stays as it is. \`branch\` with another name puts the rounds beside it.`,
  );
}
