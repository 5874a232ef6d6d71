import type { Contract, Excuse } from '../config/contract.ts';
import type { Check, Policy } from '../config/policy.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Oversized } from '../git/oversized.ts';
import type { Change } from '../git/trees.ts';
import type { AgentRole } from '../hosts/model-failure.ts';
import type { Worker } from '../hosts/worker.ts';
import type { Plan, Revision, Settled } from '../plan/plan.ts';
import type { ProcessId } from '../system/liveness.ts';
import type { Artifacts } from './artifacts.ts';
import type { Audit, Base, CommandResult, Criterion, FlagDetails, TestChange } from './results.ts';

/** One turn of one session. */
export interface Turn {
  session: string;
  id: string;
  /** The session's folder, from the repository's root. */
  dir: string;
  host: ProcessId | null;
  /** The manager's program. Earlier releases leave Codex out. */
  agent?: string;
  /** Its manager is one of `run`'s. */
  unattended?: true;
}

export interface Seal {
  contract: Contract;
  /** The executor's task name. */
  name: string;
  turn: Turn;
  flags: string[];
  /** Flags for what the contract lets go of. Unlike the others, they stand even if its round does not pass. */
  omissions?: string[];
  /** Of both. */
  flagDetails?: FlagDetails;
  /** The ids of the plan's items that close if its round passes. */
  closes?: string[];
  /** Whether every `accept` command passed with no work done. */
  passedBefore?: boolean;
  oversized?: Oversized;
  /** The tree that its executor gets. An investigation must leave it as it is. */
  tree?: string;
}

export type Verdict = 'pass' | 'fail' | 'blocked' | 'interrupted' | 'reported';

export interface Pause {
  cause: 'blocked' | 'ask' | 'limit' | 'cannot-run' | 'branch' | 'unreviewed' | 'uncommitted';
  why: string;
  /** Checks that verify nothing. The user's next message accepts them as they are. */
  checks?: string[];
}

/** A review is about one tree, and about the user's words and the criteria as they then stood. */
export interface ReviewSubject {
  scope: 'round' | 'final';
  tree: string;
}

export interface Review extends ReviewSubject {
  verdict: 'pass' | 'fail' | 'unreviewed';
  findings: string[];
  /** The screenshots that the reviewer took. */
  artifacts?: Artifacts;
}

export interface Opened {
  type: 'opened';
  id: string;
  goal: string;
  request: string;
  /** The request is others' text, which the user only passed on. */
  quoted?: true;
  /** What the user said in the same session before the request. */
  earlier: string[];
  /** The session's folder, from the repository's root. */
  dir: string;
  branch: string | null;
  /** The commit that HEAD was on, if any. Runs of earlier releases have no record of it. */
  head?: string | null;
  policy: Policy;
  baseline: Checkpoint;
  done: Criterion[];
  flags: string[];
  /** The names of the checks that could be detected at the baseline. One that appears later is adopted. */
  detected?: string[];
  plan?: Plan;
}

export interface Measured {
  type: 'measured';
  tree: string;
  checks: CommandResult[];
  byproducts: string[];
  /** The base is still to be measured: these are its earlier results, less any failures that have been fixed. */
  partial?: true;
  rewritten?: string;
}

/** What the last message of a round that passed had under `LESSON:`, and the ids that it had under `WRONG LESSON:`. */
export interface LessonLines {
  lessons: string[];
  wrong: string[];
}

export interface Ended {
  type: 'ended';
  n: number;
  verdict: Verdict;
  reasons: string[];
  /** The executor's last message. It is a claim and decides nothing but `blocked`. For `reported`, the answer. */
  claim?: string;
  /** Stored journals have the lessons under this name. */
  taught?: LessonLines;
  audit?: Audit;
  /** The tree that the round left: the new checkpoint if it passed, else the attempt. */
  saved?: Checkpoint;
  /** Whether it counts toward `max_failures`. */
  strike: boolean;
  /** For a round that was found dead: its last sign of life. */
  lastSeen?: string;
}

/** The tree and the policy's digest as the agents left them. What differs at the next prompt is the user's. */
export interface Left {
  tree: string;
  policy: string;
}

/** All that a run holds to be verified. A rollback puts an earlier one in its place. */
export interface VerifiedState {
  base: Base;
  /** `done`, and the `accept` of rounds that passed. */
  criteria: Criterion[];
  /** The plan's items that a round has closed, or a manager retired. */
  settled: Settled;
  /** The latest rounds that passed, and how many did. */
  verified: { n: number; step: string }[];
  passes: number;
  /** The latest flags that stand, each with where it was raised, and how many do. */
  flags: string[];
  flagged: number;
  flagDetails?: FlagDetails;
  /** The latest that later work has settled. */
  settledFlags?: string[];
  /** The latest facts, likewise. */
  facts: string[];
  /** The kinds of files that have been flagged as loaded by no test. */
  untested?: string[];
  /** The files that tests run out of coverage's sight. */
  unseen?: string[];
  /** Checks that the run has taken on besides the policy's. */
  adopted: Check[];
  /** Oldest first. The final audit runs the earlier tests of each. */
  testChanges: TestChange[];
  /** Files that hold the user's edits on top of unverified work, so that the base could not take them in. */
  userEdited: string[];
  /** The latest final audit, until a round or the user changes what it was about. */
  finalAudit: Audit | null;
  reviewDue: ReviewSubject | null;
  /** The latest review, until the user's words or the criteria change. */
  review: Review | null;
  /** The tree that a reviewer last passed as a whole, and how many follow-ups and notes the user had sent by then. */
  approved?: { tree: string; followUps: number; notes: number } | null;
}

