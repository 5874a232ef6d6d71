import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { InputError, messageOf } from '../system/errors.ts';
import { plain } from '../system/text.ts';
import { addAbandon } from './abandon.ts';
import { addDiff } from './diff.ts';
import { addDoctor } from './doctor.ts';
import { addInit } from './init.ts';
import { addLog } from './log.ts';
import { addNote } from './note.ts';
import { addPrune } from './prune.ts';
import { addRollback } from './rollback.ts';
import { addRun } from './run.ts';
import { addStatus } from './status.ts';
import { addStop } from './stop.ts';
import { EXIT } from './terminal.ts';
import { addUninstall } from './uninstall.ts';
import { addVerify } from './verify.ts';
import { addWeb } from './web.ts';

/** Runs one command line. A command sets `process.exitCode` when a check fails or a run is unfinished. */
export async function main(argv: string[]): Promise<void> {
  const program = new Command(manifest.name)
    .description(manifest.description)
    .version(manifest.version)
    // Otherwise a note or a task that begins with `-V` would be taken for the program's own flag.
    .enablePositionalOptions()
    .exitOverride();
  program.addHelpText(
    'after',
    '\nExit codes: 0 success, 1 a failed check or an unfinished run, 2 a usage or set-up error.',
  );
  addInit(program);
  addDoctor(program);
  addUninstall(program);
  addStatus(program);
  addLog(program);
  addDiff(program);
  addVerify(program);
  addRollback(program);
  addAbandon(program);
  addPrune(program);
  addRun(program);
  addNote(program);
  addStop(program);
  addWeb(program);
  try {
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
      return;
    }
    const unexpected = error instanceof InputError ? '' : 'unexpected failure: ';
    process.stderr.write(`${manifest.name}: ${unexpected}${plain(messageOf(error))}\n`);
    process.exitCode = EXIT.usage;
  }
}
