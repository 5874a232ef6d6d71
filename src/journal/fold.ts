import { NO_PLAN, owedItems, retiring, revised } from '../plan/plan.ts';
import type { Opened, RecordedEvent, Restored, RolledBack, Turn, Used } from './events.ts';
import { retirementFlag, withFlags } from './flags.ts';
import { IllegalEvent, KEPT, need, running, union, withoutRetired } from './fold-parts.ts';
import { endRound, startRound } from './fold-round.ts';
import { checksIn, hasPassed, type TestChange } from './results.ts';
import { afterRollback, type Counts, isUnfinished, type Round, type Run, runningRound } from './state.ts';
import { takingTurns } from './workers.ts';

export { IllegalEvent };

const NO_COUNTS: Counts = { rounds: 0, failures: 0, final: 0, wait: 0, goal: 0, asks: 0 };

/** The state after one more event. Pure: it reads no clock and no file, and leaves `run` as it was. */
export function fold(run: Run | null, entry: RecordedEvent): Run {
  if (entry.type === 'opened') return need(run === null && open(entry), 'a run opens once');
  const before = need(run, 'a run must be opened first');
  if (entry.type === 'used') return { ...before, workers: takingTurns(before.workers, entry) };
  return { ...before, ...changes(before, entry), updatedAt: entry.at };
}

