import { join } from 'node:path';
import { installedPaths } from '../audit/installation.ts';
import { repoPath } from '../git/repo-path.ts';
import { currentBranch } from '../git/repository.ts';
import type { RestorePlan } from '../git/restore-plan.ts';
import { snapshot } from '../git/snapshot.ts';
import { amend, type Change, carryOver, hasObject, pathsBetween, rawChanges } from '../git/trees.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { branchChange } from '../journal/round-end.ts';
import { idleSince, type Run, runningRound } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { listSome, oneLine } from '../system/text.ts';
import { closeDeadRound } from './dead-rounds.ts';
import { type Destination, destinationOf, type RollbackRequest } from './destination.ts';
import type { LocalRestore } from './local-files.ts';
import { planLocalRestore } from './local-files.ts';
import { planRestoreIn } from './restore.ts';
import { readTimeline, type Timeline } from './timeline.ts';

/** A preview, safe to send as JSON. */
export interface RollbackPlan extends RollbackRequest {
  run: string;
  /** Where it leads, in words, and that checkpoint's commit. */
  target: string;
  commit: string;
  /** The working tree that the plan was made for. */
  tree: string;
  /** What would happen to each file. */
  changes: Change[];
  /** Rounds that would stop counting, and rounds that would count again. */
  dropped: number[];
  regained: number[];
  /** The files among `changes` that hold the user's own edits. */
  yours: string[];
  warnings: string[];
  /** It would finish a rollback that was cut short. */
  finishes: boolean;
  /** It would change neither a file nor the run. */
  empty: boolean;
}

export interface PreparedRollback {
  plan: RollbackPlan;
  run: Run;
  destination: Destination;
  /** The tree to restore: the destination's, with the user's changes if they go along. */
  to: string;
  files: RestorePlan;
  local: LocalRestore;
  /** The user's edits that it leaves in place. */
  kept: string[];
}

function requireNoLiveRound(run: Run): void {
  const round = runningRound(run);
  if (!round) return;
  throw new InputError(
    `Round ${round.n} is running, so the tree is not yours to restore. Wait for it, or stop it (Esc in its session, or ${advice('stop')}).`,
  );
}

export async function prepareRollback(project: Project, request: RollbackRequest): Promise<PreparedRollback> {
  const { repo, store } = project;
  const id = store.latestId();
  if (id === undefined) throw new InputError('There is no run here, so there is nothing to roll back.');
  await closeDeadRound(project);
  const line = readTimeline(store, id);
  const { run } = line.now;
  requireNoLiveRound(run);
  const destination = destinationOf(line, request);
  const { target, retraces, dropped, regained } = destination;
  if (store.isPruned(id) || !(await hasObject(repo, target.commit))) {
    throw new InputError(`The checkpoints of run ${id} have been pruned, so it cannot be rolled back.`);
  }

  const { tree, withheld } = await snapshot(repo, run.base.tree);
  const ours = new Set(retraces ? await pathsBetween(repo, retraces.before, retraces.after) : []);
  const spans = await usersSpans(project, line, destination, tree);
  const edited = await Promise.all(spans.map((span) => pathsBetween(repo, span.from, span.to)));
  const users = new Set([run.userEdited, await changedMidRestore(project, run, tree), ...edited].flat());
  let to = target.tree;
  if (request.keepMine && !retraces) for (const span of spans) to = await carryOver(repo, span.from, span.to, to);
  to = await withUpgrade(project, to, tree, users);
  const found = await planRestoreIn(project, run, {
    from: tree,
    to,
    ours,
    within: (path) => !retraces?.only || ours.has(path),
  });
  const passed = destination.complete
    ? Number.POSITIVE_INFINITY
    : ((destination.verified ?? run).verified.at(-1)?.n ?? 0);
  const local = await planLocalRestore(project, run, {
    passed,
    reverses: retraces && target.commit,
    since: idleSince(run),
  });
  const changes = [...found.edits, ...local.files].map(({ path, status }) => ({ path, status }));
  const carried = new Set(await pathsBetween(repo, target.tree, to));
  const finishes = destination.verified === undefined;
  const movesRun = finishes || retraces !== undefined || (target.tree !== run.base.tree && request.round !== null);
  const plan = {
    ...{ move: request.move, round: request.round, keepMine: request.keepMine },
    ...{ run: id, target: destination.words, commit: target.commit },
    ...{ tree, changes, dropped, regained, finishes },
    yours: changes.map(({ path }) => path).filter((path) => users.has(path) && !carried.has(path)),
    empty: changes.length + dropped.length + regained.length === 0 && !movesRun,
  };
  const warnings = warningsOf(
    run,
    destination,
    { ...found, ignored: [...found.ignored, ...withheld] },
    plan.yours,
    await currentBranch(repo),
  );
  return {
    plan: { ...plan, warnings },
    run,
    destination,
    to,
    files: found,
    local,
    kept: [...carried, ...found.outside.filter((path) => users.has(path))],
  };
}

/** `to` with the kit as the user has upgraded it since. The kit of that time might not read the journal any more. */
async function withUpgrade(project: Project, to: string, tree: string, users: Set<string>): Promise<string> {
  const { repo, root } = project;
  const folder = `${repoPath(repo, join(root, LAYOUT.scripts))}/`;
  const changes = (await rawChanges(repo, to, tree)).filter(({ path }) => path.startsWith(folder));
  if (changes.every(({ status }) => status === 'deleted')) return to;
  const installed = await installedPaths(project, to, tree, changes);
  return amend(
    repo,
    to,
    changes.filter(({ path }) => installed.has(path) || users.has(path)),
  );
}

/** Files that were changed during a rollback that was cut short, and not by it. */
export async function changedMidRestore(
  { repo }: Project,
  { restoring, rollback }: Run,
  tree: string,
): Promise<string[]> {
  if (!restoring || !rollback) return [];
  const unlikeTarget = new Set(await pathsBetween(repo, rollback.target.tree, tree));
  return (await pathsBetween(repo, rollback.saved.tree, tree)).filter((path) => unlikeTarget.has(path));
}

/** The pairs of trees between which the user made changes that the destination lacks, oldest first. */
async function usersSpans(
  { repo }: Project,
  { now: { run }, userChanges }: Timeline,
  { since }: Destination,
  tree: string,
): Promise<{ from: string; to: string }[]> {
  const adopted = userChanges.filter(({ index }) => index > since);
  const left = run.status === 'complete' ? run.base.tree : run.left?.tree;
  return left && (await hasObject(repo, left)) ? [...adopted, { from: left, to: tree }] : adopted;
}

function warningsOf(run: Run, to: Destination, found: RestorePlan, yours: string[], branch: string | null): string[] {
  const about = (paths: string[], text: string) => paths.length > 0 && `${text}: ${listSome(paths.map(oneLine), 10)}`;
  const switched = branchChange(run, branch);
  const cannotTell = run.left === null && run.status !== 'complete' && !run.restoring && found.edits.length > 0;
  return [
    about(yours, 'This takes back your own changes to'),
    cannotTell &&
      "No end of the last turn is on record, so any edits of yours since then cannot be told from an agent's",
    about(found.ignored, 'Ignored by git, so left as they are'),
    about(found.obstructed, 'Not restored, because an ignored, oversized or unreadable file is in the way'),
    switched && `Since the run began, ${switched}; the files are restored onto the branch that you are on`,
    run.status === 'complete' && !to.complete && 'The run will no longer be complete',
  ].filter((warning) => typeof warning === 'string');
}