/** `contract` is a contract's `from: verified`; the others are the user's. */
export type Move = 'rollback' | 'undo' | 'redo' | 'contract';

/** Recorded before the first file is touched. Until `restored` follows, the tree is neither `saved` nor `target`. */
export interface RolledBack {
  type: 'rolled-back';
  move: Move;
  /** Where to, in words. */
  to: string;
  saved: Checkpoint;
  target: Checkpoint;
  /** The first changes that it makes, and how many there are in all. */
  changes: Change[];
  changed: number;
  /** Rounds that stop counting, and rounds that count again. */
  dropped: number[];
  regained: number[];
  /** The verified state that it puts in force. Stored journals have it under this name. */
  standing?: VerifiedState;
}

export interface Restored {
  type: 'restored';
  left: Left | null;
  /** The run is back on the tree on which it completed. */
  complete: boolean;
  /** The pinned policy of that time, if AGENTS.md went back to it. */
  policy?: Policy;
}

/** What one turn of one agent has used so far. No decision depends on it. */
export interface Used {
  type: 'used';
  role: AgentRole;
  /** Earlier releases left it out. */
  by?: Worker;
  turn: string;
  /** The round that what is new since the turn's last reading goes to. */
  round: number | null;
  tokens: number;
  seconds: number;
}

/** The journal's vocabulary. Stored journals hold these shapes: add to them, and never change what one means. */
export type RunEvent =
  | Opened
  | Measured
  // A contract was accepted, and waits for its executor.
  | { type: 'sealed'; seal: Seal; byproducts: string[] }
  | { type: 'started'; agent: string; transcript: string | null; deadline: number }
  // An agent started with nothing to do.
  | { type: 'dismissed'; agent: string }
  // The machine slept, which moves the round's deadline on.
  | { type: 'slept'; from: number; to: number }
  | { type: 'auditing'; auditor: ProcessId }
  // The executor went back to repair its work, or only to add tests to it.
  | { type: 'sent-back'; reasons: string[]; deadline: number; byproducts: string[]; forTests?: true }
  | Ended
  // The manager got the news.
  | { type: 'delivered'; notesWait?: true }
  // The user sent a message, left a note, gave `--done`, or changed the policy.
  | { type: 'said'; text: string; quoted?: true }
  | { type: 'noted'; id: string; text: string }
  | { type: 'required'; done: Criterion[] }
  | { type: 'policy-changed'; policy: Policy; keys: string[] }
  // The user's checklist was taken in, or the manager revised its list.
  | { type: 'planned'; by: 'user' | 'manager'; revision: Revision }
  // The user's edits were taken in, or lie on top of unverified work.
  | { type: 'user-changes'; base: Checkpoint; paths: string[]; changed: number }
  | { type: 'user-edited'; paths: string[] }
  | RolledBack
  | Restored
  // The manager's `stop: done` retired criteria, or waived tests.
  | { type: 'retired'; retire: Excuse[] }
  | { type: 'waived'; waivers: Excuse[]; dir: string }
  // A turn that ran no round met the final audit, or spawned a reviewer.
  | { type: 'joined'; turn: Turn }
  // The manager was sent back.
  | { type: 'held'; gate: 'final' | 'wait' | 'goal' }
  | { type: 'final-audit'; audit: Audit }
  | { type: 'review-asked'; subject: ReviewSubject }
  | { type: 'review-sealed'; name: string }
  | { type: 'review-started'; agent: string; transcript: string | null; subject: ReviewSubject }
  // `excused`: a usage limit ended it, so it uses up no request for a review.
  | { type: 'reviewed'; review: Review; excused?: true }
  | Used
  // Something that a person should read, and that no audit raised.
  | { type: 'flagged'; flag: string }
  | { type: 'turn-ended'; left: Left | null }
  | { type: 'paused'; pause: Pause }
  | { type: 'resumed'; branch: string | null }
  | { type: 'completed'; checkpoint: Checkpoint }
  // What `run`'s last manager had to say to the user.
  | { type: 'summed-up'; text: string }
  // A worktree's branch lacks passed rounds, or fails. A complete run is paused until that is put right.
  | { type: 'off-branch'; why: string }
  | { type: 'on-branch' }
  | { type: 'reopened' }
  // The user withdrew what they had reopened the run for.
  | { type: 'taken-back' }
  | { type: 'abandoned'; why: string };

/** An event with its time, in ISO form. */
export type RecordedEvent = RunEvent & { at: string };
