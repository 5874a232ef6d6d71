import type { Command } from 'commander';
import { findProject } from '../project/project.ts';
import { latestBranch } from '../pull-request/left-out.ts';
import { withRelativePaths } from '../pull-request/relative-paths.ts';
import { leftOutSection, reportText } from '../pull-request/report.ts';
import { chosenRun, RUN_OPTION } from './selection.ts';
import { print } from './terminal.ts';

export function addReport(program: Command): void {
  program
    .command('report')
    .description('print the run as Markdown, for `gh pr create --body-file -`')
    .option(...RUN_OPTION)
    .action(async (options: { run?: string }) => {
      const project = await findProject(process.cwd());
      const run = chosenRun(project, options.run);
      const told = withRelativePaths(project.repo, { run, branch: await latestBranch(project, run.id) });
      print(reportText(told.run, told.branch && leftOutSection(project, told.branch)));
    });
}
