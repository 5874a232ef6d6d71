// What the final audit, reviews, pauses and a run's end do to its state.

import { openUserItems, retiring } from '../../plan/plan.ts';
import { withoutRetired } from '../criteria.ts';
import { awaitingReview, retirementFlag, withFlags, withoutFlags } from '../flags.ts';
import { checksIn, hasPassed } from '../results.ts';
import { awaitsBranch, isUnfinished, type Round, runningRound } from '../state.ts';
import { type Changes, changingTests, counting, NO_COUNTS, need, spending, union } from './rules.ts';

export const ENDING = {
  waived: (run, event) => ({
    ...changingTests(run, { by: 'exit', waivers: event.waivers, dir: event.dir }),
    review: null,
  }),
  retired: (run, event) => {
    const without = (round: Round | null) => round && { ...round, accept: withoutRetired(round.accept, event.retire) };
    return {
      criteria: withoutRetired(run.criteria, event.retire),
      settled: retiring(run, event.retire),
      round: without(run.round),
      pending: without(run.pending),
      review: null,
      ...withFlags(run, 'final audit', event.retire.map(retirementFlag)),
    };
  },
  held: (run, event) => counting(run, { [event.gate]: run.counts[event.gate] + 1 }),
  'final-audit': (run, { audit }) => ({
    finalAudit: audit,
    byproducts: union(run.byproducts, audit.byproducts),
    ...(hasPassed(audit) && withoutFlags(withFlags(run, 'final audit', audit.flags, audit.flagDetails), audit.settled)),
  }),
  'review-asked': (run, event) => {
    const asked = run.reviewDue?.scope === event.subject.scope ? run.counts.asks : 0;
    return { reviewDue: event.subject, ...counting(run, { asks: asked + 1 }) };
  },
  'review-started': (_run, event) => ({
    reviewer: { agent: event.agent, transcript: event.transcript, subject: event.subject },
  }),
  'review-sealed': (run, event) => spending(run, event.name),
  reviewed: (run, event) => {
    const { review } = event;
    const vetoes = Number(review.verdict === 'fail' && review.scope === 'final');
    const found = { n: run.round?.n ?? 0, findings: review.findings, veto: review.verdict === 'fail' };
    const approved = { tree: review.tree, followUps: run.followUps.length, notes: run.notes.length };
    return {
      review,
      reviewed: review.verdict === 'unreviewed' ? run.reviewed : found,
      ...(review.verdict === 'pass' &&
        review.scope === 'final' && { approved, ...withoutFlags(run, awaitingReview(run)) }),
      reviewer: null,
      undelivered: union(run.undelivered, ['review']),
      ...spending(run, need(run.reviewer, 'a review needs its reviewer').agent),
      ...(review.verdict === 'unreviewed'
        ? counting(run, { asks: Math.max(0, run.counts.asks - Number(event.excused ?? 0)) })
        : { reviewDue: null, ...counting(run, { asks: 0, final: run.counts.final + vetoes }) }),
    };
  },
  paused: (run, event) => {
    need(isUnfinished(run), 'a finished run cannot pause');
    return {
      status: 'paused',
      settledAt: event.at,
      pause: event.pause,
      asked: ['ask', 'blocked'].includes(event.pause.cause) ? event.pause.why : run.asked,
      sealed: null,
      blind: { ...run.blind, told: event.pause.checks ?? [] },
    };
  },
  resumed: (run, event) => {
    need(run.status === 'paused', 'only a paused run resumes');
    return { status: 'open', pause: null, branch: event.branch, counts: NO_COUNTS, oversized: undefined };
  },
  completed: (run, event) => {
    const audit = need(
      run.status === 'open' && !runningRound(run) && !run.restoring && run.finalAudit,
      'completion needs a final audit',
    );
    need(hasPassed(audit) && audit.tree === event.checkpoint.tree, 'a run completes only on the tree that passed');
    need(openUserItems(run).length === 0, "a run completes only with no item of the user's plan open");
    const base = { ...event.checkpoint, checks: checksIn(audit), accepts: run.base.accepts, measured: true };
    // The run may be reopened, and then the tests that this audit saw replaced are earlier tests like any other.
    const { contract, turn, n = 0 } = run.round ?? {};
    const last = { by: n, to: audit.tree, waivers: contract?.waivers ?? [], dir: turn?.dir ?? '' };
    const edits = audit.tree === run.base.tree ? {} : changingTests(run, last);
    return {
      ...edits,
      status: 'complete',
      settledAt: event.at,
      asked: null,
      reopenedFrom: null,
      // Its branch is written next, which tells anew.
      branchProblem: null,
      base,
      userEdited: [],
      turn: null,
      sealed: null,
      reviewDue: null,
      undelivered: [],
    };
  },
  'summed-up': () => ({}),
  'off-branch': (run, { why }) => {
    if (run.status !== 'complete' && !awaitsBranch(run)) return { branchProblem: why };
    const left = { tree: run.base.tree, policy: '' };
    return { branchProblem: why, status: 'paused', pause: { cause: 'uncommitted', why }, left, leftAt: run.settledAt };
  },
  'on-branch': (run) => ({ branchProblem: null, ...(awaitsBranch(run) && { status: 'complete', pause: null }) }),
  reopened: (run) => {
    need(run.status === 'complete', 'only a complete run reopens');
    return {
      status: 'open',
      reopenedFrom: run,
      counts: NO_COUNTS,
      finalAudit: null,
      review: null,
      left: { tree: run.base.tree, policy: '' },
      leftAt: run.settledAt,
    };
  },
  abandoned: (run) => {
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
  },
} satisfies Partial<Changes>;
