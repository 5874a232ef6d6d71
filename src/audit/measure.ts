import { snapshot } from '../git/snapshot.ts';
import { changesBetween } from '../git/trees.ts';
import type { Command, CommandResult } from '../run/results.ts';
import { type Running, runAll } from './commands.ts';
import type { Site } from './site.ts';

export interface Measurement {
  results: CommandResult[];
  /** The tree that the commands left. */
  after: string;
  /** Files that appeared while they ran. */
  created: string[];
  /** Files that were there before, and changed or went while they ran. */
  disturbed: string[];
}

/** Runs commands on the working tree, which must be `tree`, and tells what they did to it. */
export async function measure(
  site: Site,
  commands: Command[],
  tree: string,
  base: string,
  isFailure?: Running['isFailure'],
): Promise<Measurement> {
  const { repo } = site.project;
  const results = await runAll(site, commands, { tree, isFailure });
  const after = results.some(({ reused }) => !reused) ? (await snapshot(repo, base)).tree : tree;
  const written = await changesBetween(repo, tree, after);
  const paths = (added: boolean) =>
    written.filter(({ status }) => (status === 'added') === added).map(({ path }) => path);
  return { results, after, created: paths(true), disturbed: paths(false) };
}
