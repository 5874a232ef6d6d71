import type { Command } from 'commander';
import { patchBetween } from '../git/trees.ts';
import { findProject, type Project } from '../project/project.ts';
import { presentTree } from '../recovery/last-sign.ts';
import type { RoundReport } from '../report/round.ts';
import { PRESENT } from '../report/round.ts';
import type { RunReport } from '../report/run.ts';
import { InputError } from '../system/errors.ts';
import { plain } from '../system/text.ts';
import { chosenRound, chosenRun, RUN_OPTION } from './selection.ts';
import { paint, print } from './terminal.ts';

interface Options {
  run?: string;
  own?: boolean;
  stat?: boolean;
  unverified?: boolean;
}

async function ends(
  project: Project,
  run: RunReport,
  round: string | undefined,
  options: Options,
): Promise<[string, string]> {
  const { baseline, checkpoint, status } = run;
  const present = (of?: RoundReport) => presentTree(project.repo, run, of);
  if (round === undefined) {
    if (options.own) throw new InputError('--own is about one round. Give its number.');
    if (options.unverified) return [checkpoint.tree, await present()];
    return [baseline.tree, status === 'open' || status === 'paused' ? await present() : checkpoint.tree];
  }
  const chosen = chosenRound(run, round);
  const { n, verdict, audit, trees } = chosen;
  if (trees.end === null) {
    throw new InputError(
      `Round ${n} was ${verdict} before its tree was saved. Its changes are part of the next round's diff.`,
    );
  }
  if (audit?.own && !options.own) console.error(`Round ${n} began on unverified work, which --own leaves out.`);
  return [options.own ? trees.start : trees.base, trees.end === PRESENT ? await present(chosen) : trees.end];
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
    .option('--own', 'leave out the unverified work that the round began on')
    .option('--stat', 'list the files only')
    .option('--unverified', 'show what has changed since the last checkpoint')
    .option(...RUN_OPTION)
    .action(async (round: string | undefined, options: Options) => {
      const project = await findProject(process.cwd());
      const run = chosenRun(project, options.run);
      const { id } = run;
      if (project.store.isPruned(id))
        throw new InputError(`Run ${id} was pruned, so its checkpoints are gone. \`log\` still has its record.`);
      const [from, to] = await ends(project, run, round, options);
      const patch = await patchBetween(project.repo, from, to, [options.stat ? '--stat' : '-p']);
      // Line by line, because a carriage return inside one must not start a line of its own.
      const rows = patch.replace(/\n$/, '').split('\n');
      print(patch ? rows.map((row) => colour(plain(row.replaceAll('\r', '')))).join('\n') : 'No changes.');
    });
}
