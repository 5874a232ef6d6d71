import type { Condition, Excuse } from '../config/contract.ts';
import type { Check } from '../config/policy.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Oversized } from '../git/oversized.ts';
import type { NamedChange } from '../git/trees.ts';
import type { Artifacts } from './artifacts.ts';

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
  /** From `run --done`. Nothing retires it or changes its text. */
  byUser?: true;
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

export const commandOf = ({ kind, name, run, dir, timeout, report }: Command): Command => ({
  kind,
  name,
  run,
  dir,
  timeout,
  report,
});

/** Two commands that share this are the same command, whoever asks for it. */
export const identityOf = ({ dir, run }: Command): string => `${dir}\0${run}`;

/** How a command's tests went. The whole list is in a file beside its log. */
export interface TestTally {
  passed: number;
  failed: number;
  skipped: number;
  /** How many of `failed` are no test's own: a file that does not load, a hook, a build. */
  broken?: number;
  /** The first 20 names. */
  failing: string[];
}

/** The ports of the host's loopback that a command tried in vain, and those that the user had allowed. */
export interface ClosedPorts {
  tried: number[];
  allowed: number[];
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
  /** How many errors a linter or a type checker listed. The list is in a file beside the log. */
  errors?: number;
  /** Why it is no pass, whatever its exit code. `no-start`: one of its test runners stopped before its first test. */
  gap?: 'no-tests' | 'no-report' | 'cut-off' | 'no-start';
  /** Why the kit's own probes failed, if the command was run again without them. */
  unprobed?: string;
  /** Set when this is a second try: the first try's log, and the tests that failed in only one of the two. */
  retried?: { log: string; flaky: string[] };
  /** It ran only the tests that the change can reach. Its list has the others too, as they last ended. */
  leftOut?: { tests: number; wholeMs: number };
  /** The addresses that it asked the bridge for in vain. */
  refused?: string[];
  closedPorts?: ClosedPorts;
  /** What it left in $LH_ARTIFACTS, if anything. */
  artifacts?: Artifacts;
  /** Taken from an earlier run on the same tree in the same turn. */
  reused?: true;
}

/**
 * Whether a result is red in a way that a new fault would not show in: it names no test or error of its own, or a test
 * runner in it ran nothing. What such a runner says of its config may read like a linter's error.
 */
export function isBlind({ outcome, tests, errors, gap }: CommandResult): boolean {
  if (outcome !== 'fail') return outcome !== 'pass';
  if (gap === 'no-start') return true;
  return tests ? tests.passed + tests.failed === (tests.broken ?? 0) : !errors || gap !== undefined;
}

/** Whether its tests failed or skipped themselves for want of a service, so that broken code would not show. */
export const lacksService = ({ closedPorts, outcome, tests }: CommandResult): boolean =>
  closedPorts !== undefined && (outcome !== 'pass' || Boolean(tests?.skipped));

/** Whether some of the tests that a command was to run may be missing from its list. */
export const stoppedShort = ({ gap }: CommandResult): boolean => gap === 'cut-off' || gap === 'no-start';

export interface Failure {
  /** One line that names what is wrong. */
  text: string;
  /** The files, tests or errors of which `text` names only the first few. */
  items?: string[];
  /** Lines of output that show it. */
  evidence?: string;
  /** The log's file name in the run's `logs` folder. */
  log?: string;
  /** The `may_change` subject that would excuse it, if any can. */
  waiver?: string;
  /** Subjects that would together excuse it and nothing else: the tests concerned, by name. */
  tests?: string[];
}

/** The first changes, and how many there are in all. */
export interface ChangeList {
  changes: NamedChange[];
  changed: number;
}

export interface SourceLine {
  file: string;
  line: number;
}

/** Of a change's statements. `missed` has the lines of the first that no test runs. */
export interface Coverage {
  statements: number;
  run: number;
  missed: SourceLine[];
}

export interface Mutants {
  caught: number;
  missed: (SourceLine & { change: string })[];
}

/** A real amount of new code that no test runs. */
export interface Untested {
  /** In words, with files and counts. */
  text: string;
  /** The kinds of files in it that no test loads, which a run is told of once. */
  areas: string[];
  /** Whether the round's scope has room for a test. */
  mayAddTests: boolean;
}

