// What a rollback does to the run's state.
import type { Restored, RolledBack } from '../events.ts';
import { hasPassed } from '../results.ts';
import { afterRollback, isUnfinished, type Run, runningRound } from '../state.ts';
import { type Changes, NO_COUNTS, need, union } from './rules.ts';

export const ROLLBACK = {
  'rolled-back': rollBack,
  restored: finishRollback,
} satisfies Partial<Changes>;

function rollBack(run: Run, { move, to, saved, target, dropped, regained, standing }: RolledBack): Partial<Run> {
  need(!runningRound(run), 'the tree is restored only between rounds');
  return {
    // A verified state from a format 1 journal has none.
    testChanges: run.testChanges.filter(({ by }) => !dropped.includes(by as number)),
    ...standing,
    ...(run.status === 'complete' && { status: 'open', counts: NO_COUNTS }),
    rollback: { move, to, saved, target, dropped, regained },
    restoring: true,
    round: run.round && afterRollback(run.round, { dropped, regained }),
    pending: run.pending && afterRollback(run.pending, { dropped, regained }),
    reviewed: run.reviewed && afterRollback(run.reviewed, { dropped, regained }),
    lessonsVersion: run.lessonsVersion && run.lessonsVersion + 1,
    sealed: null,
    reviewer: null,
    left: null,
    // A verdict that the manager has not heard yet is about work that is gone.
    undelivered: move === 'contract' ? run.undelivered : [],
  };
}

function finishRollback(run: Run, { left, complete, policy = run.policy }: Restored): Partial<Run> {
  need(run.restoring, 'only a rollback that has begun can finish');
  if (!complete) {
    const isNews = isUnfinished(run) && run.rollback?.move !== 'contract';
    return { restoring: false, left, policy, undelivered: union(run.undelivered, isNews ? ['rollback'] : []) };
  }
  const audit = need(run.status === 'open' && run.finalAudit, 'completion needs a final audit');
  need(hasPassed(audit) && audit.tree === run.base.tree, 'a run completes only on the tree that passed');
  return { restoring: false, left, policy, status: 'complete' };
}
