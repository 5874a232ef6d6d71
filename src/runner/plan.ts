// What a call of `run` does about the user's checklist before its first manager starts.
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Message } from '../journal/calls.ts';
import type { Run } from '../journal/state.ts';
import { NO_PLAN, openUserItems, type Plan } from '../plan/plan.ts';
import { type Checklist, withUsersEdits } from '../plan/users-edits.ts';
import { planFileOf, planWithEdits, readChecklist, shownPath } from '../project/checklist-file.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';

/** The real path of `--plan FILE`. Throws unless it holds a plan; a run that goes on may have pinned it already. */
export async function requirePlanFile(project: Project, name: string, resume: boolean): Promise<string> {
  const path = ifPresent(() => realpathSync.native(resolve(project.cwd, name.replace(/^@/, ''))));
  if (!path || !name) throw new InputError(`--plan ${shownPath(name)}: there is no such file.`);
  if (!resume) await readChecklist(project, planFileOf(project, path));
  return path;
}

export interface CallsPlan {
  /** The file of `--plan`, unless the plan has that one already: it may hold an agent's ticks by now. */
  checklist?: Checklist;
  /** For a run that is still to open. */
  opening?: Plan;
  /** The user's edits leave an item open. They are taken in when the first manager starts. */
  hasOpenItems: boolean;
  remark?: string;
}

/** `run` and `waiting` are what the call goes on with, if anything. */
export async function planOfCall(
  project: Project,
  path: string | undefined,
  run: Run | null,
  waiting?: Message,
): Promise<CallsPlan> {
  const ours = waiting?.opensRun ? null : run;
  const held = ours?.plan ?? waiting?.plan ?? NO_PLAN;
  const tree = ours?.status === 'complete' ? ours.base.tree : ours?.left?.tree;
  const { plan, remark } = await planWithEdits(project, held, tree, 0);
  const file = path && planFileOf(project, path);
  const checklist = file && file !== held.file ? await readChecklist(project, file) : undefined;
  const opening = checklist ? withUsersEdits(plan, [], checklist, 0) : plan;
  return {
    checklist,
    opening: ours || opening.file === null ? undefined : opening,
    hasOpenItems: openUserItems({ plan, settled: ours?.settled ?? {} }).length > 0,
    remark,
  };
}
