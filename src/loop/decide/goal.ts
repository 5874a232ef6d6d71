import { REFUSAL } from '../../../templates/manager.ts';
import { isUnfinished, type Run } from '../../journal/state.ts';
import { NOTICE } from '../notices.ts';
import { type Decision, MAX_HOLDS, NOTHING, refusal } from './decision.ts';

/** A host takes the model's word that a goal is complete. While the run is unfinished, the kit does not. */
export function holdGoal(run: Run): Decision {
  if (!isUnfinished(run)) return NOTHING;
  if (run.counts.goal >= MAX_HOLDS) return { events: [], answer: { notice: NOTICE.goalUnverified } };
  return refusal(run.pause ? REFUSAL.paused(run.pause.why) : REFUSAL.goalUnverified, { type: 'held', gate: 'goal' });
}
