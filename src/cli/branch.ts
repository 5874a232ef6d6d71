import type { Command } from 'commander';
import { findProject, type Project } from '../project/project.ts';
import { type Branch, makeBranch } from '../pull-request/branch.ts';
import { describeLeftOut } from '../pull-request/left-out.ts';
import type { RunReport } from '../report/run.ts';
import { clip, count, lines, oneLine } from '../system/text.ts';
import { chosenRun, RUN_OPTION } from './selection.ts';
import { paint, print, printJson } from './terminal.ts';

function describe(project: Project, branch: Branch, { id, status }: RunReport): string {
  const { name, commits, moved, replaced } = branch;
  const leftOut = describeLeftOut(project, branch);
  const warning = (text: string) => paint('yellow', oneLine(text));
  return lines(
    ...commits.map(({ id, step }) => `${paint('dim', id.slice(0, 8))}  ${clip(oneLine(step), 100)}`),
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
    .option('--json', 'print the commits as JSON')
    .action(async (name: string, options: { run?: string; json?: boolean }) => {
      const project = await findProject(process.cwd());
      const run = chosenRun(project, options.run);
      const branch = await makeBranch(project, run.id, name);
      if (options.json) printJson(branch);
      else print(describe(project, branch, run));
    });
}