function open(entry: Opened & { at: string }): Run {
  const { id, goal, request, earlier, dir, branch, policy, baseline, done, flags, at } = entry;
  return {
    ...{ id, goal, request, earlier, dir, branch, policy, baseline },
    followUps: [],
    notes: [],
    openedAt: at,
    updatedAt: at,
    status: 'open',
    pause: null,
    base: { ...baseline, checks: [], measured: false },
    criteria: done,
    doneIds: done.length,
    plan: entry.plan ?? NO_PLAN,
    settled: {},
    byproducts: [],
    flags,
    flagged: flags.length,
    facts: [],
    adopted: [],
    testChanges: [],
    detected: entry.detected ?? null,
    blind: { told: [], accepted: [] },
    sealed: null,
    round: null,
    pending: null,
    answers: [],
    remembered: { facts: [], earlier: 0 },
    reviewed: null,
    taught: 0,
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

function changes(run: Run, entry: Exclude<RecordedEvent, Opened | Used>): Partial<Run> {
  const count = (update: Partial<Counts>) => ({ counts: { ...run.counts, ...update } });
  const spend = (...agents: string[]) => ({ spent: union(run.spent, agents).slice(-KEPT.spent) });
  const join = (turn: Turn) => ({ turn, roundTurns: union(run.roundTurns, [turn.id]).slice(-KEPT.turns) });
  const changeTests = (change: Pick<TestChange, 'by'> & Partial<TestChange>) => {
    const none = { from: run.base.tree, to: run.base.tree, waivers: [], dir: '', waived: [], commands: [] };
    return { testChanges: [...run.testChanges, { ...none, ...change }] };
  };
  switch (entry.type) {
    case 'measured': {
      const { tree, checks, partial, rewritten } = entry;
      const found = { checks, rewritten: rewritten ?? run.base.rewritten, measured: run.base.measured || !partial };
      const base = tree === run.base.tree ? { ...run.base, ...found } : run.base;
      return { base, byproducts: union(run.byproducts, entry.byproducts) };
    }
    case 'sealed': {
      need(run.status === 'open' && !runningRound(run), 'a contract is sealed only between the rounds of an open run');
      need(!run.restoring, 'no round starts on a half-restored tree');
      const { turn } = entry.seal;
      const byproducts = union(run.byproducts, entry.byproducts);
      return {
        ...join(turn),
        sealed: entry.seal,
        dir: turn.dir,
        left: null,
        byproducts,
        oversized: run.oversized ?? entry.seal.oversized,
      };
    }
    case 'joined':
      return join(entry.turn);
    case 'started':
      return { ...startRound(run, entry), ...count({ rounds: run.counts.rounds + 1, wait: 0 }) };
    case 'dismissed':
      return spend(entry.agent);
    case 'slept': {
      const round = running(run);
      return { round: { ...round, deadline: round.deadline + entry.to - entry.from, creditedUntil: entry.to } };
    }
    case 'auditing':
      return { round: { ...running(run), auditor: entry.auditor } };
    case 'sent-back': {
      const round = running(run);
      const byproducts = union(run.byproducts, entry.byproducts);
      const time = { deadline: entry.deadline, creditedUntil: Date.parse(entry.at) };
      return { round: { ...round, ...time, auditor: null, repairs: round.repairs + 1 }, byproducts };
    }
    case 'ended':
      return { ...endRound(run, entry), ...spend(running(run).agent, running(run).name) };
    case 'delivered':
      return {
        undelivered: [],
        notes: entry.notesWait ? run.notes : run.notes.map((note) => ({ ...note, told: true })),
      };
    case 'noted':
      return {
        notes: [...run.notes, { id: entry.id, text: entry.text, told: false, round: null }],
        review: isUnfinished(run) && run.review?.verdict === 'pass' ? null : run.review,
      };
    case 'said':
      return {
        followUps: [...run.followUps, entry.text],
        oversized: undefined,
        blind: { told: [], accepted: union(run.blind.accepted, run.blind.told) },
        left: null,
        review: run.review?.scope === 'final' ? null : run.review,
        reviewer: null,
        ...count({ final: 0, wait: 0, goal: 0, asks: 0 }),
      };
    case 'policy-changed':
      return { policy: entry.policy, base: { ...run.base, measured: false }, finalAudit: null };
    case 'user-changes':
      return {
        ...changeTests({ by: 'user', to: entry.base.tree }),
        base: { ...run.base, ...entry.base, measured: false, rewritten: undefined },
        finalAudit: null,
      };
    case 'flagged':
      return withFlags(run, 'the sandbox', [entry.flag]);
    case 'user-edited':
      return { userEdited: union(run.userEdited, entry.paths) };
    case 'rolled-back':
      return rollBack(run, entry);
    case 'restored':
      return finishRollback(run, entry);
    case 'waived':
      return { ...changeTests({ by: 'exit', waivers: entry.waivers, dir: entry.dir }), review: null };
    case 'required':
      need(isUnfinished(run), 'only an unfinished run takes on a criterion');
      return {
        criteria: [...run.criteria, ...entry.done],
        doneIds: run.doneIds + entry.done.length,
        ...askingForMore(run),
      };
    case 'planned':
      need(isUnfinished(run) && !runningRound(run), 'a plan changes only between the rounds of an unfinished run');
      return { plan: revised(run.plan, entry.revision), ...(entry.by === 'user' && askingForMore(run)) };
    case 'retired': {
      const without = (round: Round | null) =>
        round && { ...round, accept: withoutRetired(round.accept, entry.retire) };
      return {
        criteria: withoutRetired(run.criteria, entry.retire),
        settled: retiring(run, entry.retire),
        round: without(run.round),
        pending: without(run.pending),
        review: null,
        ...withFlags(run, 'final audit', entry.retire.map(retirementFlag)),
      };
    }
    case 'held':
      return count({ [entry.gate]: run.counts[entry.gate] + 1 });
    case 'final-audit':
      return {
        finalAudit: entry.audit,
        byproducts: union(run.byproducts, entry.audit.byproducts),
        ...withFlags(run, 'final audit', hasPassed(entry.audit) ? entry.audit.flags : []),
      };
    case 'review-asked': {
      const asked = run.reviewDue?.scope === entry.subject.scope ? run.counts.asks : 0;
      return { reviewDue: entry.subject, ...count({ asks: asked + 1 }) };
    }
    case 'review-started':
      return { reviewer: { agent: entry.agent, transcript: entry.transcript, subject: entry.subject } };
    case 'review-sealed':
      return spend(entry.name);
    case 'reviewed': {
      const { review } = entry;
      const vetoes = Number(review.verdict === 'fail' && review.scope === 'final');
      const found = { n: run.round?.n ?? 0, findings: review.findings, veto: review.verdict === 'fail' };
      return {
        review,
        reviewed: review.verdict === 'unreviewed' ? run.reviewed : found,
        reviewer: null,
        undelivered: union(run.undelivered, ['review']),
        ...spend(need(run.reviewer, 'a review needs its reviewer').agent),
        ...(review.verdict === 'unreviewed'
          ? count({ asks: Math.max(0, run.counts.asks - Number(entry.excused ?? 0)) })
          : { reviewDue: null, ...count({ asks: 0, final: run.counts.final + vetoes }) }),
      };
    }
    case 'turn-ended':
      return { turn: null, sealed: null, left: run.restoring ? null : entry.left };
    case 'paused':
      need(isUnfinished(run), 'a finished run cannot pause');
      return {
        status: 'paused',
        settledAt: entry.at,
        pause: entry.pause,
        sealed: null,
        blind: { ...run.blind, told: entry.pause.checks ?? [] },
      };
    case 'resumed':
      need(run.status === 'paused', 'only a paused run resumes');
      return { status: 'open', pause: null, branch: entry.branch, counts: NO_COUNTS, oversized: undefined };
    case 'completed': {
      const audit = need(
        run.status === 'open' && !runningRound(run) && !run.restoring && run.finalAudit,
        'completion needs a final audit',
      );
      need(hasPassed(audit) && audit.tree === entry.checkpoint.tree, 'a run completes only on the tree that passed');
      need(owedItems(run).length === 0, "a run completes only with no item of the user's plan open");
      const base = { ...entry.checkpoint, checks: checksIn(audit), accepts: run.base.accepts, measured: true };
      // The run may be reopened, and then the tests that this audit saw replaced are earlier tests like any other.
      const { contract, turn, n = 0 } = run.round ?? {};
      const last = { by: n, to: audit.tree, waivers: contract?.waivers ?? [], dir: turn?.dir ?? '' };
      const edits = audit.tree === run.base.tree ? {} : changeTests(last);
      return {
        ...edits,
        status: 'complete',
        settledAt: entry.at,
        base,
        userEdited: [],
        turn: null,
        sealed: null,
        reviewDue: null,
        undelivered: [],
      };
    }
    case 'reopened':
      need(run.status === 'complete', 'only a complete run reopens');
      return {
        status: 'open',
        counts: NO_COUNTS,
        finalAudit: null,
        review: null,
        left: { tree: run.base.tree, policy: '' },
      };
    case 'abandoned':
      need(!runningRound(run), 'a running round must end first');
      return {
        status: 'abandoned',
        pause: null,
        restoring: false,
        turn: null,
        sealed: null,
        reviewDue: null,
        undelivered: [],
      };
    default:
      throw new IllegalEvent(`unknown event ${JSON.stringify((entry satisfies never as RecordedEvent).type)}`);
  }
}

/** A final audit and a review say nothing of what the user has asked for since. */
function askingForMore({ review, reviewDue }: Run): Partial<Run> {
  return {
    finalAudit: null,
    review: review?.scope === 'final' ? null : review,
    reviewDue: reviewDue?.scope === 'final' ? null : reviewDue,
  };
}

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
    taught: run.taught && run.taught + 1,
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
