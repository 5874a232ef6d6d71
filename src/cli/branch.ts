import type { Command } from 'commander';
import { subjectsOf } from '../git/commits.ts';
import { readMark } from '../git/run-worktrees.ts';
import { findProject, type Project } from '../project/project.ts';
import { type Branch, commitsOf, makeBranch, recordBranch, tipProblem } from '../pull-request/branch.ts';
import { describeLeftOut } from '../pull-request/left-out.ts';
import type { RunReport } from '../report/run.ts';
import { count, lines, oneLine } from '../system/text.ts';
import { SANDBOX_OPTION, sandboxFor } from './sandbox-option.ts';
import { chosenId, chosenRun, RUN_OPTION } from './selection.ts';
import { EXIT, paint, print, printJson } from './terminal.ts';

interface Options {
  run?: string;
  include?: string[];
  sandbox: boolean;
  json?: boolean;
}

const oneMore = (path: string, earlier: string[] = []): string[] => [...earlier, path];

async function describe(project: Project, branch: Branch, { id, status }: RunReport): Promise<string> {
  const { name, moved, replaced } = branch;
  const commits = commitsOf(branch);
  const subjects = await subjectsOf(project.repo, commits);
  const leftOut = describeLeftOut(project, branch);
  const warning = (text: string) => paint('yellow', text.split('\n').map(oneLine).join('\n'));
  return lines(
    ...commits.map((commit, at) => `${paint('dim', commit.slice(0, 8))}  ${oneLine(subjects[at] ?? '')}`),
    `${oneLine(name)} ${moved ? 'has' : 'already has'} ${count(commits.length, 'commit')} of run ${id}, which is ${status}.`,
    replaced && warning(`Rolled-back rounds are off the branch, so a push needs --force. It was at ${replaced}.`),
    leftOut && warning(leftOut),
  );
}

export function addBranch(program: Command): void {
  program
    .command('branch')
    .description('put the passed rounds on a branch, a commit each; HEAD, the index and your files stay as they are')
    .argument('<name>', 'a new branch, or one that this command made for the run')
    .option(...RUN_OPTION)
    .option('--include <path>', 'take in an uncommitted file of yours that the checks ran with; repeatable', oneMore)
    .option(...SANDBOX_OPTION)
    .option('--json', 'print the commits as JSON')
    .action(async (name: string, options: Options) => {
      const project = await findProject(process.cwd());
      const id = chosenId(project, options.run);
      const auditor = async () => ({
        project,
        sandbox: await sandboxFor(project, options.sandbox),
        logs: project.store.logs(id),
        turn: null,
      });
      const own = readMark(project.repo)?.name === name;
      const branch = await makeBranch(project, id, name, { own, include: options.include, auditor });
      const problem = tipProblem(project, branch);
      await recordBranch(project, id, problem);
      if (options.json) printJson(branch);
      else print(await describe(project, branch, chosenRun(project, id)));
      if (problem) process.exitCode = EXIT.failed;
    });
}
