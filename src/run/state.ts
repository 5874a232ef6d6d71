import type { Checkpoint } from '../git/checkpoints.ts';
import type { ProcessId } from '../system/liveness.ts';
import type { Contract } from './contract.ts';
import type { Pause, Review, ReviewSubject, Seal, Turn, Verdict } from './events.ts';
import type { Policy } from './policy.ts';
import type { Audit, Base, Criterion } from './results.ts';

export interface Round {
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
  repairs: number;
  /** The hook that is auditing it now. */
  auditor: ProcessId | null;
  /** What it was compared with. */
  base: Checkpoint;
  verdict: Verdict | 'running';
  reasons: string[];
  flags: string[];
  claim?: string;
  audit?: Audit;
  saved?: Checkpoint;
}

/** A remark that the user left from outside Codex. */
export interface Note {
  id: string;
  text: string;
  /** Whether a manager has had it. */
  told: boolean;
  /** The round whose executor had it; null until one starts. */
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
export interface Run {
  id: string;
  goal: string;
  request: string;
  earlier: string[];
  followUps: string[];
  notes: Note[];
  openedAt: string;
  updatedAt: string;
  status: 'open' | 'paused' | 'complete' | 'abandoned';
  pause: Pause | null;
  /** The folder of the session that last drove it, from the repository's root. */
  dir: string;
  branch: string | null;
  policy: Policy;
  baseline: Checkpoint;
  base: Base;
  /** `done`, and the `accept` of rounds that passed. */
  criteria: Criterion[];
  /** How many `done` ids have been given out. */
  doneIds: number;
  byproducts: string[];
  /** The latest flags, each with where it was raised, and how many there have been. */
  flags: string[];
  flagged: number;
  sealed: Seal | null;
  round: Round | null;
  /** The latest rounds that passed, and how many did. */
  verified: { n: number; step: string }[];
  passes: number;
  /** The turn that is driving the run, until it ends. */
  turn: Turn | null;
  /** The latest turns that sealed a contract. Only these meet the gate unasked. */
  roundTurns: string[];
  /** The tree and the policy's digest as the last turn left them. What differs at the next prompt is the user's. */
  left: { tree: string; policy: string } | null;
  /** Ids and task names of the latest agents whose work is over. */
  spent: string[];
  counts: Counts;
  /** The latest final audit, until a round or the user changes what it was about. */
  finalAudit: Audit | null;
  reviewDue: ReviewSubject | null;
  reviewer: { agent: string; transcript: string | null; subject: ReviewSubject } | null;
  /** The latest review, until the user's words or the criteria change. */
  review: Review | null;
  /** News that the manager has not had yet. */
  undelivered: ('verdict' | 'review')[];
}

export function isUnfinished(run: Run | null): run is Run & { status: 'open' | 'paused' } {
  return run?.status === 'open' || run?.status === 'paused';
}

export function runningRound(run: Run | null): Round | null {
  return run?.round?.verdict === 'running' ? run.round : null;
}

/** The latest round, if it ended without passing. Its contract still binds until another takes its place. */
export function unsettledRound(run: Run): Round | null {
  return run.round && run.round.verdict !== 'pass' && run.round.verdict !== 'running' ? run.round : null;
}

/** All that the final audit and the review must find true. */
export function finalCriteria(run: Run): Criterion[] {
  return [...run.criteria, ...(unsettledRound(run)?.accept ?? [])];
}

export function nextRoundNumber(run: Run | null): number {
  return (run?.round?.n ?? 0) + 1;
}
