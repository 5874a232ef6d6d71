import { REFUSAL, stillRunning, UNATTENDED } from '../../../templates/manager.ts';
import { PLAN } from '../../../templates/plan.ts';
import type { Contract, Excuse } from '../../config/contract.ts';
import { isAmong } from '../../journal/criteria.ts';
import type { Pause, RunEvent, Turn } from '../../journal/events.ts';
import type { FlagDetails, Remedy } from '../../journal/results.ts';
import { branchChange, interruption } from '../../journal/round-end.ts';
import { finalCriteria, type Run, runningRound, unsettledRound } from '../../journal/state.ts';
import { itemsOf, openItems, openUserItems } from '../../plan/plan.ts';
import { count, oneLine } from '../../system/text.ts';
import { pauseNotice, pinnedNotice } from '../notices.ts';
import { type Decision, MAX_ASKS, refusal } from './decision.ts';
import { firstPlanning, type PlanFacts, planning } from './plan.ts';

export interface SpawnFacts extends PlanFacts {
  turn: Turn;
  unattended: boolean;
  branch: string | null;
}

/** `next`: go on with this run, or open a new one in its place. */
export type Admission = Decision & { next?: 'continue' | 'open' };

export function retirementProblem(run: Run, retire: Excuse[]): string | undefined {
  for (const { subject } of retire) {
    if (/^p\d+$/.test(subject)) {
      const item = itemsOf(run).find(({ id, state }) => id === subject && state !== 'dropped');
      if (!item) return PLAN.unknown('retire', subject, openItems(run));
      if (item.by === 'user' && item.spoken >= run.followUps.length) return PLAN.pinned(subject);
      continue;
    }
    const criterion = finalCriteria(run).find(({ id }) => id === subject);
    if (!criterion) return REFUSAL.unknownCriterion(subject);
    if (criterion.byUser) return REFUSAL.neverRetired(subject);
    if (criterion.kind === 'done' && criterion.spoken >= run.followUps.length) return REFUSAL.doneIsTheUsers(subject);
  }
  return undefined;
}

/** Only the user's own words can let go of anything. The waivers of a round that is still to be put right stay. */
export function quotedProblem(
  run: Run | null,
  { waivers, retire, replaces }: Pick<Contract, 'waivers' | 'retire'> & { replaces?: boolean },
): string | undefined {
  const held = (run && unsettledRound(run)?.contract.waivers.map(({ subject }) => subject)) ?? [];
  const asks = replaces || retire.length > 0 || waivers.some(({ subject }) => !held.includes(subject));
  return asks ? REFUSAL.quoted : undefined;
}

export function openingProblem({ goal, done, retire }: Contract): string | undefined {
  if (!goal || done.length === 0) return REFUSAL.noGoal;
  return retire[0] && REFUSAL.unknownCriterion(retire[0].subject);
}

export function pausedSpawn(pause: Pause, ...before: RunEvent[]): Decision {
  const answer = { refuse: REFUSAL.paused(pause.why), notice: pauseNotice(pause) };
  return { events: [...before, { type: 'paused', pause }], answer };
}

export const continues = (run: Run, { goal = run.goal }: Contract): boolean =>
  oneLine(goal).toLowerCase() === oneLine(run.goal).toLowerCase();

/** Whether a contract may start a round of this unfinished run, whose dead rounds have been closed. */
export function admit(run: Run, facts: SpawnFacts): Admission {
  const { contract, turn, branch, unattended } = facts;
  const live = runningRound(run);
  if (live && live.turn.session !== turn.session) return refusal(REFUSAL.otherSession(live.n));
  if (live?.auditor) return refusal(REFUSAL.auditing(live.n));
  if (run.pause) return refusal(REFUSAL.paused(run.pause.why));
  if (unattended && run.round?.turn.id === turn.id) return refusal(live ? stillRunning(live.n) : UNATTENDED.oneRound);
  const superseded = interruption(run, 'a new executor was spawned');

  if (!continues(run, contract)) {
    // A run in which no round ever started is only a spawn that the host rejected.
    if (run.round && !contract.replaces) return refusal(REFUSAL.otherGoal(run.goal));
    if (run.round && run.followUps.length === 0) return refusal(REFUSAL.replacesUnasked);
    const pinned = run.round && openUserItems(run).find(({ spoken }) => spoken >= run.followUps.length);
    if (pinned) return refusal(PLAN.pinned(pinned.id));
    const problem = openingProblem(contract) ?? firstPlanning(facts, run).problem;
    if (problem) return refusal(problem);
    const why = `replaced by a new goal: ${contract.goal}`;
    return { events: [...superseded, { type: 'abandoned', why }], answer: {}, next: 'open' };
  }

  const switched = branchChange(run, branch);
  if (switched) return pausedSpawn({ cause: 'branch', why: switched }, ...superseded);
  const plan = planning(run, facts, run.followUps.length);
  const problem = plan.problem ?? retirementProblem({ ...run, plan: plan.plan }, contract.retire);
  if (problem) return refusal(problem);
  if (run.counts.rounds >= run.policy.maxRounds) {
    const why = `the limit of ${count(run.policy.maxRounds, 'round')} is reached (max_rounds)`;
    return pausedSpawn({ cause: 'limit', why }, ...superseded);
  }
  // The round's PASS was the first request.
  if (run.reviewDue?.scope === 'round' && run.counts.asks < MAX_ASKS - 1) {
    return refusal(REFUSAL.reviewFirst, { type: 'review-asked', subject: run.reviewDue });
  }
  return {
    events: [...superseded, ...plan.events],
    answer: { notice: pinnedNotice(facts.checklist) },
    next: 'continue',
  };
}

/** What a new contract lets go of without saying so. */
export function omissions(run: Run, contract: Contract): FlagDetails {
  const dropped = ((!contract.investigate && unsettledRound(run)?.accept) || []).filter(
    (criterion) =>
      !isAmong(criterion, contract.accept) && !contract.retire.some(({ subject }) => subject === criterion.id),
  );
  const flags: FlagDetails = {};
  for (const { id, type, text, dir } of dropped) {
    const until: Remedy = type === 'run' ? { kind: 'passes', run: text, dir } : { kind: 'judged', text };
    flags[`accept ${id} (${oneLine(text)}) was never met, and this contract drops it`] = { until };
  }
  if (run.reviewDue?.scope === 'round')
    flags[`round ${run.round?.n} went unreviewed`] = { until: { kind: 'reviewed' } };
  return flags;
}
