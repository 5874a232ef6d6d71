import type { Checkpoint } from '../git/checkpoints.ts';
import type { ProcessId } from '../system/liveness.ts';
import type { Contract, Excuse } from './contract.ts';
import type { Policy } from './policy.ts';
import type { Audit, CommandResult, Criterion } from './results.ts';

/** One turn of one Codex session. */
export interface Turn {
  session: string;
  id: string;
  /** The session's folder, from the repository's root. */
  dir: string;
  host: ProcessId | null;
}

export interface Seal {
  contract: Contract;
  /** The executor's task name. */
  name: string;
  turn: Turn;
  flags: string[];
}

export type Verdict = 'pass' | 'fail' | 'blocked' | 'interrupted';

export interface Pause {
  cause: 'blocked' | 'ask' | 'limit' | 'cannot-run' | 'branch' | 'unreviewed';
  why: string;
}

/** A review is about one tree, and about the user's words and the criteria as they then stood. */
export interface ReviewSubject {
  scope: 'round' | 'final';
  tree: string;
}

export interface Review extends ReviewSubject {
  verdict: 'pass' | 'fail' | 'unreviewed';
  findings: string[];
}

export interface Opened {
  type: 'opened';
  id: string;
  goal: string;
  request: string;
  /** What the user said in the same session before the request. */
  earlier: string[];
  /** The session's folder, from the repository's root. */
  dir: string;
  branch: string | null;
  policy: Policy;
  baseline: Checkpoint;
  done: Criterion[];
  flags: string[];
}

export interface Ended {
  type: 'ended';
  n: number;
  verdict: Verdict;
  reasons: string[];
  /** The executor's last message. It is a claim and decides nothing but `blocked`. */
  claim?: string;
  audit?: Audit;
  /** The tree that the round left: the new checkpoint if it passed, else the attempt. */
  saved?: Checkpoint;
  /** Whether it counts toward `max_failures`. */
  strike: boolean;
}

/** The journal's vocabulary. Stored journals hold these shapes: add to them, and never change what one means. */
export type RunEvent =
  | Opened
  | { type: 'measured'; tree: string; checks: CommandResult[]; byproducts: string[] }
  | { type: 'sealed'; seal: Seal; byproducts: string[] }
  | { type: 'started'; agent: string; transcript: string | null; deadline: number }
  | { type: 'dismissed'; agent: string }
  | { type: 'auditing'; auditor: ProcessId }
  | { type: 'sent-back'; reasons: string[]; deadline: number; byproducts: string[] }
  | Ended
  | { type: 'delivered' }
  | { type: 'said'; text: string }
  | { type: 'noted'; id: string; text: string }
  | { type: 'policy-changed'; policy: Policy; keys: string[] }
  | { type: 'user-changes'; base: Checkpoint; paths: string[]; changed: number }
  | { type: 'retired'; retire: Excuse[] }
  | { type: 'held'; gate: 'final' | 'wait' | 'goal' }
  | { type: 'final-audit'; audit: Audit }
  | { type: 'review-asked'; subject: ReviewSubject }
  | { type: 'review-sealed'; name: string }
  | { type: 'review-started'; agent: string; transcript: string | null; subject: ReviewSubject }
  | { type: 'reviewed'; review: Review }
  | { type: 'turn-ended'; left: { tree: string; policy: string } | null }
  | { type: 'paused'; pause: Pause }
  | { type: 'resumed'; branch: string | null }
  | { type: 'completed'; checkpoint: Checkpoint }
  | { type: 'reopened' }
  | { type: 'abandoned'; why: string };

/** An event with its time, in ISO form. */
export type Entry = RunEvent & { at: string };
