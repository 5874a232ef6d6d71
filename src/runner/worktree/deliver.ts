import { readMark } from '../../git/run-worktrees.ts';
import type { Project } from '../../project/project.ts';
import { makeBranch } from '../../pull-request/branch.ts';
import { describeLeftOut } from '../../pull-request/left-out.ts';
import { messageOf } from '../../system/errors.ts';
import { count, lines, oneLine } from '../../system/text.ts';
import type { Delivery } from '../result.ts';

/** In a worktree of the kit's, puts the passed rounds on its branch. A failure leaves the run's own outcome as it is. */
export async function deliver(project: Project, id: string | undefined): Promise<Delivery | undefined> {
  const { repo } = project;
  const mark = readMark(repo);
  if (!mark || id === undefined) return undefined;
  const where = `The worktree is ${repo.root}.`;
  try {
    const branch = await makeBranch(project, id, mark.name, { own: true });
    const text = lines(
      `The branch ${mark.name} has ${count(branch.commits.length, 'commit')} of this run. ${where}`,
      describeLeftOut(project, branch),
    );
    return { branch, text };
  } catch (error) {
    return { text: `The rounds are NOT all on the branch ${mark.name}: ${oneLine(messageOf(error))} ${where}` };
  }
}
