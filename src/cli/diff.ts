import type { Command } from 'commander';
import { snapshot } from '../git/snapshot.ts';
import { patchBetween } from '../git/trees.ts';
import type { History } from '../run/journal/store.ts';
import { findProject, type Project } from '../run/project.ts';
import { isUnfinished } from '../run/state.ts';
import { InputError } from '../system/errors.ts';
import { plain } from '../system/text.ts';
import { chosenRound, chosenRun, RUN_OPTION } from './selection.ts';
import { paint, print } from './terminal.ts';

interface Options {
  run?: string;
  stat?: boolean;
  unverified?: boolean;
}

async function ends(
  project: Project,
  history: History,
  round: string | undefined,
  options: Options,
): Promise<[string, string]> {
  const { run } = history;
  const present = async () => (await snapshot(project.repo, run.base.tree)).tree;
  if (round === undefined) {
    if (options.unverified) return [run.base.tree, await present()];
    return [run.baseline.tree, isUnfinished(run) ? await present() : run.base.tree];
  }
  const { n, base, saved, verdict } = chosenRound(history, round);
  if (saved) return [base.tree, saved.tree];
  if (n === history.rounds.length && isUnfinished(run)) return [base.tree, await present()];
  throw new InputError(
    `Round ${n} was ${verdict} before its tree was saved. Its changes are part of the next round's diff.`,
  );
}

function colour(line: string): string {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return paint('bold', line);
  if (line.startsWith('@@')) return paint('cyan', line);
  return line.startsWith('+') ? paint('green', line) : line.startsWith('-') ? paint('red', line) : line;
}

export function addDiff(program: Command): void {
  program
    .command('diff')
    .description('show what the run changed, or one round of it')
    .argument('[round]', "a round's number")
    .option('--stat', 'list the files only')
    .option('--unverified', 'show what has changed since the last checkpoint')
    .option(...RUN_OPTION)
    .action(async (round: string | undefined, options: Options) => {
      const project = await findProject(process.cwd());
      const history = chosenRun(project, options.run);
      const { id } = history.run;
      if (project.store.isPruned(id))
        throw new InputError(`Run ${id} was pruned, so its checkpoints are gone. \`log\` still has its record.`);
      const [from, to] = await ends(project, history, round, options);
      const patch = await patchBetween(project.repo, from, to, [options.stat ? '--stat' : '-p']);
      // Line by line, because a carriage return inside one must not start a line of its own.
      const rows = patch.replace(/\n$/, '').split('\n');
      print(patch ? rows.map((row) => colour(plain(row.replaceAll('\r', '')))).join('\n') : 'No changes.');
    });
}
