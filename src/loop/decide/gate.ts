// The gate: what happens when the manager wants to end its turn. `approachGate` says whether a final audit is due, and
// `passGate` what follows from it.

import { evidenceOf, findingsOf, GATE } from '../../../templates/manager.ts';
import { PLAN } from '../../../templates/plan.ts';
import { HALF_RESTORED } from '../../../templates/rollback.ts';
import type { Exit } from '../../config/contract.ts';
import type { Checkpoint } from '../../git/checkpoints.ts';
import type { Pause, RunEvent, Turn } from '../../journal/events.ts';
import { fold } from '../../journal/fold.ts';
import { type Audit, hasPassed } from '../../journal/results.ts';
import { branchChange, interruption, pause } from '../../journal/round-end.ts';
import { finalCriteria, isUnfinished, type Run, runningRound } from '../../journal/state.ts';
import { openUserItems, retiring } from '../../plan/plan.ts';
import { describeOutcome } from '../../report/describe.ts';
import { count } from '../../system/text.ts';
import { completionNotice, NOTICE, pauseNotice } from '../notices.ts';
import { quotedProblem, retirementProblem } from './admission.ts';
import { type Decision, MAX_ASKS, MAX_HOLDS, NOTHING, refusal, silently } from './decision.ts';
import { missingWaivers } from './verdict.ts';

/** Less than in a verdict, because the TUI prints all of a Stop hook's reason to the user. */
const EVIDENCE_BYTES = 750;

export interface ExitFacts {
  /** What `next.yaml` asks for, or why that cannot be read. */
  exit?: Exit;
  exitProblem?: string;
  reviewerAtWork: boolean;
}

export interface StopFacts extends ExitFacts {
  turn: Turn;
  branch: string | null;
  unattended: boolean;
}

/** `audit`: nothing else stands in the way, so the final audit decides. */
export type Approach = Decision & { audit?: true };

function pauseRun(cause: Pause['cause'], why: string, ...before: RunEvent[]): Decision {
  return { events: [...before, pause(cause, why)], answer: { notice: pauseNotice({ cause, why }) } };
}

/** Sends the manager back, unless that has been done often enough: a host may honour refusals for ever. */
function hold(run: Run, reason: string, why: string, ...before: RunEvent[]): Decision {
  if (run.counts.final >= MAX_HOLDS) {
    return pauseRun('limit', `the manager was sent back ${count(MAX_HOLDS, 'time')}, and still ${why}`, ...before);
  }
  return {
    events: [...before, { type: 'held', gate: 'final' }],
    answer: { refuse: reason, notice: NOTICE.heldBack(run.counts.final + 1, MAX_HOLDS) },
  };
}

/** The manager wants to end its turn in a run whose dead rounds have been closed. */
export function approachGate(run: Run, facts: StopFacts): Approach {
  const { exit, exitProblem, turn } = facts;
  const live = runningRound(run);
  if (!isUnfinished(run)) return NOTHING;
  const hasJoined = run.roundTurns.includes(turn.id);
  if (!hasJoined && !facts.unattended && exit === undefined && exitProblem === undefined) return NOTHING;
  if (live && live.turn.session !== turn.session) return { events: [], answer: { notice: NOTICE.otherSession } };
  const approach = atGate(run, facts);
  // An exit is read once. A turn that is sent back must meet the gate again without one.
  const joins = !hasJoined && (approach.audit || approach.answer.refuse);
  return joins ? { ...approach, events: [{ type: 'joined', turn }, ...approach.events] } : approach;
}

function atGate(run: Run, facts: StopFacts): Approach {
  const { exit, exitProblem, turn } = facts;
  const live = runningRound(run);
  const abandonRound = (reason: string) => (live?.auditor ? [] : interruption(run, reason));
  if (run.pause) return { events: abandonRound('the run was paused'), answer: { notice: pauseNotice(run.pause) } };
  if (exit && exit.stop !== 'done') {
    return pauseRun(exit.stop, exit.why || 'no reason was given', ...abandonRound('the manager ended its turn'));
  }
  if (run.restoring) return { events: [], answer: { notice: HALF_RESTORED.notice } };
  if (live || facts.reviewerAtWork) {
    const who = live ? `The executor of round ${live.n}` : 'The reviewer';
    if (run.counts.wait < MAX_HOLDS) return refusal(GATE.wait(who), { type: 'held', gate: 'wait' });
    const why = `the manager would not wait for the ${live ? 'executor' : 'reviewer'}`;
    return pauseRun('limit', why, ...abandonRound(why));
  }
  const switched = branchChange(run, facts.branch);
  if (switched) return pauseRun('branch', switched);
  if (!run.round) return { events: [], answer: { notice: NOTICE.noRound } };
  const finishing =
    run.reviewDue?.scope === 'final' || (run.review?.scope === 'final' && run.review.verdict === 'pass');
  // This manager has had its round. Whether the run is done is for the next, unless it says so itself.
  const hasHadItsRound = facts.unattended && run.round.turn.id === turn.id;
  if (hasHadItsRound && !exit && !finishing) return NOTHING;
  if (exitProblem) return hold(run, GATE.badExit(exitProblem), 'its exit cannot be read');
  const { retire = [], waivers = [] } = exit ?? {};
  const problem = (run.quoted && quotedProblem(run, { retire, waivers })) || retirementProblem(run, retire);
  if (problem) return hold(run, problem, 'it asks to retire a criterion that it may not');
  const events: RunEvent[] = [];
  if (retire.length > 0) events.push({ type: 'retired', retire });
  if (waivers.length > 0) events.push({ type: 'waived', waivers, dir: turn.dir });
  const open = openUserItems({ ...run, settled: retiring(run, retire) });
  if (open.length === 0) return { events, answer: {}, audit: true };
  if (hasHadItsRound) return { events, answer: {} };
  return hold(run, PLAN.stillOpen(open), `the user's plan has ${count(open.length, 'open item')}`, ...events);
}

