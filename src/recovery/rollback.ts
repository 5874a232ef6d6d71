import { join } from 'node:path';
import { changedKeys, policyDigest, readPolicy } from '../config/policy.ts';
import { keep } from '../git/checkpoints.ts';
import { repoPath } from '../git/repo-path.ts';
import { snapshot } from '../git/snapshot.ts';
import { type Change, carryOver, pathsBetween } from '../git/trees.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Left, Restored } from '../journal/events.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { saveLessons } from '../lessons/store.ts';
import type { Project } from '../project/project.ts';
import { publishMemory } from '../project/state-folder.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { isAlive } from '../system/liveness.ts';
import { advice } from '../system/self.ts';
import { listSome, oneLine } from '../system/text.ts';
import { type RollbackRequest, wayBack } from './destination.ts';
import { restoreLocalFiles } from './local-files.ts';
import { saveAndRestore, withRestoreLock } from './restore.ts';
import { type PreparedRollback, prepareRollback, type RollbackPlan } from './rollback-plan.ts';

export interface RollbackResult {
  target: string;
  changes: Change[];
  /** The commit that holds the tree as it was, and the command that returns to it; null if nothing was to do. */
  saved: string | null;
  wayBack: string | null;
  /** What only showed once the files were restored. */
  warnings: string[];
}

async function preview(project: Project, request: RollbackRequest): Promise<RollbackPlan> {
  return (await withRestoreLock(project, () => prepareRollback(project, request))).plan;
}

/** Previews a rollback to a round's checkpoint: 0 is the baseline, and the default is the last checkpoint. */
export function planRollback(project: Project, round?: number, keepMine = false): Promise<RollbackPlan> {
  return preview(project, { move: 'rollback', round: round ?? null, keepMine });
}

export function planUndo(project: Project, move: 'undo' | 'redo' = 'undo'): Promise<RollbackPlan> {
  return preview(project, { move, round: null });
}

/** Does what the plan showed, or nothing. The plan is made again, so none of it is taken on trust. */
export function applyRollback(project: Project, shown: RollbackPlan): Promise<RollbackResult> {
  return withRestoreLock(project, async () => {
    const prepared = await prepareRollback(project, shown);
    const { plan } = prepared;
    const essence = ({ run, tree, commit, dropped }: RollbackPlan) => JSON.stringify([run, tree, commit, dropped]);
    if (essence(plan) !== essence(shown)) {
      throw new InputError('The tree or the run has moved since the preview, so nothing was restored. Try again.');
    }
    if (plan.empty) return { target: plan.target, changes: [], saved: null, wayBack: null, warnings: [] };
    try {
      return await perform(project, prepared);
    } catch (error) {
      const { restoring, rollback } = project.store.latest() ?? {};
      if (!restoring || !rollback) throw error;
      throw new InputError(
        `${messageOf(error)} The tree is half restored. Finish with ${advice('rollback')}, or go back with \`${wayBack(rollback.move)}\`.`,
      );
    } finally {
      await saveLessons(project);
      await publishMemory(project);
    }
  });
}

async function perform(project: Project, prepared: PreparedRollback): Promise<RollbackResult> {
  const { repo, store } = project;
  const { plan, run, destination, files, kept } = prepared;
  const { words: to, dropped, regained, left } = destination;
  const carries = prepared.to !== destination.target.tree;
  const target = carries ? await keep(repo, prepared.to, { run: run.id, label: 'restored' }) : destination.target;
  const midTurn = agentMayBeEditing(run);
  // The next prompt takes in the user's edits that stay, if it can tell that they are theirs.
  const untold = midTurn || !(left || carries) ? kept : [];
  const verified = destination.verified && {
    ...destination.verified,
    userEdited: [...new Set([...destination.verified.userEdited, ...untold])],
  };
  const { move, tree, finishes, changes } = plan;
  const saved = await saveAndRestore(project, run, {
    move,
    to,
    target,
    dropped,
    regained,
    standing: verified,
    tree,
    files,
    finishes,
  });

  const unrestored = restoreLocalFiles(project, prepared.local, saved.commit);
  const begun = store.latest() as Run;
  const after = (await snapshot(repo, begun.base.tree)).tree;
  const rewrote =
    finishes || changes.some(({ path }) => path === repoPath(repo, join(project.root, LAYOUT.instructions)));
  const restored: Restored = {
    type: 'restored',
    left: midTurn ? null : (left ?? (await leftNow(project, prepared, after, rewrote))),
    complete: destination.complete,
    policy: rewrote ? policyThen(project, prepared) : undefined,
  };
  await store.update(run.id, (now) => ({
    events: now.restoring ? [{ ...restored, complete: restored.complete && now.updatedAt === begun.updatedAt }] : [],
  }));

  const expected = new Set([...files.ignored, ...files.obstructed, ...files.outside]);
  const strays = (await pathsBetween(repo, target.tree, after)).filter((path) => !expected.has(path));
  const stray = `Ignored until now or written meanwhile, so left as they are: ${listSome(strays.map(oneLine), 10)}`;
  return {
    ...{ target: to, changes, saved: saved.commit },
    wayBack: wayBack(begun.rollback?.move ?? move),
    warnings: [
      ...(strays.length > 0 ? [stray] : []),
      ...(unrestored.length > 0
        ? [`Not restored, because a folder or a link is in the way: ${listSome(unrestored.map(oneLine), 10)}`]
        : []),
    ],
  };
}

/** In the middle of a turn, what changes next may be an agent's work, and must not pass for the user's. */
function agentMayBeEditing(run: Run): boolean {
  if (!isUnfinished(run) || run.left) return false;
  return run.turn ? run.turn.host === null || isAlive(run.turn.host) : !run.restoring;
}

/** The restored tree without the changes that went along, so that they are still the user's. */
async function leftNow(
  project: Project,
  { run, to, destination }: PreparedRollback,
  after: string,
  rewrote: boolean,
): Promise<Left> {
  const { repo } = project;
  const target = destination.target.tree;
  const tree = to === target ? after : await carryOver(repo, to, target, after);
  if (tree !== target) await keep(repo, tree, { run: run.id, label: 'left' });
  return { tree, policy: rewrote || !run.left ? policyDigest(project.root) : run.left.policy };
}

/** The pinned policy follows AGENTS.md back only to one that the run has pinned before: never to an agent's edit. */
function policyThen(project: Project, { run, destination }: PreparedRollback): Restored['policy'] {
  const { policy } = readPolicy(project.root);
  const isThatOne = policy && changedKeys(destination.policy, policy).length === 0;
  return isThatOne && changedKeys(run.policy, policy).length > 0 ? destination.policy : undefined;
}
