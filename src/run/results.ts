import type { Checkpoint } from '../git/checkpoints.ts';
import type { Change } from '../git/trees.ts';
import type { Condition } from './contract.ts';

/** A condition that the run has taken on. `d1` is from `done`; `r2.1` is round 2's first `accept`. */
export interface Criterion extends Condition {
  id: string;
  kind: 'done' | 'accept';
  /** The round that brought it; 0 for the run's opening. */
  round: number;
  /** The folder that its command runs in, from the repository's root. */
  dir: string;
  /** How many follow-ups the user had sent by then. */
  spoken: number;
}

export interface Command {
  kind: 'check' | 'accept' | 'done';
  /** A check's name or a criterion's id. */
  name: string;
  run: string;
  /** From the repository's root. */
  dir: string;
  /** Seconds. */
  timeout: number;
  report?: 'junit' | 'tap';
}

/** How a command's tests went. The whole list is in a file beside its log. */
export interface TestTally {
  passed: number;
  failed: number;
  skipped: number;
  /** The first 20 names. */
  failing: string[];
}

export interface CommandResult extends Command {
  /** `unconfined`: the sandbox did not start, so the command never ran. */
  outcome: 'pass' | 'fail' | 'timeout' | 'unconfined';
  exitCode: number | null;
  ms: number;
  /** The log's file name in the run's `logs` folder. */
  log: string;
  /** The telling part of the output, when it did not pass. */
  excerpt: string;
  /** Absent where only an exit code was to be had. */
  tests?: TestTally;
  /** Why it is no pass, whatever its exit code. */
  gap?: 'no-tests' | 'no-report' | 'cut-off';
  /** Why the kit's own probes failed, if the command was run again without them. */
  unprobed?: string;
  /** Set when this is a second try: the first try's log, and the tests that failed only then. */
  retried?: { log: string; flaky: string[] };
  /** Taken from an earlier run on the same tree in the same turn. */
  reused?: true;
}

export interface Failure {
  /** One line that names what is wrong. */
  text: string;
  /** Lines of output that show it. */
  evidence?: string;
  /** The log's file name in the run's `logs` folder. */
  log?: string;
  /** The `may_change` subject that would excuse it, if any can. */
  waiver?: string;
}

/** What the hooks found on one tree. It passes when it has no failure and every check could run. */
export interface Audit {
  tree: string;
  /** The first changes since the base, and how many there are in all. */
  changes: Change[];
  changed: number;
  results: CommandResult[];
  failures: Failure[];
  flags: string[];
  /** Files that the checks themselves created and that git does not ignore. */
  byproducts: string[];
  /** Why no verdict could be reached. */
  cannotRun?: string;
}

export function hasPassed(audit: Audit): boolean {
  return audit.failures.length === 0 && audit.cannotRun === undefined;
}

/** What a round is compared with: the last checkpoint, with the user's own changes since. */
export interface Base extends Checkpoint {
  /** The checks' latest results on this tree, or on the one it came from while `measured` is false. */
  checks: CommandResult[];
  measured: boolean;
}
