// What agents have done to the files that no snapshot holds, and what a clean checkout gets of those.

import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Excuse } from '../../config/contract.ts';
import { isDotenv } from '../../git/dotenv.ts';
import type { Repository } from '../../git/repository.ts';
import { snapshot } from '../../git/snapshot.ts';
import { pathsBetween } from '../../git/trees.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Command } from '../../journal/results.ts';
import { STATE_FILES } from '../../project/state-folder.ts';
import { attempt } from '../../system/errors.ts';
import { detectBuilds } from '../../toolchains/detect.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import type { Inventory } from '../../workspace/ignored/inventory.ts';
import type { Kind } from '../../workspace/ignored/listing.ts';
import type { Author, Survey } from '../../workspace/ignored/survey.ts';
import { isGenerated, survey } from '../../workspace/ignored/survey.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { buildCommand } from '../commands.ts';
import { waiverForPath } from '../judge/waivers.ts';
import type { AuditRules, RunRules } from '../rules.ts';
import { patchedAmong } from './patches.ts';
import type { Checkout } from './run.ts';

export interface IgnoredFacts {
  inventory: Inventory;
  /** What a clean checkout gets. */
  kept: string[];
  /** What it lacks, caches aside: the output folders that the user had, and all that is new. */
  outputs: string[];
  made: string[];
  /** Whether the working tree holds nothing that a clean checkout lacks. */
  isClean: boolean;
  /** Whether an agent has changed one that is no cache, so that a round has to run in a clean checkout. */
  areChanged: boolean;
  /** Whether outputs may have been built in this round. */
  areBuilt: boolean;
  /** Files of the dependencies that no install, generator or committed patch accounts for. */
  edited: string[];
  /** The user's files that are not as the user, or the last waiver for them, left them. */
  overwritten: string[];
}

/** The waiver for a path in this audit, or else in a round from `since` on. */
export function waiverSince(
  repo: Repository,
  rules: Pick<AuditRules, 'dir' | 'waivers' | 'run'>,
  path: string,
  since = 0,
): Excuse | undefined {
  const earlier = (rules.run?.history ?? []).filter(({ by }) => by === 'exit' || (by as number) >= since);
  return [rules, ...earlier].map(({ dir, waivers }) => waiverForPath(repo, dir, waivers, path)).find(Boolean);
}

function overwrittenIn(repo: Repository, { run }: AuditRules, { overwrites, saved }: Inventory): string[] {
  const past = { dir: '', waivers: [], run };
  const open = overwrites.filter(({ path, round }) => path !== run?.planFile && !waiverSince(repo, past, path, round));
  const paths = [...new Set(open.map(({ path }) => path))];
  return paths.filter((path) => open.find((change) => change.path === path)?.before !== saved[path]);
}

/** The kit's own folder is in every working tree. */
const isKitsOwn = (root: string, path: string): boolean =>
  basename(path) === LAYOUT.state &&
  readdirSync(join(root, path)).every((name) => STATE_FILES.some((known) => known === name));

export function sortOutside(root: string, { inventory, outside }: Survey) {
  const having = (test: (path: string, kind: Kind) => boolean) =>
    [...outside].flatMap(([path, { kind }]) => (test(path, kind) ? path : []));
  const isOwn = (path: string) => Object.hasOwn(inventory.own, path);
  const kept = having((path, kind) => isOwn(path) && kind !== 'output' && kind !== 'cache');
  return {
    kept,
    outputs: having((path, kind) => isOwn(path) && kind === 'output'),
    made: having((path, kind) => !isOwn(path) && kind !== 'cache' && kind !== 'volatile'),
    isClean: having((path) => !isKitsOwn(root, path)).length === kept.length,
  };
}

async function factsFrom(
  { project: { repo } }: Auditor,
  rules: AuditRules,
  tree: string,
  found: Survey,
): Promise<IgnoredFacts> {
  const { inventory, outside } = found;
  const sorted = sortOutside(repo.root, found);
  const patched = await patchedAmong(repo, tree, inventory.edited);
  const isNew = (path: string) => outside.get(path)?.kind !== 'output' && !isGenerated(inventory, path);
  const isThisRounds = ({ round }: { round: number }) => round === rules.run?.round;
  return {
    inventory,
    ...sorted,
    areChanged: sorted.made.some(isNew) || [inventory.changed ?? [], inventory.overwrites].flat().some(isThisRounds),
    areBuilt:
      inventory.changed !== null &&
      isThisRounds(inventory.changed) &&
      [...outside.values()].some(({ kind }) => kind === 'output'),
    edited: inventory.edited.filter((path) => !patched.includes(path)),
    overwritten: overwrittenIn(repo, rules, inventory),
  };
}

/** The project's commands that an executor may have run, and that may have written what has changed. */
function generatorsOf({ project }: Auditor, { policy }: AuditRules): Command[] {
  const place = { dir: project.root, top: project.repo.root };
  const builds = policy.build === undefined ? detectBuilds(place.dir, place.top).slice(0, 1) : [policy.build];
  const scripts = TOOLCHAINS.flatMap(({ installs }) => attempt(() => installs?.generators?.(place)) ?? []);
  return [...new Set([...scripts, ...builds])].map((run) => buildCommand(project, policy, run));
}

/** A change that the project's own commands make again is theirs. Finding that out may change the working tree. */
export async function lookAtIgnored(auditor: Auditor, rules: AuditRules, run: RunRules, tree: string) {
  const { repo } = auditor.project;
  const look = async (author?: Author) =>
    factsFrom(auditor, rules, tree, await survey(repo, run.id, run.round, author));
  const isInDoubt = ({ edited, overwritten }: IgnoredFacts) =>
    [...edited, ...overwritten.filter((path) => !isDotenv(path))].some((path) => !waiverSince(repo, rules, path));
  let ignored = await look(run.idleSince === undefined ? undefined : { by: 'user', since: run.idleSince });
  let hasRun = false;
  for (const command of isInDoubt(ignored) ? generatorsOf(auditor, rules) : []) {
    const since = Date.now();
    await Workspace.workingTree(auditor).run(command);
    await snapshot(repo, rules.base.tree);
    [ignored, hasRun] = [await look({ by: 'build', since }), true];
    if (!isInDoubt(ignored)) break;
  }
  return { ignored, hasRun };
}

/** The clean checkout of `tree`. */
export async function checkoutFor(
  auditor: Auditor,
  { base, run }: AuditRules,
  tree: string,
  ignored: IgnoredFacts,
): Promise<Checkout> {
  const { changed, saved } = ignored.inventory;
  const paths = await pathsBetween(auditor.project.repo, run?.baseline ?? base.tree, tree);
  return {
    tree,
    ignored: ignored.kept,
    version: JSON.stringify([changed, saved]),
    paths: [...paths, ...ignored.made],
    build: auditor.build,
  };
}

/** Changes whenever an agent changes what lies outside the snapshot, caches aside. */
export const stateOf = ({ inventory: { changed, saved }, made }: Pick<IgnoredFacts, 'inventory' | 'made'>): string =>
  JSON.stringify([changed, saved, made]);
