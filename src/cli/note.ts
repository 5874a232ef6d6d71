import type { Command } from 'commander';
import { leaveNote, type NotePlace } from '../project/notes.ts';
import { findProject } from '../project/project.ts';
import { publishMemory } from '../project/state-folder.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { print } from './terminal.ts';

const FATES: Record<NotePlace, string> = {
  'in-run': 'The next round gets it.',
  'too-late': 'The run has just ended, so only a follow-up would get it.',
  waiting: 'No run is open, so the first round of the next one gets it.',
};

export function addNote(program: Command): void {
  program
    .command('note')
    .description('leave a note for the next round, in `run` or in plain `codex` or `claude`')
    .argument('<text...>', 'what the next round should know')
    // A note may well begin with a dash, or name a flag.
    .allowUnknownOption()
    .action(async (words: string[]) => {
      const project = await findProject(process.cwd());
      if (!project.installed) throw new InputError(`The kit is not installed here. Run ${advice('init')}.`);
      const where = await leaveNote(project, words.join(' '));
      await publishMemory(project);
      print(`Noted. ${FATES[where]}`);
    });
}
