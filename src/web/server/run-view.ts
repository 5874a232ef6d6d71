import type { History } from '../../run/journal/store.ts';
import { describeOutcome } from '../../run/render/describe.ts';
import type { Criterion } from '../../run/results.ts';
import { checksOf, type Run } from '../../run/state.ts';
import { auditView } from './audit-view.ts';
import { Refusal } from './refusal.ts';
import { roundItem, timelineOf } from './timeline.ts';
import type { AuditView, DoneCriterion, RoundView, RunView } from './views.ts';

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

export function runView(history: History): RunView {
  const { run } = history;
  const { id, request, status, branch, openedAt, updatedAt, pause, flags, flagged } = run;
  return {
    ...{ id, request, status, branch, openedAt, updatedAt, pause, flags, flagged },
    outcome: status === 'complete' && run.finalAudit ? describeOutcome(run.finalAudit, true) : null,
    checkpoint: run.base.commit,
    wayBack: run.rollback && (run.rollback.move === 'undo' ? 'redo' : 'undo'),
    restoring: run.restoring,
    done: run.criteria
      .filter(({ kind }) => kind === 'done')
      .map((item) => ({ id: item.id, type: item.type, text: item.text, state: stateOf(item, run) })),
    checks: checksOf(run)
      .filter(({ on }) => on === 'round')
      .map((check) => check.run),
    waitingNotes: run.notes.filter(({ round }) => round === null).map(({ text }) => text),
    timeline: timelineOf(history),
  };
}

export function roundOf({ rounds }: History, n: number): History['rounds'][number] {
  const round = rounds[n - 1];
  if (!round) throw new Refusal(404, `This run has no round ${n}.`);
  return round;
}

export function roundView(history: History, n: number): RoundView {
  const round = roundOf(history, n);
  return {
    ...roundItem(round),
    of: history.rounds.length,
    contract: round.contract,
    repairs: round.repairs,
    claim: round.claim ?? null,
    audit: round.audit ? auditView(round.audit) : null,
    commit: round.saved?.commit ?? null,
  };
}

export function finalAuditView({ entries }: History, n: number): AuditView {
  const entry = entries.filter((one) => one.type === 'final-audit')[n - 1];
  if (!entry) throw new Refusal(404, `This run has no final audit ${n}.`);
  return auditView(entry.audit);
}
