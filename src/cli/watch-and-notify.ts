import type { Command } from 'commander';
import { readMark } from '../git/run-worktrees.ts';
import { WATCH_COMMAND } from '../loop/notifier.ts';
import { findProject } from '../project/project.ts';
import { watchAndNotify } from '../runner/notify.ts';
import { adviseFor } from '../system/self.ts';

/** Only the kit starts this, by `startWatcher`. */
export function addWatchAndNotify(program: Command): void {
  program
    .command(WATCH_COMMAND, { hidden: true })
    .argument('<order>')
    .action(async (order: string) => {
      const { notifier, watched } = JSON.parse(order);
      const project = await findProject(process.cwd());
      const mark = readMark(project.repo);
      if (mark) adviseFor(mark.name);
      await watchAndNotify(project, notifier, watched);
    });
}
