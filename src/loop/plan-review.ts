import { type Closing, itemsToReview } from '../../templates/plan.ts';
import type { Project } from '../journal/project.ts';
import type { Round, Run } from '../journal/state.ts';
import { itemsOf } from '../plan/plan.ts';
import { describeChanges } from '../report/describe.ts';

/** For the reviewer: each closed item beside the round that closed it. With `only`, those of that round. */
export function planForReview({ store }: Project, run: Run, only: Round | null): string {
  const items = itemsOf(run);
  const rounds = only ? [only] : items.some(({ round }) => round !== null) ? store.history(run.id).rounds : [];
  const closings = rounds.flatMap(({ n, contract, audit, base, saved }): Closing[] => {
    const closed = items.filter(({ round }) => round === n);
    if (closed.length === 0 || !audit || !saved) return [];
    const files = audit.changed > 0 ? describeChanges(audit.changes, audit.changed, (path) => path, 5) : 'no file';
    return [{ n, step: contract.step, files, from: base.commit, to: saved.commit, items: closed }];
  });
  return itemsToReview(closings, only ? [] : items.filter(({ state }) => state === 'open'));
}
