import type { Excuse } from '../config/contract.ts';
import type { Check, Policy } from '../config/policy.ts';
import type { Oversized } from '../git/oversized.ts';
import type { Base, Criterion, FlagDetails, TestChange } from '../journal/results.ts';

/** What the working tree is held to. */
export interface AuditRules {
  base: Base;
  policy: Policy;
  /** Checks that the run has taken on besides the policy's. */
  adopted: Check[];
  /** The criteria that this audit runs. */
  criteria: Criterion[];
  /** The folder that `scope` and `waivers` were written in, from the repository's root. */
  dir: string;
  scope: string[];
  waivers: Excuse[];
  /** Files that the checks are known to write. They are nobody's change. */
  byproducts: string[];
  /** The files that the base leaves out for their size, if they have been noted. */
  oversized?: Oversized;
  /** Absent where there is no run. */
  run?: RunRules;
  /** Absent in the final audit. */
  round?: RoundRules;
  /** Absent in a round, and where there is no run. */
  final?: FinalRules;
  /** The changes are a branch's. As in a round, its new tests should show them. */
  branch?: true;
}

export interface RunRules {
  id: string;
  /** The tree that the run began with, and the commit that HEAD was on. */
  baseline: string;
  head: string | null;
  /** The running round, or else the next. */
  round: number;
  /** The waivers of the rounds that count, and the user's own changes. */
  history: TestChange[];
  /** Those that have been raised, so that a thing can be said once. */
  flags: string[];
  flagDetails?: FlagDetails;
  /** The kinds of files that have been flagged as loaded by no test. */
  untested?: string[];
  /** The files that tests run out of coverage's sight. */
  unseen?: string[];
  /** The user's checklist. */
  planFile: string | null;
  /** For an audit that the user asks for: since when only they have been at work. */
  idleSince?: number;
}

export interface RoundRules {
  /** The criteria of earlier rounds, and `done`. */
  held: Criterion[];
  /** The tree that the executor was given. */
  start?: string;
  /** Whether `accept` passed with no work done. */
  passedBefore: boolean;
  /** Whether the final audit follows at once. */
  isLast?: boolean;
  /** Whether it is to close items of the plan. */
  closes?: boolean;
  /** The names of the checks that could be detected when the run opened; null if that is not on record. */
  detected: string[] | null;
}

export interface FinalRules {
  /** Of the rounds that passed, oldest first. It takes a reading of the whole journal. */
  checkpoints?(): { n: number; tree: string }[];
  testChanges: TestChange[];
}
