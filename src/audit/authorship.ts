// Whose change is whose.

import type { Repository } from '../git/repository.ts';
import { type Change, changesBetween, hasObject, pathsBetween, withRenames } from '../git/trees.ts';
import { versionsBetween } from '../git/versions.ts';
import type { Audit, ChangeList } from '../journal/results.ts';
import { isOfKind } from '../toolchains/lookup.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { installedPaths } from './installation.ts';
import type { Byproducts } from './judge/byproducts.ts';
import { differInStamps } from './judge/byproducts.ts';
import { isSource } from './judge/test-files.ts';
import { essence } from './judge/weakening.ts';
import type { AuditRules } from './rules.ts';
import type { Facts } from './stage.ts';

const MAX_CHANGES_KEPT = 100;

/** Those of these files in which the two trees have texts that are not `alike`. */
async function unlike(repo: Repository, [from, to]: [string, string], paths: string[], alike: typeof differInStamps) {
  const files = paths.length > 0 ? await versionsBetween(repo, from, to, (path) => paths.includes(path)) : [];
  return files.flatMap(({ path, before, after }) =>
    paths.includes(path) && !(before && after && alike(before.text, after.text)) ? path : [],
  );
}

/**
 * The changes since the base that are an agent's: not `init`'s, and not what the checks wrote, now or before the work.
 * Where the checks have built something and the agent has changed nothing else, that is what the round was to build.
 */
export async function agentsChanges<T extends Change>(
  { project }: Pick<Auditor, 'project'>,
  { base }: Pick<AuditRules, 'base'>,
  tree: string,
  changes: T[],
  byproducts: Pick<Byproducts, 'has'>,
): Promise<T[]> {
  const { repo } = project;
  const installed = await installedPaths(project, base.tree, tree, changes);
  const stamped = changes.flatMap(({ path, status }) =>
    byproducts.has(path) && status === 'modified' && (isSource(path) || isOfKind('setUp', path)) ? path : [],
  );
  const rewritten = base.rewritten && (await hasObject(repo, base.rewritten)) ? base.rewritten : undefined;
  const edited = await unlike(repo, [rewritten ?? base.tree, tree], stamped, differInStamps);
  const all = changes.filter(({ path }) => (!byproducts.has(path) || edited.includes(path)) && !installed.has(path));
  if (!rewritten) return all;
  const since = new Set(await pathsBetween(repo, rewritten, tree));
  const own = all.filter(({ path }) => since.has(path));
  if (own.length > 0) return own;
  const paths = all.map(({ path }) => path);
  const built = await unlike(repo, [base.tree, tree], paths, (one, other) => essence(one) === essence(other));
  return all.filter(({ path }) => built.includes(path));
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
