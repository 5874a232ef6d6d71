import type { Command } from 'commander';
import { reportText } from '../pull-request/report.ts';
import { readCalls } from '../run/calls.ts';
import { findProject } from '../run/project.ts';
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
      print(reportText(history, call?.endedAt && call.endedAt >= updatedAt ? call.ending?.why : ''));
    });
}
