import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { withDiskState } from '../system/disk.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { guardPath, shellFolders } from '../system/search-path.ts';
import { adviseStartingBy, DIST } from '../system/self.ts';
import { starter } from '../system/starter.ts';
import { plain } from '../system/text.ts';
import { EXIT } from './terminal.ts';
import { addWorktreeOption, adviseAsAsked } from './worktree-option.ts';

/** In the order that `--help` lists them. Loading them all takes longer than most of them take to run. */
const COMMANDS = new Map<string, (dist: string) => Promise<(program: Command) => void>>([
  ['init', async (dist) => (await import('./init.ts')).addInit.bind(null, dist)],
  ['doctor', async (dist) => (await import('./doctor.ts')).addDoctor.bind(null, dist)],
  ['uninstall', async () => (await import('./uninstall.ts')).addUninstall],
  ['status', async () => (await import('./status.ts')).addStatus],
  ['log', async () => (await import('./log.ts')).addLog],
  ['diff', async () => (await import('./diff.ts')).addDiff],
  ['verify', async () => (await import('./verify.ts')).addVerify],
  ['branch', async () => (await import('./branch.ts')).addBranch],
  ['report', async () => (await import('./report.ts')).addReport],
  ['rollback', async () => (await import('./rollback.ts')).addRollback],
  ['abandon', async () => (await import('./abandon.ts')).addAbandon],
  ['prune', async () => (await import('./prune.ts')).addPrune],
  ['run', async () => (await import('./run.ts')).addRun],
  ['note', async () => (await import('./note.ts')).addNote],
  ['lessons', async () => (await import('./lessons.ts')).addLessons],
  ['stop', async () => (await import('./stop.ts')).addStop],
  ['web', async () => (await import('./web.ts')).addWeb],
  ['watch-and-notify', async () => (await import('./watch-and-notify.ts')).addWatchAndNotify],
]);

/** `dist` holds the build that `init` installs. With the name of a command, only that one is loaded. */
export async function createProgram(dist: string, only = ''): Promise<Command> {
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
  const named = COMMANDS.get(only);
  for (const load of named ? [named] : COMMANDS.values()) (await load(dist))(program);
  program.commands.forEach(addWorktreeOption);
  return program;
}

/** Runs one command line. A command sets `process.exitCode` when a check fails or a run is unfinished. */
export async function main(argv: string[], dist = DIST): Promise<void> {
  adviseStartingBy((cwd, isInit) => starter(DIST, cwd, shellFolders(), isInit));
  adviseAsAsked(argv.slice(3));
  const program = await createProgram(dist, argv[2]);
  try {
    guardPath();
    await program.parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
      return;
    }
    const message = withDiskState(error, '.');
    const unexpected = error instanceof InputError || message !== messageOf(error) ? '' : 'unexpected failure: ';
    process.stderr.write(`${manifest.name}: ${unexpected}${plain(message)}\n`);
    process.exitCode = EXIT.usage;
  }
}
