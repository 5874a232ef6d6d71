// A contract's `plan_file`. The hook reads it outside the sandbox, and what it reads binds as the user's own words.
import { realpathSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { PLAN } from '../../templates/plan.ts';
import type { Contract } from '../config/contract.ts';
import type { Run } from '../journal/state.ts';
import type { Checklist } from '../plan/users-edits.ts';
import { latestCall, waitingMessage } from '../project/calls.ts';
import { planFileOf, readChecklist } from '../project/checklist-file.ts';
import { readPrompts } from '../project/prompts.ts';
import { attempt, InputError } from '../system/errors.ts';
import { resolvesWithin } from '../system/paths.ts';
import { continues } from './decide/admission.ts';
import { inheritedPlan, type PlanFacts } from './decide/plan.ts';
import type { Session } from './session/session.ts';

const KITS_OWN = /(^|\/)(\.git|\.lh-state)(\/|$)/i;

function mentions(text: string, name: string): boolean {
  const words = ` ${text.toLowerCase()} `.split(name.toLowerCase());
  return words.slice(1).some((after, at) => !/^\.?[\w-]/.test(after) && !/[\w.-]$/.test(words[at] as string));
}

/**
 * A file is the user's if it has not changed since they named it. For a run's first one, it is enough that it has not
 * since before the session and the run began.
 */
function usersUntil(
  { project, turn, unattended, began }: Session,
  run: Run | null,
  path: string,
  isFirst: boolean,
): number {
  const { said } = readPrompts(project.repo.privateDir, turn.session);
  const naming = said.findLast(({ text }) => mentions(text, basename(path)))?.since;
  if (naming === undefined && !isFirst) return 0;
  if (!unattended) return naming ?? Math.min(began, run ? Date.parse(run.openedAt) : began);
  // Each of `run`'s managers has a session of its own, so the one before could have prepared the file.
  const call = Date.parse(latestCall(project)?.startedAt ?? '') || 0;
  return naming === undefined && run ? 0 : call;
}

/** Gives nothing if it is the file `held`, which the plan has already. Throws if it cannot be pinned. */
async function usersChecklist(
  session: Session,
  run: Run | null,
  name: string,
  held: string | null,
): Promise<Checklist | undefined> {
  const { project } = session;
  const { root } = project.repo;
  const places = [project.cwd, root].map((folder) => resolve(folder, name));
  // The plan of a worktree's run lies in the main checkout, and the manager may mean it by the copy that it sees.
  const isCopy = held !== null && isAbsolute(held) && name === basename(held);
  if (isCopy || (held !== null && places.includes(resolve(root, held)))) return undefined;
  const path = places.map((place) => attempt(() => realpathSync.native(place))).find(Boolean);
  const file = path && planFileOf(project, path);
  if (file === held) return undefined;
  // One answer for all of these, or it would tell what exists where the agent cannot look.
  if (!path || !file || !resolvesWithin(root, path) || KITS_OWN.test(file) || !session.mayRead(path)) {
    throw new InputError(PLAN.outOfReach(name));
  }
  const checklist = await readChecklist(project, file);
  if (checklist.changedAt > usersUntil(session, run, path, held === null)) throw new InputError(PLAN.notTheUsers(name));
  return checklist;
}

/** What a contract's plan depends on besides the contract. `current` is the unfinished run. */
export async function planFacts(
  session: Session,
  contract: Contract,
  current: Run | null,
): Promise<PlanFacts | { refuse: string }> {
  const given = session.unattended ? waitingMessage(session.project)?.plan : undefined;
  const { file } = current && continues(current, contract) ? current.plan : inheritedPlan(given, current);
  const { planFile } = contract;
  try {
    return {
      contract,
      given,
      checklist: planFile ? await usersChecklist(session, current, planFile, file) : undefined,
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refuse: PLAN.badFile(error.message) };
  }
}
