import type { Excuse } from './contract.ts';
import { acceptCriteria, newDoneCriteria } from './criteria.ts';
import type { Ended, Entry, Opened, Restored, RolledBack } from './events.ts';
import { type Audit, hasPassed } from './results.ts';
import {
  afterRollback,
  type Counts,
  isUnfinished,
  nextRoundNumber,
  type Round,
  type Run,
  runningRound,
} from './state.ts';

const NO_COUNTS: Counts = { rounds: 0, failures: 0, final: 0, wait: 0, goal: 0, asks: 0 };
const KEPT = { flags: 100, verified: 10, turns: 8, spent: 100 };

/** An event that the state does not allow. The fold is the last guard against a PASS that nothing earned. */
export class IllegalEvent extends Error {}

function need<T>(value: T | null | undefined | false, rule: string): T {
  if (!value) throw new IllegalEvent(rule);
  return value;
}

/** The state after one more event. Pure: it reads no clock and no file, and leaves `run` as it was. */
export function fold(run: Run | null, entry: Entry): Run {
  if (entry.type === 'opened') return need(run === null && open(entry), 'a run opens once');
  const before = need(run, 'a run must be opened first');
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
    byproducts: [],
    flags,
    flagged: flags.length,
    sealed: null,
    round: null,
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
    undelivered: [],
  };
}

const union = <T>(first: T[], second: T[]): T[] => [...new Set([...first, ...second])];
const checksOf = (audit: Audit) => audit.results.filter(({ kind }) => kind === 'check');
const running = (run: Run): Round => need(runningRound(run), 'no round is running');

function withFlags(run: Run, where: string, flags: string[]): Pick<Run, 'flags' | 'flagged'> {
  const added = flags.map((flag) => `${where}: ${flag}`).filter((flag) => !run.flags.includes(flag));
  return { flags: [...run.flags, ...added].slice(-KEPT.flags), flagged: run.flagged + added.length };
}

export const retirementFlag = ({ subject, reason }: Excuse): string => `retired ${subject}: ${reason}`;

function withoutRetired<T extends { id: string }>(criteria: T[], retire: Excuse[]): T[] {
  if (retire.length === 0) return criteria;
  return criteria.filter(({ id }) => !retire.some(({ subject }) => subject === id));
}

function changes(run: Run, entry: Exclude<Entry, Opened>): Partial<Run> {
  const count = (update: Partial<Counts>) => ({ counts: { ...run.counts, ...update } });
  const spend = (...agents: string[]) => ({ spent: union(run.spent, agents).slice(-KEPT.spent) });
  switch (entry.type) {
    case 'measured': {
      const base = entry.tree === run.base.tree ? { ...run.base, checks: entry.checks, measured: true } : run.base;
      return { base, byproducts: union(run.byproducts, entry.byproducts) };
    }
    case 'sealed': {
      need(run.status === 'open' && !runningRound(run), 'a contract is sealed only between the rounds of an open run');
      need(!run.restoring, 'no round starts on a half-restored tree');
      const { turn } = entry.seal;
      const roundTurns = union(run.roundTurns, [turn.id]).slice(-KEPT.turns);
      const byproducts = union(run.byproducts, entry.byproducts);
      return { sealed: entry.seal, turn, dir: turn.dir, roundTurns, left: null, byproducts };
    }
    case 'started':
      return { ...start(run, entry), ...count({ rounds: run.counts.rounds + 1, wait: 0 }) };
    case 'dismissed':
      return spend(entry.agent);
    case 'auditing':
      return { round: { ...running(run), auditor: entry.auditor } };
    case 'sent-back': {
      const round = running(run);
      const byproducts = union(run.byproducts, entry.byproducts);
      return { round: { ...round, auditor: null, repairs: round.repairs + 1, deadline: entry.deadline }, byproducts };
    }
    case 'ended':
      return { ...end(run, entry), ...spend(running(run).agent, running(run).name) };
    case 'delivered':
      return { undelivered: [], notes: run.notes.map((note) => ({ ...note, told: true })) };
    case 'noted':
      return {
        notes: [...run.notes, { id: entry.id, text: entry.text, told: false, round: null }],
        review: run.review?.verdict === 'pass' ? null : run.review,
      };
    case 'said':
      return {
        followUps: [...run.followUps, entry.text],
        left: null,
        review: run.review?.scope === 'final' ? null : run.review,
        reviewer: null,
        ...count({ final: 0, wait: 0, goal: 0, asks: 0 }),
      };
    case 'policy-changed':
      return { policy: entry.policy, base: { ...run.base, measured: false }, finalAudit: null };
    case 'user-changes':
      return { base: { ...run.base, ...entry.base, measured: false }, finalAudit: null };
    case 'user-edited':
      return { userEdited: union(run.userEdited, entry.paths) };
    case 'rolled-back':
      return rollBack(run, entry);
    case 'restored':
      return finishRollback(run, entry);
    case 'retired':
      return {
        criteria: withoutRetired(run.criteria, entry.retire),
        round: run.round && { ...run.round, accept: withoutRetired(run.round.accept, entry.retire) },
        review: null,
        ...withFlags(run, 'final audit', entry.retire.map(retirementFlag)),
      };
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
      return {
        review,
        reviewer: null,
        undelivered: union(run.undelivered, ['review']),
        ...spend(need(run.reviewer, 'a review needs its reviewer').agent),
        ...(review.verdict === 'unreviewed'
          ? {}
          : { reviewDue: null, ...count({ asks: 0, final: run.counts.final + vetoes }) }),
      };
    }
    case 'turn-ended':
      return { turn: null, sealed: null, left: run.restoring ? null : entry.left };
    case 'paused':
      need(isUnfinished(run), 'a finished run cannot pause');
      return { status: 'paused', pause: entry.pause, sealed: null };
    case 'resumed':
      need(run.status === 'paused', 'only a paused run resumes');
      return { status: 'open', pause: null, branch: entry.branch, counts: NO_COUNTS };
    case 'completed': {
      const audit = need(
        run.status === 'open' && !runningRound(run) && !run.restoring && run.finalAudit,
        'completion needs a final audit',
      );
      need(hasPassed(audit) && audit.tree === entry.checkpoint.tree, 'a run completes only on the tree that passed');
      const base = { ...entry.checkpoint, checks: checksOf(audit), measured: true };
      return { status: 'complete', base, userEdited: [], turn: null, sealed: null, reviewDue: null, undelivered: [] };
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
      throw new IllegalEvent(`unknown event ${JSON.stringify((entry satisfies never as Entry).type)}`);
  }
}

