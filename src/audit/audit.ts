import { MAX_FILE_BYTES, type Snapshot, snapshot } from '../git/snapshot.ts';
import { type Change, changesBetween } from '../git/trees.ts';
import type { Audit, CommandResult } from '../run/results.ts';
import { listSome } from '../system/text.ts';
import { checkCommands, criterionCommands } from './commands.ts';
import { type Findings, merge, obstacleIn, withoutRepeats } from './findings.ts';
import { measure } from './measure.ts';
import { pathMatcher } from './paths.ts';
import { installedPaths } from './protection/installation.ts';
import { judgeProtection } from './protection.ts';
import { failureOf, judgeResults, pairUp } from './regression.ts';
import { keepForReuse } from './reuse.ts';
import type { Site } from './site.ts';
import type { Terms } from './terms.ts';
import { judgeTests } from './test-changes.ts';

const MAX_CHANGES_KEPT = 100;

/** Snapshots the working tree, runs the commands on it, and compares it with the base. */
export async function audit(site: Site, terms: Terms): Promise<Audit> {
  const { repo } = site.project;
  const { base, policy } = terms;
  const commands = [...criterionCommands(terms.criteria, policy), ...checkCommands(site.project, policy)];
  const byproducts = new Set(terms.byproducts);
  const attempt = async (tree: string) => {
    const everyChange = await changesBetween(repo, base.tree, tree);
    const isFailure = (result: CommandResult) =>
      Boolean(failureOf(pairUp(site.logs, result, base.checks), everyChange));
    const { results, after, created, disturbed } = await measure(site, commands, tree, base.tree, isFailure);
    for (const path of created) byproducts.add(path);
    return { tree, everyChange, results, after, disturbed: disturbed.filter((path) => !byproducts.has(path)) };
  };
  const first = await snapshot(repo, base.tree);
  let last = await attempt(first.tree);
  // The results are for no single tree if it moved under them. A formatter settles on the second try.
  if (last.disturbed.length > 0) last = await attempt(last.after);
  const { tree, everyChange, results, disturbed } = last;
  const pairs = results.map((result) => pairUp(site.logs, result, base.checks));
  const failed = pairs.filter((pair) => failureOf(pair, everyChange)).map(({ now }) => now);
  const sound = results.filter(({ log }) => !failed.some((failure) => failure.log === log));
  if (disturbed.length === 0) keepForReuse(site, tree, sound);
  const installed = await installedPaths(site.project, base.tree, tree, everyChange);
  const changes = everyChange.filter(({ path }) => !byproducts.has(path) && !installed.has(path));
  const created = [...byproducts].filter((path) => !terms.byproducts.includes(path));
  const findings = merge(
    judgeResults(pairs, everyChange),
    await judgeTests(site, terms, { tree, changes: everyChange, byproducts, pairs, failed }),
    judgeChanges(site, terms, changes),
    await judgeProtection(site, terms, tree, everyChange),
    unsteady(disturbed),
    unseen(first, created),
  );
  return {
    tree,
    changes: changes.slice(0, MAX_CHANGES_KEPT),
    changed: changes.length,
    results,
    ...withoutRepeats(findings),
    byproducts: created,
    cannotRun: obstacleIn(results, base.checks),
  };
}

function judgeChanges(site: Site, { scope, dir, mustChange }: Terms, changes: Change[]): Partial<Findings> {
  if (mustChange && changes.length === 0) return { failures: [{ text: 'nothing changed since the last checkpoint' }] };
  const inScope = pathMatcher(site.project.repo, dir, scope);
  const outside = scope.length > 0 ? changes.map(({ path }) => path).filter((path) => !inScope(path)) : [];
  return { failures: outside.length > 0 ? [{ text: `changed outside the scope: ${listSome(outside)}` }] : [] };
}

function unsteady(disturbed: string[]): Partial<Findings> {
  const text = `files kept changing while the checks ran, so no one tree was checked: ${listSome(disturbed)}`;
  return { failures: disturbed.length > 0 ? [{ text }] : [] };
}

function unseen({ oversized, unreadable }: Snapshot, created: string[]): Partial<Findings> {
  const flags: string[] = [];
  if (oversized.length > 0)
    flags.push(`over ${MAX_FILE_BYTES / 1024 ** 2} MB, so not in the snapshot: ${listSome(oversized)}`);
  if (unreadable.length > 0)
    flags.push(`git cannot read or store these, so they are not in the snapshot: ${listSome(unreadable)}`);
  if (created.length > 0) flags.push(byproductFlag(created));
  return { flags };
}

export function byproductFlag(created: string[]): string {
  return `the commands wrote files that git does not ignore: ${listSome(created)}`;
}
