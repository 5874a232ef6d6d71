import { type Worktree, worktreesOf } from '../../git/run-worktrees.ts';
import type { Call } from '../../journal/calls.ts';
import { readCalls } from '../../project/calls.ts';
import type { Project } from '../../project/project.ts';
import { currentReport } from '../../recovery/current-report.ts';
import type { RunReport } from '../../report/run.ts';
import { InputError } from '../../system/errors.ts';
import { projectIn } from './open.ts';

/** With its run as JSON, an entry of `worktrees` in `status --json`, which is public. */
export interface WorktreeReport {
  name: string;
  folder: string;
  /** Null while its latest task has opened none. */
  run: RunReport | null;
  call: Call | null;
  /** Why its record cannot be read. */
  problem?: string;
}

async function reportOn(worktree: Worktree): Promise<WorktreeReport> {
  const entry = { name: worktree.name, folder: worktree.root, run: null, call: null };
  try {
    const project = await projectIn(worktree);
    const calls = readCalls(project);
    const id = calls.waiting?.opensRun ? undefined : project.store.latestId();
    return { ...entry, run: id === undefined ? null : currentReport(project, id, calls), call: calls.latest };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { ...entry, problem: error.message };
  }
}

/** The repository's other worktrees that `run --worktree` has made, each with its latest run and call. */
export function worktreeRuns({ repo }: Project): Promise<WorktreeReport[]> {
  return Promise.all(worktreesOf(repo).flatMap((worktree) => (worktree.root === repo.root ? [] : reportOn(worktree))));
}