function start(run: Run, { agent, transcript, deadline, at }: Extract<Entry, { type: 'started' }>): Partial<Run> {
  const {
    contract,
    name,
    turn,
    flags,
    omissions = [],
  } = need(!runningRound(run) && run.sealed, 'a round starts from a sealed contract');
  const n = nextRoundNumber(run);
  const origin = { round: n, dir: turn.dir, spoken: run.followUps.length };
  const kept = withoutRetired(run.criteria, contract.retire);
  // Most rounds add none, and going through all the criteria for each would make a long run's replay quadratic.
  const added = contract.done.length === 0 ? [] : newDoneCriteria(contract.done, kept, run.doneIds, origin);
  const lasting = [...omissions, ...contract.retire.map(retirementFlag)];
  const round: Round = {
    ...{ n, contract, turn, agent, name, transcript, deadline },
    accept: acceptCriteria(contract.accept, origin),
    startedAt: at,
    endedAt: null,
    repairs: 0,
    auditor: null,
    base: { tree: run.base.tree, commit: run.base.commit },
    verdict: 'running',
    reasons: [],
    flags: [...flags, ...lasting],
  };
  return {
    round,
    sealed: null,
    notes: run.notes.map((note) => ({ ...note, round: note.round ?? n })),
    criteria: kept.concat(added),
    doneIds: run.doneIds + added.length,
    finalAudit: null,
    reviewDue: null,
    reviewer: null,
    review: run.review?.verdict === 'fail' ? run.review : null,
    // What is retired or dropped stays so even if the round fails, so its flag must too.
    ...withFlags(run, `round ${n}`, lasting),
  };
}

function end(run: Run, { n, verdict, reasons, claim, audit, saved, strike, at }: Ended & { at: string }): Partial<Run> {
  const current = running(run);
  need(current.n === n, 'a verdict is for the running round');
  const flags = [...current.flags, ...(audit?.flags ?? [])];
  const round: Round = { ...current, verdict, reasons, claim, audit, saved, flags, auditor: null, endedAt: at };
  const ended = {
    round,
    undelivered: union(run.undelivered, ['verdict' as const]),
    byproducts: union(run.byproducts, audit?.byproducts ?? []),
  };
  if (verdict !== 'pass')
    return { ...ended, counts: { ...run.counts, failures: run.counts.failures + Number(strike) } };
  const proof = need(audit && hasPassed(audit) && saved?.tree === audit.tree && audit, 'a PASS needs its audit');
  return {
    ...ended,
    base: { ...(saved as NonNullable<typeof saved>), checks: checksOf(proof), measured: true },
    criteria: run.criteria.concat(round.accept),
    verified: [...run.verified, { n, step: round.contract.step }].slice(-KEPT.verified),
    passes: run.passes + 1,
    userEdited: [],
    counts: { ...run.counts, failures: 0, final: 0, asks: 0 },
    reviewDue: run.policy.review === 'every-round' ? { scope: 'round', tree: proof.tree } : null,
    ...withFlags(run, `round ${n}`, flags),
  };
}

function rollBack(run: Run, { move, to, saved, target, dropped, regained, standing }: RolledBack): Partial<Run> {
  need(!runningRound(run), 'the tree is restored only between rounds');
  return {
    ...standing,
    ...(run.status === 'complete' && { status: 'open', counts: NO_COUNTS }),
    rollback: { move, to, saved, target, dropped, regained },
    restoring: true,
    round: run.round && afterRollback(run.round, { dropped, regained }),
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
