import { type Run, runningRound } from '../journal/state.ts';
import { awake } from '../system/clock.ts';

export interface Activity {
  run: Run | null;
  hookBusy: boolean;
  /** The session's threads that have not ended. */
  working: string[];
}

/** Counts the seconds that are a manager's own: those in which it waits for no executor, reviewer or hook. */
export function ownClock(now = awake.now): (activity: Activity) => number {
  let last = now();
  let own = 0;
  const reviews = new Map<string, number>();
  return ({ run, hookBusy, working }) => {
    const seconds = (now() - last) / 1000;
    last += seconds * 1000;
    if (hookBusy || Date.now() < (runningRound(run)?.deadline ?? 0)) return own;
    if (run?.reviewer && working.includes(run.reviewer.agent)) {
      // Nothing else bounds a reviewer, so it has an executor's time and then uses up the manager's.
      const taken = (reviews.get(run.reviewer.agent) ?? 0) + seconds;
      reviews.set(run.reviewer.agent, taken);
      if (taken <= run.policy.executorTimeout) return own;
    }
    own += seconds;
    return own;
  };
}
