// Whose change is whose.

import { type Change, changesBetween, hasObject, pathsBetween, withRenames } from '../git/trees.ts';
import type { Audit, ChangeList } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { installedPaths } from './installation.ts';
import type { Byproducts } from './judge/byproducts.ts';
import type { AuditRules } from './rules.ts';
import type { Facts } from './stage.ts';

const MAX_CHANGES_KEPT = 100;

/** The changes since the base that are an agent's: not `init`'s, and not what the checks wrote, now or before the work. */
export async function agentsChanges<T extends Change>(
  { project }: Pick<Auditor, 'project'>,
  { base }: Pick<AuditRules, 'base'>,
  tree: string,
  changes: T[],
  byproducts: Pick<Byproducts, 'has'>,
): Promise<T[]> {
  const installed = await installedPaths(project, base.tree, tree, changes);
  const rewritten = base.rewritten && (await hasObject(project.repo, base.rewritten)) ? base.rewritten : undefined;
  const since = rewritten && new Set(await pathsBetween(project.repo, rewritten, tree));
  return changes.filter(({ path }) => !byproducts.has(path) && !installed.has(path) && (!since || since.has(path)));
}

/** The agents' changes for the record. A round that began on unverified work gets a list of its own beside them. */
export async function changeLists(facts: Facts): Promise<Pick<Audit, keyof ChangeList | 'own'>> {
  const { auditor, rules, tree, byAgents, byproducts } = facts;
  const { repo } = auditor.project;
  const { base, round: { start = base.tree } = {} } = rules;
  const list = async (from: string, changes: Change[]): Promise<ChangeList> => {
    const named = await withRenames(repo, from, tree, changes);
    return { changes: named.slice(0, MAX_CHANGES_KEPT), changed: named.length };
  };
  const all = await list(base.tree, byAgents);
  if (start === base.tree) return all;
  const earlier = await agentsChanges(auditor, rules, start, await changesBetween(repo, base.tree, start), byproducts);
  if (earlier.length === 0) return all;
  const paths = new Set([...byAgents, ...earlier].map(({ path }) => path));
  const own = (await changesBetween(repo, start, tree)).filter(({ path }) => paths.has(path));
  return { ...all, own: await list(start, own) };
}
