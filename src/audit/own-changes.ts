import { type Change, hasObject, pathsBetween } from '../git/trees.ts';
import type { Project } from '../run/project.ts';
import type { Base } from '../run/results.ts';
import { installedPaths } from './protection/installation.ts';

/** The changes that are an agent's: not `init`'s, and not what the checks wrote, now or before the work began. */
export async function ownChanges<T extends Change>(
  project: Project,
  base: Pick<Base, 'tree' | 'rewritten'>,
  tree: string,
  changes: T[],
  byproducts: { has(path: string): boolean },
): Promise<T[]> {
  const installed = await installedPaths(project, base.tree, tree, changes);
  const rewritten = base.rewritten && (await hasObject(project.repo, base.rewritten)) ? base.rewritten : undefined;
  const since = rewritten && new Set(await pathsBetween(project.repo, rewritten, tree));
  return changes.filter(({ path }) => !byproducts.has(path) && !installed.has(path) && (!since || since.has(path)));
}
