import type { Command } from 'commander';
import { readCalls } from '../journal/calls.ts';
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
      const history = chosenRun(project, options.run);
      const { id, updatedAt } = history.run;
      const call = readCalls(project).findLast(({ run }) => run === id);
      // The run may have gone on in a session of the user's own since.
      const why = call?.endedAt && call.endedAt >= updatedAt ? call.ending?.why : '';
      const told = withRelativePaths(project.repo, { history, why, branch: await latestBranch(project, id) });
      print(reportText(told.history, told.why, told.branch && leftOutSection(project, told.branch)));
    });
}
