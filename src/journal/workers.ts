// Who played each role. The journal tells that with what each turn has used.
import type { Worker } from '../hosts/worker.ts';
import type { Used } from './events.ts';
import type { Run } from './state.ts';

/** Journals of earlier releases name nobody, since there was only this one. */
export const DEFAULT_WORKER: Worker = { agent: 'codex' };

/** Whether `other` tells nothing that `known` does not. */
export const covers = (known: Worker, other: Worker): boolean =>
  known.agent === other.agent && (other.model === undefined || known.model === other.model);

/** Who last played each role, after one more reading. */
export function takingTurns(known: Run['workers'], { role, by = DEFAULT_WORKER, seconds }: Used): Run['workers'] {
  const last = known.roles[role];
  // The manager's helpers count as the manager and have no time of their own. Their models are no change of manager.
  const isHelper = role === 'manager' && seconds === 0 && last?.agent === by.agent && last.model !== undefined;
  if (isHelper || (last && covers(last, by))) return known;
  return { roles: { ...known.roles, [role]: by }, onlyDefault: known.onlyDefault && by.agent === DEFAULT_WORKER.agent };
}
