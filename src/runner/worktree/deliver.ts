import { readMark } from '../../git/run-worktrees.ts';
import type { Project } from '../../project/project.ts';
import { commitsOf, makeBranch, recordBranch, tipProblem } from '../../pull-request/branch.ts';
import { describeLeftOut } from '../../pull-request/left-out.ts';
import { messageOf } from '../../system/errors.ts';
import { capitalised, count, lines, oneLine } from '../../system/text.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import type { Delivery } from '../result.ts';

/**
 * In a worktree of the kit's, puts the passed rounds on its branch. With an `auditor`, a branch that differs from the
 * audited files is audited too. A complete run whose branch lacks a round, or fails, is paused.
 */
export async function deliver(
  project: Project,
  id: string | undefined,
  auditor?: Auditor,
): Promise<Delivery | undefined> {
  const { repo } = project;
  const mark = readMark(repo);
  if (!mark || id === undefined) return undefined;
  const where = `The worktree is ${repo.root}.`;
  let [delivery, problem]: [Delivery?, string?] = [];
  try {
    const branch = await makeBranch(project, id, mark.name, { own: true, auditor: auditor && (async () => auditor) });
    const held = `The branch ${mark.name} has ${count(commitsOf(branch).length, 'commit')} of this run. ${where}`;
    [delivery, problem] = [
      { branch, text: lines(held, describeLeftOut(project, branch)) },
      tipProblem(project, branch),
    ];
  } catch (error) {
    problem = `the rounds are NOT all on the branch ${mark.name}: ${oneLine(messageOf(error))}`;
    delivery = { text: `${capitalised(problem)} ${where}` };
  }
  await recordBranch(project, id, problem);
  return delivery;
}
