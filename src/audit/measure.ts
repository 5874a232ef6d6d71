import { snapshot } from '../git/snapshot.ts';
import { changesBetween } from '../git/trees.ts';
import type { Command, CommandResult } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { type Running, runAll } from './commands.ts';
import type { Byproducts } from './judge/byproducts.ts';

export interface Measurement {
  /** The tree that the results are for, and the one that the commands left. */
  tree: string;
  after: string;
  results: CommandResult[];
  /** Files that the commands changed, removed or made, and that are no by-products. */
  moved: string[];
  /** What the snapshot `after` withholds, unless no command had to run. */
  withheld?: string[];
}

export interface Measuring extends Omit<Running, 'tree'> {
  base: string;
  byproducts: Byproducts;
  /** Whether these commands have just run, and changed the files that are listed. */
  again?: string[];
}

/** Runs commands on the working tree, which must be `tree`, and tells what they did to it. */
export async function measure(
  auditor: Auditor,
  commands: Command[],
  tree: string,
  how: Measuring,
): Promise<Measurement> {
  const { repo } = auditor.project;
  const results = await runAll(auditor, commands, { ...how, tree });
  const seen = results.some(({ reused }) => !reused) ? await snapshot(repo, how.base) : undefined;
  const after = seen?.tree ?? tree;
  const written = await changesBetween(repo, tree, after);
  const moved = written.filter((change) => !how.byproducts.admit(change, how.again?.includes(change.path) ?? false));
  return { tree, after, results, moved: moved.map(({ path }) => path), withheld: seen?.withheld };
}
