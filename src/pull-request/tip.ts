// Runs the audited commands on a clean checkout of a branch, where that differs from the audited files.

import { join } from 'node:path';
import { sortOutside } from '../audit/checkout/ignored.ts';
import type { Checkout } from '../audit/checkout/run.ts';
import { fallsShort, runInCheckout } from '../audit/checkout/run.ts';
import { building } from '../audit/commands.ts';
import { nameOf } from '../audit/findings/judgement.ts';
import { toRaw } from '../git/git.ts';
import { among } from '../git/ignored-record.ts';
import { foldersAbove } from '../git/raw-paths.ts';
import { snapshot } from '../git/snapshot.ts';
import { withCommitted } from '../git/staging.ts';
import { pathsBetween } from '../git/trees.ts';
import type { Audit, CommandResult } from '../journal/results.ts';
import { commandOf, identityOf } from '../journal/results.ts';
import type { Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { describeResult } from '../report/describe.ts';
import { attempt } from '../system/errors.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { kindOfIgnored } from '../workspace/copy/overlay.ts';
import { allUsers, readInventory } from '../workspace/ignored/inventory.ts';
import { listOutside } from '../workspace/ignored/listing.ts';
import { observe } from '../workspace/results/lists.ts';
import type { Difference } from './differences.ts';
import { isKitsFile } from './users-files.ts';

/** Public in the JSON of `branch`, `status` and `run`. */
export interface TipAudit {
  /** Null if that could not be told. */
  passed: boolean | null;
  reasons: string[];
}

const unknown = (reason: string): TipAudit => ({ passed: null, reasons: [reason] });

/** The differences that a command could notice. Not every project ignores its dependencies, and a checkout gets those. */
export function tellingDifferences(project: Project, differences: Difference[]): Difference[] {
  const folders = new Set(differences.flatMap(({ path, status }) => (status === 'added' ? foldersAbove(path) : [])));
  const installed = [...folders].filter(
    (folder) => attempt(() => kindOfIgnored(join(project.repo.root, folder))) === 'dependencies',
  );
  const isInstalled = among(installed.map((folder) => `${folder}/`));
  return differences.filter(({ path }) => !isKitsFile(project, path) && !isInstalled(path));
}

/** The ignored files that the run's own checkouts had. Where those were not shown to pass, all that the working tree has. */
async function ignoredFor({ repo, store }: Project, { id }: Run, { unclean }: Audit): Promise<string[]> {
  await snapshot(repo, store.latest()?.base.tree);
  const outside = await listOutside(repo);
  const known = readInventory(repo);
  const { kept, outputs, made } = sortOutside(repo.root, {
    outside,
    inventory: known?.run === id ? known : allUsers(id, outside),
  });
  return unclean ? [...kept, ...outputs, ...made] : kept;
}

export async function auditTip(
  auditor: Auditor,
  run: Run,
  audit: Audit,
  tip: string,
  differences: Difference[],
): Promise<TipAudit> {
  const { project, logs } = auditor;
  const { repo } = project;
  const files = differences.filter(({ why }) => why !== 'submodule');
  const submodule = differences.find(({ why }) => why === 'submodule');
  const raws = (isNew: boolean) =>
    files.flatMap(({ path, status }) => ((status === 'added') === isNew && !path.endsWith('/') ? toRaw(path) : []));
  const tree = await withCommitted(repo, audit.tree, tip, { gone: raws(true), restored: raws(false) });
  const ignored = await ignoredFor(project, run, audit);
  const paths = await pathsBetween(repo, run.baseline.tree, audit.tree);
  const common = {
    paths: [...paths, ...files.map(({ path }) => path)],
    version: '',
    build: audit.unclean ? undefined : building(auditor, run.policy).build,
  };

  async function shortfalls(checkout: Checkout, audited: CommandResult[]) {
    const isShort = (result: CommandResult) =>
      audited.some(
        (before) =>
          identityOf(before) === identityOf(result) && fallsShort(observe(logs, result), observe(logs, before)),
      );
    const { results, failedBuild } = await runInCheckout(auditor, checkout, audited.map(commandOf), {
      isFailure: isShort,
    });
    return failedBuild ? [failedBuild] : results?.filter(isShort);
  }
  const audited = [...new Map(audit.results.map((result) => [identityOf(result), result])).values()];
  const isLeftOut = among(files.map(({ path }) => path));
  const short = await shortfalls({ ...common, tree, ignored: ignored.filter((path) => !isLeftOut(path)) }, audited);
  if (!short) return unknown('no copy could be made in the temporary folder');
  if (short.length === 0)
    return submodule
      ? unknown(`${submodule.path} is a submodule, and ran as it is here`)
      : { passed: true, reasons: [] };

  // With the audited files in the same kind of copy, it shows whether the difference is to blame.
  const isAmong = (results: CommandResult[]) => (one: CommandResult) =>
    results.some((other) => identityOf(other) === identityOf(one));
  const control = await shortfalls(
    { ...common, tree: audit.tree, ignored },
    short.some(isAmong(audited)) ? audited.filter(isAmong(short)) : audited,
  );
  const own = short.filter(
    (result) =>
      !control?.some((other) => isAmong([other])(result) && !fallsShort(observe(logs, result), observe(logs, other))),
  );
  const words = (result: CommandResult) =>
    `${nameOf(result)} ${result.outcome === 'pass' ? 'runs fewer tests' : describeResult({ ...result, retried: undefined })}`;
  if (own.length === 0 || !control)
    return unknown(`in a copy of the audited files too, ${words(short[0] as CommandResult)}`);
  return { passed: false, reasons: own.map(words) };
}
