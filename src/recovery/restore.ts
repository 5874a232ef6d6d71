import { join } from 'node:path';
import { type Checkpoint, keep } from '../git/checkpoints.ts';
import { clearKilledRestore, restore } from '../git/restore.ts';
import { planRestore, type RestorePlan, type RestoreRequest } from '../git/restore-plan.ts';
import { amend } from '../git/trees.ts';
import type { RolledBack } from '../journal/events.ts';
import type { Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';

const CHANGES_KEPT = 20;

type Restoration = Pick<RolledBack, 'move' | 'to' | 'target' | 'dropped' | 'regained' | 'standing'> & {
  /** The working tree that `files` was planned for. */
  tree: string;
  files: RestorePlan;
  /** It finishes one that the journal already holds. */
  finishes: boolean;
};

/**
 * A run from before the record of ignored files has here its copies of the `.gitignore` files that ignore themselves, as
 * in a virtual environment. Once an agent has deleted one, nothing else tells that the files beside it are the user's.
 */
export const selfIgnoringRules = ({ store }: Project, id: string): string => join(store.folder(id), 'self-ignoring');

/** Plans a restore under all the ignore rules that have held in the run. */
export function planRestoreIn(
  project: Project,
  { id, base, baseline }: Run,
  request: Pick<RestoreRequest, 'from' | 'to' | 'ours' | 'within'>,
): Promise<RestorePlan> {
  const rules = { base: base.tree, baseline: baseline.tree, moreRules: selfIgnoringRules(project, id) };
  return planRestore(project.repo, { ...request, ...rules });
}

/** One restore at a time, from its plan to its last file. */
export function withRestoreLock<T>({ repo }: Project, work: () => Promise<T>): Promise<T> {
  return withLock(join(repo.privateDir, 'rollback'), () => {
    clearKilledRestore(repo);
    return work();
  });
}

/** Saves the tree, records the move, and only then changes files. The caller records that it has finished. */
export async function saveAndRestore(project: Project, run: Run, restoration: Restoration): Promise<Checkpoint> {
  const { repo, store } = project;
  const { tree, files, finishes, ...move } = restoration;
  const { edits, ignored, obstructed, outside } = files;
  const save = (label: string, what: string) => keep(repo, what, { run: run.id, label, parent: run.base.commit });
  const saved = await save('saved', tree);
  // The record holds the tree that this really leads to, so that finishing or undoing it touches the same files.
  const isExact = finishes || ignored.length + obstructed.length + outside.length === 0;
  const target = isExact ? move.target : await save('restored', await amend(repo, tree, edits));
  const changes = edits.slice(0, CHANGES_KEPT).map(({ path, status }) => ({ path, status }));
  await restore(repo, edits, () =>
    store.update(run.id, (now) => {
      if (now.updatedAt !== run.updatedAt || store.latestId() !== run.id) {
        throw new InputError('The run moved on meanwhile, so nothing was restored. Try again.');
      }
      return {
        events: finishes ? [] : [{ type: 'rolled-back', ...move, saved, target, changes, changed: edits.length }],
      };
    }),
  );
  return saved;
}
