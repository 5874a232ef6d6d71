import { join } from 'node:path';
import { HALF_RESTORED, SET_ASIDE } from '../../templates/rollback.ts';
import type { Contract } from '../config/contract.ts';
import { snapshot } from '../git/snapshot.ts';
import type { Answer } from '../hosts/answer.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { count } from '../system/text.ts';
import { wayBack } from './destination.ts';
import { planLocalRestore, restoreLocalFiles } from './local-files.ts';
import { planRestoreIn, saveAndRestore, withRestoreLock } from './restore.ts';
import { changedMidRestore } from './rollback-plan.ts';

/** A contract may finish what a contract began. The user's own rollback is theirs to finish or to undo. */
export function mayFinishRollback(run: Run, { from, replaces }: Contract): boolean {
  return isUnfinished(run) && run.rollback?.move === 'contract' && from === 'verified' && !replaces;
}

/**
 * A contract's `from: verified`. The hook is outside the sandbox and the agent chooses the moment, so it changes only
 * what the agent could change itself, and stops short of the user's own edits.
 */
export function setAside(
  project: Project,
  run: Run,
  mayWrite: (path: string) => boolean,
): Promise<{ run: Run; answer: Answer }> {
  const { repo, store } = project;
  return withRestoreLock(project, async () => {
    const { tree } = await snapshot(repo, run.base.tree);
    const target = { tree: run.base.tree, commit: run.base.commit };
    const found = await planRestoreIn(project, run, {
      from: tree,
      to: target.tree,
      // A restore cannot hold a folder whose name is not UTF-8 against a link that is swapped in.
      within: (path) => !path.includes('\ufffd') && mayWrite(join(repo.root, path)),
    });
    const local = await planLocalRestore(project, run, { passed: run.verified.at(-1)?.n ?? 0 });
    const paths = [...found.edits, ...local.files].map(({ path }) => path);
    const users = new Set([...run.userEdited, ...(await changedMidRestore(project, run, tree))]);
    const crossed = paths.filter((path) => users.has(path));
    if (crossed.length > 0)
      return { run, answer: run.restoring ? HALF_RESTORED : { refuse: SET_ASIDE.crosses(crossed) } };
    const spared = [...found.ignored, ...found.obstructed, ...found.outside];
    // A second try after a rejected spawn finds nothing to do, and must not bury the first under an empty one.
    if (paths.length === 0 && !run.restoring)
      return { run, answer: spared.length > 0 ? { context: SET_ASIDE.done(0, spared) } : {} };

    const move = { move: 'contract' as const, to: 'the last checkpoint', target, dropped: [], regained: [] };
    try {
      const saved = await saveAndRestore(project, run, { ...move, tree, files: found, finishes: run.restoring });
      spared.push(...restoreLocalFiles(project, local, saved.commit));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { run, answer: { refuse: SET_ASIDE.failed(error.message) } };
    }
    const notice = `[lh] Unverified changes to ${count(paths.length, 'file')} were set aside. The way back: \`${wayBack('contract')}\``;
    return {
      run: await store.record(run.id, { type: 'restored', left: null, complete: false }),
      answer: { context: SET_ASIDE.done(paths.length, spared), notice },
    };
  });
}
