import { NO_PLAN } from '../plan/plan.ts';
import type { RecordedEvent } from './events.ts';
import { ENDING } from './fold/ending.ts';
import { ROLLBACK } from './fold/rollback.ts';
import { ROUND } from './fold/round.ts';
import { type Changes, type EventOf, IllegalEvent, NO_COUNTS, need } from './fold/rules.ts';
import { USER } from './fold/user.ts';
import type { Run } from './state.ts';
import { takingTurns } from './workers.ts';

const CHANGES: Changes = { ...ROUND, ...USER, ...ENDING, ...ROLLBACK };

/** The state after one more event. Pure: it reads no clock and no file, and leaves `run` as it was. */
export function fold(run: Run | null, event: RecordedEvent): Run {
  if (event.type === 'opened') return need(run === null && open(event), 'a run opens once');
  const before = need(run, 'a run must be opened first');
  if (event.type === 'used') return { ...before, workers: takingTurns(before.workers, event) };
  if (!Object.hasOwn(CHANGES, event.type)) throw new IllegalEvent(`unknown event ${JSON.stringify(event.type)}`);
  const change = CHANGES[event.type] as (run: Run, event: RecordedEvent) => Partial<Run>;
  return { ...before, ...change(before, event), updatedAt: event.at };
}

function open(event: EventOf<'opened'>): Run {
  const { id, goal, request, earlier, dir, branch, policy, baseline, done, flags, at } = event;
  return {
    ...{ id, goal, request, earlier, dir, branch, policy, baseline },
    head: event.head ?? null,
    followUps: [],
    asked: null,
    questions: {},
    quoted: event.quoted ?? false,
    reopenedFrom: null,
    branchProblem: null,
    notes: [],
    openedAt: at,
    updatedAt: at,
    status: 'open',
    pause: null,
    base: { ...baseline, checks: [], measured: false },
    criteria: done,
    doneIds: done.length,
    plan: event.plan ?? NO_PLAN,
    settled: {},
    byproducts: [],
    flags,
    flagged: flags.length,
    facts: [],
    adopted: [],
    testChanges: [],
    detected: event.detected ?? null,
    blind: { told: [], accepted: [] },
    sealed: null,
    round: null,
    pending: null,
    answers: [],
    remembered: { facts: [], earlier: 0 },
    reviewed: null,
    lessonsVersion: 0,
    verified: [],
    passes: 0,
    turn: null,
    roundTurns: [],
    left: null,
    userEdited: [],
    rollback: null,
    restoring: false,
    spent: [],
    counts: NO_COUNTS,
    finalAudit: null,
    reviewDue: null,
    reviewer: null,
    review: null,
    workers: { roles: {}, onlyDefault: true },
    undelivered: [],
  };
}
