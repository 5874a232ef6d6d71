import { commitOf, emptyTree, headAt, recentSubjects } from '../git/commits.ts';
import { submodulesOf } from '../git/staging.ts';
import { indexFlags } from '../git/user-index.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { within } from '../system/folders.ts';
import type { Style } from './message.ts';
import type { VerifiedWork } from './work.ts';

/** What all the commits of one run have in common. */
export interface BranchContext {
  project: Project;
  run: string;
  /** The commit where the run began, if there was one. */
  head: string | null;
  /** The same, or else the empty tree. */
  start: string;
  style: Style;
  submodules: string[];
  /** The raw paths in the user's index, and those of them that are `skip-worktree` or `assume-unchanged`. */
  tracked: Set<string>;
  hidden: Set<string>;
}

/** Journals of the first release do not hold the commit. */
async function headOf({ repo }: Project, { opened: { id, head }, run }: VerifiedWork): Promise<string | null> {
  if (head === undefined) return headAt(repo, run.openedAt);
  if (head === null || (await commitOf(repo, head))) return head;
  throw new InputError(`Run ${id} began on commit ${head}, which git no longer has.`);
}

export async function contextOf(project: Project, verified: VerifiedWork): Promise<BranchContext> {
  const head = await headOf(project, verified);
  const start = head ?? (await emptyTree(project.repo));
  const [submodules, flags] = await Promise.all([submodulesOf(project.repo, start), indexFlags(project.repo)]);
  const hidden = new Set([...flags].flatMap(([path, own]) => (own.length > 0 ? path : [])));
  const style = {
    subjects: head ? await recentSubjects(project.repo, head, 20) : [],
    request: verified.usersWords.join('\n'),
  };
  return { project, run: verified.run.id, head, start, style, submodules, tracked: new Set(flags.keys()), hidden };
}

export const submoduleOf = ({ submodules }: BranchContext, path: string): string | undefined =>
  submodules.find((folder) => within(folder, path));
