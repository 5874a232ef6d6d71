import type { Command } from 'commander';
import { WATCH_COMMAND } from '../run/notifier.ts';
import { findProject } from '../run/project.ts';
import { readMark } from '../run/worktrees.ts';
import { adviseFor } from '../system/self.ts';
import { watchAndNotify } from '../unattended/notify.ts';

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