/** What would settle a flag. */
export type Remedy =
  // The command passes, the criterion goes to a reviewer after all, a review of the whole passes, a clean checkout does.
  | { kind: 'passes'; run: string; dir: string }
  | { kind: 'judged'; text: string }
  | { kind: 'reviewed' | 'clean' }
  // These files get tests, are ignored or gone, lose their silencing comments, or are as the run found them.
  | { kind: 'tested' | 'ignored' | 'unsilenced' | 'undone'; paths: string[] };

export interface FlagDetail {
  until?: Remedy;
  /** It is about the user's machine or set-up, and so of no use to whoever reviews the change. */
  isLocal?: true;
}

/** By a flag's text. */
export type FlagDetails = Record<string, FlagDetail>;

export interface Dependency {
  name: string;
  manifest: string;
}

/** What the hooks found on one tree, and its changes since the base. It passes with no failure, if every check could run. */
export interface Audit extends ChangeList {
  tree: string;
  /** The round's own changes, if it began on unverified work. */
  own?: ChangeList;
  results: CommandResult[];
  failures: Failure[];
  flags: string[];
  flagDetails?: FlagDetails;
  /** The run's earlier flags whose cause is gone. */
  settled?: string[];
  /** What belongs in the record and needs nobody's attention. */
  facts?: string[];
  /** Files that the checks themselves write and that git does not ignore. */
  byproducts: string[];
  oversized?: Oversized;
  /** Files that git once ignored and would now add, which `tree` leaves out. A name that ends in `/` is a whole folder. */
  withheld?: string[];
  /** Files and folders that `tree` leaves out because they may not be read, or have a name that git refuses. */
  unreadable?: string[];
  /** How many checks wait for the final audit. */
  deferred?: number;
  /** The results are the working tree's, and a clean checkout does not give them, through no fault of the work. */
  unclean?: true;
  /** Nothing changed, and the plan's items that the round closes were met before it. */
  alreadyMet?: true;
  /** Of the changes, or in a final audit of the whole run's. Absent if none could be had. */
  coverage?: Coverage;
  mutants?: Mutants;
  /** The time of all runs on broken code, those that confirm a gap included. */
  mutantsMs?: number;
  untested?: Untested;
  /** Files that tests were found to run out of coverage's sight. */
  unseen?: string[];
  /** Those that the changes add, or in a final audit the whole run's. */
  dependencies?: Dependency[];
  /** Why no verdict could be reached. */
  cannotRun?: string;
  handover?: Handover;
}

/** What a round that passes leaves for later audits to hold the work to. */
export interface Handover {
  /** Test commands that the project has gained. */
  adopted: Check[];
  /** Earlier criteria whose test file has moved, with their new command; null if the file is gone. */
  followed: { id: string; text: string | null }[];
  /** The ids of the `accept` commands that ran tests which no check runs. */
  guarded: string[];
  /** If existing tests were edited: the contracts' commands that run their earlier versions where no check does. */
  superseded: CommandResult[] | null;
  /** The subjects of the waivers that were used on tests, and so have been flagged. */
  waived: string[];
}

/** An entry in the history of the run's tests: a round that edited some or had waivers, or the user's own change. */
export interface TestChange {
  /** A round's number; `exit` stands for waivers that came with `stop: done`. */
  by: number | 'user' | 'exit';
  /** The trees before and after. */
  from: string;
  to: string;
  waivers: Excuse[];
  /** The folder that the waivers were written in. */
  dir: string;
  waived: string[];
  commands: CommandResult[];
}

export function hasPassed(audit: Audit): boolean {
  return audit.failures.length === 0 && audit.cannotRun === undefined;
}

export const checksIn = ({ results }: Audit): CommandResult[] => results.filter(({ kind }) => kind === 'check');

/** What a round is compared with: the last checkpoint, with the user's own changes since. */
export interface Base extends Checkpoint {
  /** The checks' latest results on this tree, or on the one it came from while `measured` is false. */
  checks: CommandResult[];
  measured: boolean;
  /** The latest results of the guarded `accept` commands. */
  accepts?: CommandResult[];
  /** The tree that the checks made of this one, if they changed files in it. */
  rewritten?: string;
}