export interface FinalFacts {
  audit: Audit;
  /** The audited tree, kept. */
  checkpoint: Checkpoint;
  /** Whether the run's latest review was of this tree. */
  reviewIsCurrent: boolean;
  logs: string;
  /** An unattended manager may run no second round, so the fix is for the next manager. */
  hasHadItsRound: boolean;
}

/** `judge` criteria need a reviewer whatever the policy says: nothing else could find them true. */
export function needsReview(run: Run): boolean {
  return run.policy.review !== 'never' || finalCriteria(run).some(({ type }) => type === 'judge');
}

export function passGate(run: Run, { audit, checkpoint, reviewIsCurrent, logs, hasHadItsRound }: FinalFacts): Decision {
  const audited: RunEvent = { type: 'final-audit', audit };
  if (audit.cannotRun) return pauseRun('cannot-run', audit.cannotRun, audited);
  const sendBack = (reason: string, why: string): Decision =>
    hasHadItsRound ? { events: [audited], answer: {} } : hold(run, reason, why, audited);
  if (!hasPassed(audit)) {
    const reason = GATE.auditFailed(evidenceOf(audit.failures, logs, EVIDENCE_BYTES), missingWaivers(audit));
    return sendBack(reason, `${audit.failures[0]?.text}`);
  }

  const review = reviewIsCurrent ? run.review : null;
  if (review?.verdict === 'fail') {
    return sendBack(
      GATE.vetoed(findingsOf(review.findings)),
      `the reviewer objects: ${review.findings[0] ?? 'no finding was given'}`,
    );
  }
  if (needsReview(run) && !(review?.verdict === 'pass' && review.scope === 'final')) {
    if (run.review?.verdict === 'fail' && run.counts.final >= MAX_HOLDS) {
      return pauseRun('limit', 'the reviewer kept objecting, and no round passed in between', audited);
    }
    const asked = run.reviewDue?.scope === 'final' ? run.counts.asks : 0;
    if (asked >= MAX_ASKS) {
      const finding = run.review?.verdict === 'unreviewed' ? run.review.findings[0] : undefined;
      const why = `the final audit passed, but the work is unreviewed${finding ? `: ${finding}` : ''}`;
      return pauseRun('unreviewed', why, audited);
    }
    return {
      events: [audited, { type: 'review-asked', subject: { scope: 'final', tree: audit.tree } }],
      answer: { refuse: GATE.askReview(describeOutcome(audit)), notice: NOTICE.reviewNext },
    };
  }
  const notice = completionNotice(fold(run, { ...audited, at: run.updatedAt }));
  return { events: [audited, { type: 'completed', checkpoint }], answer: { notice } };
}

/** Whether the round that has just passed was to be the last, and nothing that the user asked for says otherwise. */
export function endsWithRound(run: Run | null): run is Run {
  if (run?.status !== 'open' || run.round?.verdict !== 'pass' || !run.round.contract.last || run.finalAudit)
    return false;
  return openUserItems(run).length === 0 && run.notes.every(({ round }) => round !== null);
}

/** The final audit after such a round. The manager hears of it with the verdict, and the gate still has the last word. */
export function afterLastRound(run: Run, { audit }: FinalFacts): Decision {
  const asked: RunEvent = { type: 'review-asked', subject: { scope: 'final', tree: audit.tree } };
  return silently([{ type: 'final-audit', audit }, ...(hasPassed(audit) && needsReview(run) ? [asked] : [])]);
}

/** Something was recorded while the final audit ran, a note for one, so its result is about an older run. */
export function overtaken(run: Run): Decision {
  const again = run.status === 'open' && run.counts.wait < MAX_HOLDS;
  return again
    ? refusal(GATE.overtaken, { type: 'held', gate: 'wait' })
    : { events: [], answer: { notice: NOTICE.overtaken } };
}
