import type { Remembered } from '../../templates/experience.ts';
import type { Contract } from '../config/contract.ts';
import type { Check, Policy } from '../config/policy.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Oversized } from '../git/oversized.ts';
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Worker } from '../hosts/worker.ts';
import type { Plan } from '../plan/plan.ts';
import type { ProcessId } from '../system/liveness.ts';
import { oneLine } from '../system/text.ts';
import type {
  Left,
  LessonLines,
  Move,
  Pause,
  ReviewSubject,
  RolledBack,
  Seal,
  Turn,
  Verdict,
  VerifiedState,
} from './events.ts';
import type { Audit, Criterion } from './results.ts';

export interface Round extends Pick<Seal, 'closes' | 'passedBefore' | 'tree' | 'flagDetails'> {
  n: number;
  contract: Contract;
  accept: Criterion[];
  turn: Turn;
  agent: string;
  name: string;
  transcript: string | null;
  startedAt: string;
  endedAt: string | null;
  /** Milliseconds since the epoch. */
  deadline: number;
  /** Up to this time, the deadline has been moved for all audits and sleep. */
  creditedUntil?: number;
  repairs: number;
  /** Its executor has been sent back to add tests, which happens once. */
  askedForTests?: true;
  /** The hook that is auditing it now. */
  auditor: ProcessId | null;
  /** What it was compared with. */
  base: Checkpoint;
  verdict: Verdict | 'running';
  reasons: string[];
  flags: string[];
  claim?: string;
  lessons?: LessonLines;
  audit?: Audit;
  saved?: Checkpoint;
  /** The user took it back: its verdict stays on record, and counts for nothing. */
  rolledBack?: boolean;
}

/** What an investigation reported. It is a claim. */
export interface Answered {
  n: number;
  question: string;
  answer: string;
}

/** What the latest review found, for the executors that follow it. */
export interface Reviewed extends Pick<Round, 'n' | 'rolledBack'> {
  findings: string[];
  /** A veto's findings stand until the next review; the others until the next PASS. */
  veto: boolean;
}

/** A remark that the user left from outside the session. */
export interface Note {
  id: string;
  text: string;
  /** Whether a manager has had it. */
  told: boolean;
  /** The round whose executor had it; null until one starts, and again if that is cut short. */
  round: number | null;
}

/** How often each bounded thing has happened. */
export interface Counts {
  /** Since the run opened or its pause was lifted. */
  rounds: number;
  /** In a row. */
  failures: number;
  /** Times the manager was sent back by the final audit, told to wait, or refused a goal's completion. */
  final: number;
  wait: number;
  goal: number;
  /** Requests for the review that is due. */
  asks: number;
}

/** All that a hook needs to decide. It holds only the latest round, so that round 1,000 costs what round 10 does. */
export interface Run extends VerifiedState {
  id: string;
  goal: string;
  request: string;
  earlier: string[];
  followUps: string[];
  /** What a manager has asked and the user has yet to answer, and by its index the question before a follow-up. */
  asked: string | null;
  questions: Record<number, string>;
  /** The latest message is others' text, which the user only passed on. */
  quoted: boolean;
  /** The run as it was complete, while it is reopened. */
  reopenedFrom: Run | null;
  /** Why its worktree's branch is not to be trusted. */
  branchProblem: string | null;
  notes: Note[];
  openedAt: string;
  updatedAt: string;
  status: 'open' | 'paused' | 'complete' | 'abandoned';
  pause: Pause | null;
  /** When it last paused or completed. */
  settledAt?: string;
  /** The folder of the session that last drove it, from the repository's root. */
  dir: string;
  branch: string | null;
  /** The commit that it began on, if that is on record. */
  head: string | null;
  policy: Policy;
  baseline: Checkpoint;
  /** How many `done` ids have been given out. */
  doneIds: number;
  plan: Plan;
  byproducts: string[];
  /** The files that no snapshot holds, as of the last PASS or the first contract since the user spoke. */
  oversized?: Oversized;
  sealed: Seal | null;
  round: Round | null;
  /** While the latest round is an investigation: the round before it that did not pass, which still binds. */
  pending: Round | null;
  /** The latest investigations. */
  answers: Answered[];
  remembered: Remembered;
  reviewed: Reviewed | null;
  /** Counts the rounds that left lessons and the rollbacks since, so that the lessons can tell when they are behind. */
  lessonsVersion: number;
  detected: string[] | null;
  /** Checks that verify nothing: those that the user has been told of, and those that they then accepted. */
  blind: { told: string[]; accepted: string[] };
  /** The turn that is driving the run, until it ends. */
  turn: Turn | null;
  /** The latest turns that sealed a contract, met the gate or spawned a reviewer. Only these meet the gate unasked. */
  roundTurns: string[];
  left: Left | null;
  /** When a turn last ended. */
  leftAt?: string;
  /** The latest rollback, and whether it is still to finish. No round starts and no run completes until it has. */
  rollback: Pick<RolledBack, 'move' | 'to' | 'saved' | 'target' | 'dropped' | 'regained'> | null;
  restoring: boolean;
  /** Ids and task names of the latest agents whose work is over. */
  spent: string[];
  counts: Counts;
  reviewer: { agent: string; transcript: string | null; subject: ReviewSubject } | null;
  /** Who last played each role, and whether only the default agent ever has. */
  workers: { roles: Partial<Record<AgentRole, Worker>>; onlyDefault: boolean };
  /** News that the manager has not had yet. */
  undelivered: ('verdict' | 'review' | 'rollback')[];
}

