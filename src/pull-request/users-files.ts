// Commits of what the user did: their edits in a worktree of the kit's, what `--include` names, and a rollback.

import { posix, resolve } from 'node:path';
import { pathMatcher } from '../audit/judge/paths.ts';
import { isKitFile } from '../audit/kit-files.ts';
import { commitAsUser } from '../git/commits.ts';
import { pathsIn } from '../git/contents.ts';
import { repoPath } from '../git/repo-path.ts';
import { asAdded, entriesIn } from '../git/staging.ts';
import { amend, pathsBetween, rawChanges } from '../git/trees.ts';
import type { Audit } from '../journal/results.ts';
import { roundList } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { clip, listSome, oneLine } from '../system/text.ts';
import type { BranchContext } from './context.ts';
import { submoduleOf } from './context.ts';
import { describeDifference, differencesFrom } from './differences.ts';
import { ownMessage } from './message.ts';
import type { Edit, Work } from './work.ts';
import { pathsOf } from './work.ts';

export interface UsersFiles {
  /** The snapshot that holds them. */
  tree: string;
  paths: string[];
  subject: string;
  body: string;
}

const THEIRS = "These are the user's own changes, which the checks ran with. No round made them.";

export const isKitsFile = ({ repo, root }: Project, path: string): boolean =>
  isKitFile(posix.relative(repoPath(repo, root), path));

export async function editedFiles({ project }: BranchContext, edits: Edit[], tree: string): Promise<UsersFiles> {
  const lists = await Promise.all(edits.map(({ from, to }) => pathsBetween(project.repo, from, to)));
  return {
    tree,
    paths: lists.flat().filter((path) => !isKitsFile(project, path)),
    subject: 'Edit by hand between rounds',
    body: THEIRS,
  };
}

/** The files of rolled-back work whose commits cannot come off the branch, as they are in `tree`. */
export async function takenBackFiles({ project }: BranchContext, work: Work[], tree: string): Promise<UsersFiles> {
  const rounds = work.flatMap(({ round }) => round ?? []);
  const subject = `Take back ${rounds.length > 0 ? roundList(rounds) : 'the last changes'}`;
  return { tree, paths: await pathsOf(project.repo, work), subject, body: 'The user rolled this work back.' };
}

/** The audited files that `names`, as typed in the command's folder, stand for. Throws if one cannot go on the branch. */
export async function includedFiles(
  context: BranchContext,
  audit: Audit,
  tip: string,
  names: string[],
): Promise<UsersFiles> {
  const { repo, cwd } = context.project;
  const [differences, audited] = await Promise.all([differencesFrom(context, audit, tip), pathsIn(repo, audit.tree)]);
  const paths = names.flatMap((name) => {
    const matches = pathMatcher(repo, '', [resolve(cwd, name)]);
    const found = differences.filter(({ path }) => matches(path.replace(/\/$/, '')));
    const plain = found.filter(({ why }) => !why);
    if (plain.length > 0 || (found.length === 0 && audited.some(matches))) return plain.map(({ path }) => path);
    const cause = found[0]?.why
      ? `it cannot be committed for you (${describeDifference(found[0])})`
      : 'the audited files have no such file';
    throw new InputError(`--include ${clip(oneLine(name), 200)}: ${cause}.`);
  });
  return {
    tree: audit.tree,
    paths,
    subject: `Add uncommitted changes to ${clip(oneLine(listSome(paths, 1)), 44)}`,
    body: THEIRS,
  };
}

/** Nothing if `parent` has them as they are. */
export async function commitUsersFiles(
  context: BranchContext,
  { tree, paths, subject, body }: UsersFiles,
  parent: string | null,
): Promise<string | undefined> {
  if (paths.length === 0) return undefined;
  const { project, start, hidden, run, style } = context;
  const { repo } = project;
  const [onto, wanted] = [parent ?? start, new Set(paths)];
  const changes = (await rawChanges(repo, onto, tree)).filter(
    ({ path, raw }) => wanted.has(path) && !hidden.has(raw) && submoduleOf(context, path) === undefined,
  );
  const written = changes.filter(({ status }) => status !== 'deleted');
  const [added, committed] = await Promise.all([
    asAdded(repo, { onto, snapshot: tree, trusted: start }, written),
    entriesIn(repo, onto),
  ]);
  const taken = [
    ...changes.filter(({ status }) => status === 'deleted'),
    ...[...added].flatMap(([raw, entry]) => (entry === committed.get(raw) ? [] : { entry })),
  ];
  if (taken.length === 0) return undefined;
  const message = ownMessage(run, subject, body, style);
  return commitAsUser(repo, await amend(repo, onto, taken), { parent, message, date: new Date().toISOString() });
}
