import type { Command } from 'commander';
import { findProject } from '../project/project.ts';
import { type Abandonment, abandon } from '../recovery/abandon.ts';
import { activeRunner, agentEnds } from '../runner/control.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { clip, count, lines, oneLine } from '../system/text.ts';
import { chosenId } from './selection.ts';
import { print } from './terminal.ts';

const FILES_STAY = `Your files are as they were. ${advice('rollback')} can still take them to a checkpoint, until the next run opens.`;

function describe(result: Abandonment, isLatest: boolean): string {
  const { run } = result;
  switch (result.outcome) {
    case 'nothing':
      return `Nothing to abandon: ${run ? `run ${run.id} is ${run.status}` : 'there is no run here'}.`;
    case 'abandoned':
      return lines(
        `Abandoned run ${result.run.id}: ${clip(oneLine(result.run.goal), 200)}`,
        result.interrupted !== null &&
          `Round ${result.interrupted} was running and is now INTERRUPTED. Stop its executor with Esc in its session.`,
        result.halfRestored && 'A rollback was cut short, and the tree is still half restored.',
        FILES_STAY,
      );
    case 'set-aside':
      return lines(
        `The run's journal was damaged, so the run is abandoned. The journal is kept unchanged, as ${oneLine(result.journal)}`,
        run
          ? `Up to the damage it holds ${count(run.passes, 'verified round')}. ${isLatest ? FILES_STAY : 'Your files and the later runs are as they were.'}`
          : 'None of it could be read. Your files are as they were.',
        'All its checkpoints are still there: `git for-each-ref refs/lh` lists them.',
      );
  }
}

export function addAbandon(program: Command): void {
  program
    .command('abandon')
    .description('end the unfinished run, and leave the files as they are')
    .option('--run <id>', 'an earlier run whose journal is damaged')
    .option('-y, --yes', 'accepted for scripts; abandon asks nothing')
    .action(async (options: { run?: string }) => {
      const project = await findProject(process.cwd());
      const id = options.run === undefined ? undefined : chosenId(project, options.run);
      if (id !== undefined && id !== project.store.latestId())
        return print(describe(await abandon(project, id), false));
      if (activeRunner(project)) throw new InputError(`\`run\` is at work here. End it first with ${advice('stop')}.`);
      await agentEnds(project);
      print(describe(await abandon(project, id), true));
    });
}