export function isUnfinished(run: Run | null): run is Run & { status: 'open' | 'paused' } {
  return run?.status === 'open' || run?.status === 'paused';
}

/** Whether it would be complete if its worktree's branch had the work. */
export const awaitsBranch = (run: Run | null): boolean =>
  run?.pause?.cause === 'uncommitted' && run.finalAudit?.tree === run.base.tree && !run.restoring;

/** Whether a follow-up can be withdrawn, since no work for it is left in the files. */
export function mayTakeBack(run: Run): run is Run & { reopenedFrom: Run } {
  const then = run.reopenedFrom;
  if (!then || !isUnfinished(run) || run.restoring || runningRound(run) || awaitsBranch(run)) return false;
  const isUnmoved = run.rollback?.saved.commit === then.rollback?.saved.commit || run.base.tree === then.base.tree;
  const sameRound = (one?: { n: number } | null, other?: { n: number } | null) => one?.n === other?.n;
  const unsettled = unsettledRound(run);
  return (
    isUnmoved &&
    sameRound(run.verified.at(-1), then.verified.at(-1)) &&
    (!unsettled || sameRound(unsettled, then.round))
  );
}

/** An answer means little without its question. */
export const followUpsWithQuestions = ({ followUps, questions }: Run): string[] =>
  followUps.map((text, at) => (questions[at] === undefined ? text : answerTo(questions[at], text)));

export const answerTo = (question: string, answer: string): string =>
  `(A manager asked: "${oneLine(question)}" The user answers:)\n\n${answer}`;

export function runningRound(run: Run | null): Round | null {
  return run?.round?.verdict === 'running' ? run.round : null;
}

/** The latest round, if it ended without passing. Its contract binds until it is replaced or rolled back. */
export function unsettledRound({ round: latest, pending }: Run): Round | null {
  const round = pending && !pending.rolledBack ? pending : latest;
  return round && !['pass', 'running', 'reported'].includes(round.verdict) && !round.rolledBack ? round : null;
}

/** The policy's checks, and those that the run has adopted. */
export function checksOf({ policy, adopted }: Pick<Run, 'policy' | 'adopted'>): Check[] {
  return [...policy.checks, ...adopted.filter(({ run }) => !policy.checks.some((check) => check.run === run))];
}

/** All that the final audit and the review must find true. */
export function finalCriteria(run: Run): Criterion[] {
  return [...run.criteria, ...(unsettledRound(run)?.accept ?? [])];
}

export function nextRoundNumber(run: Run | null): number {
  return (run?.round?.n ?? 0) + 1;
}

/** The round that a change which is made now belongs to: the running one, or else the next. */
export const roundAtHand = (run: Run): number => runningRound(run)?.n ?? nextRoundNumber(run);

/** The time, in milliseconds, since which no agent has been at work. Undefined if that is not known. */
export function idleSince({ status, left, leftAt, settledAt, updatedAt }: Run): number | undefined {
  if (status === 'complete') return Date.parse(settledAt ?? updatedAt);
  return left ? Date.parse(leftAt ?? updatedAt) : undefined;
}

/** The round as a rollback leaves it. */
export function afterRollback<T extends Pick<Round, 'n' | 'rolledBack'>>(
  round: T,
  { dropped, regained }: Pick<RolledBack, 'dropped' | 'regained'>,
): T {
  if (dropped.includes(round.n)) return { ...round, rolledBack: true };
  return regained.includes(round.n) ? { ...round, rolledBack: false } : round;
}

/** "round 2", "rounds 2, 4-9" */
export function roundList(numbers: number[]): string {
  const held = new Set(numbers);
  const ends = numbers.filter((n) => !held.has(n + 1));
  const spans = numbers.filter((n) => !held.has(n - 1)).map((n, at) => (n === ends[at] ? n : `${n}-${ends[at]}`));
  return `round${numbers.length === 1 ? '' : 's'} ${spans.join(', ')}`;
}

/** Whether the next executor follows a failure, and so gets the `retry` role's model. */
export const isRetry = (run: Run): boolean => run.counts.failures > 0 || unsettledRound(run)?.verdict === 'fail';

/** Whether this agent is the running round's executor, or the reviewer. */
export const isAtWork = (run: Run, agent: string): boolean =>
  agent === runningRound(run)?.agent || agent === run.reviewer?.agent;

/** What a move does to the stacks that `--undo` and `--redo` take from. `way` leads back from it. */
export function stackMove<T>(stacks: Record<'undo' | 'redo', T[]>, move: Move, way: T): void {
  if (move === 'undo') {
    stacks.undo.pop();
    stacks.redo.push(way);
  } else {
    stacks.redo = move === 'redo' ? stacks.redo.slice(0, -1) : [];
    stacks.undo.push(way);
  }
}
