import type { Call, Message } from '../../journal/calls.ts';
import type { Criterion } from '../../journal/results.ts';
import { checksOf, type Run } from '../../journal/state.ts';
import { usageOf } from '../../journal/usage.ts';
import { workersOf } from '../../journal/workers.ts';
import { itemsOf, progressOf } from '../../plan/plan.ts';
import type { History } from '../../project/store.ts';
import { waysBack } from '../../recovery/timeline.ts';
import { describeCompletion, describeOutcome } from '../../report/describe.ts';
import { namesOf, rolesIn } from '../../report/workers.ts';
import { capitalised } from '../../system/text.ts';
import { callView, lastEnding } from './call-views.ts';
import { timelineOf } from './timeline.ts';
import type { DoneCriterion, PlanView, RunView, UsageView } from './views.ts';

/** Only a final audit that still stands says anything of `done`. A round's PASS does not. */
function stateOf({ id, type }: Criterion, { status, finalAudit, review }: Run): DoneCriterion['state'] {
  if (type === 'judge') {
    if (status === 'complete') return 'judged';
    return review?.verdict === 'fail' && review.scope === 'final' ? 'vetoed' : 'pending';
  }
  const result = finalAudit?.results.find(({ kind, name }) => kind === 'done' && name === id);
  if (!finalAudit || !result || result.outcome === 'unconfined') return 'pending';
  // A command can exit 0 and still be held against the run, as when it ran no test.
  const faulted = finalAudit.failures.some(({ log }) => log === result.log);
  return result.outcome === 'pass' && !faulted ? 'passed' : 'failed';
}

function planView(run: Run): PlanView | null {
  const items = itemsOf(run).map(({ id, text, under, state, by, round }) => ({ id, text, under, state, by, round }));
  const progress = progressOf(items);
  return progress === undefined ? null : { progress, items };
}

/** `calls` are this run's. `waiting` may be for another. */
export function runView(history: History, calls: Call[] = [], waiting?: Message): RunView {
  const { run, entries } = history;
  const { id, request, status, branch, openedAt, updatedAt, pause, flags, flagged } = run;
  return {
    ...{ id, request, status, branch, openedAt, updatedAt, pause, flags, flagged },
    outcome: status === 'complete' && run.finalAudit ? describeOutcome(run.finalAudit, true) : null,
    completion: status === 'complete' ? describeCompletion(run) : null,
    ending: lastEnding(history, calls),
    usage: usageOf(entries).run,
    roles: rolesIn(workersOf(history).run).map(([role, some]) => ({
      role: capitalised(role),
      workers: some.map(namesOf),
    })),
    checkpoint: run.base.commit,
    wayBack: run.rollback && (run.rollback.move === 'undo' ? 'redo' : 'undo'),
    waysBack: waysBack(entries),
    restoring: run.restoring,
    done: run.criteria
      .filter(({ kind }) => kind === 'done')
      .map((item) => ({
        id: item.id,
        type: item.type,
        text: item.text,
        byUser: item.byUser ?? false,
        state: stateOf(item, run),
      })),
    plan: planView(run),
    checks: checksOf(run)
      .filter(({ on }) => on === 'round')
      .map((check) => check.run),
    waitingNotes: run.notes.filter(({ round }) => round === null).map(({ text }) => text),
    waitingMessage: waiting && !waiting.opensRun && waiting.after.run === id ? waiting.text : null,
    timeline: timelineOf(history, calls),
  };
}

export function usageView({ rounds, entries }: History, calls: Call[]): UsageView {
  const usage = usageOf(entries);
  return {
    ...{ run: usage.run, outside: usage.round(null), calls: calls.map(callView) },
    rounds: rounds.map(({ n }) => usage.round(n)),
  };
}
