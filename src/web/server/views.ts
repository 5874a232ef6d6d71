// What the server sends and the page draws. The page imports these types and nothing else from outside its folder.

import type { Contract } from '../../config/contract.ts';
import type { Change } from '../../git/trees.ts';
import type { HostName } from '../../hosts/layout.ts';
import type { Worker } from '../../hosts/worker.ts';
import type { Activity, Call } from '../../journal/calls.ts';
import type { Pause } from '../../journal/events.ts';
import type { Failure } from '../../journal/results.ts';
import type { Round, Run } from '../../journal/state.ts';
import type { Usage } from '../../journal/usage.ts';
import type { LedgerFigures } from '../../ledger/figures.ts';
import type { Standing as Item } from '../../plan/plan.ts';
import type { RollbackResult } from '../../recovery/rollback.ts';

export type { Usage };

/** How a run or a task stands, in one word. `open` is unfinished for no reason that is on record. */
export type Standing =
  Run['status'] | 'damaged' | 'running' | 'waiting' | 'stopped' | 'failed' | 'question' | 'dropped';

export interface RunSummary {
  id: string;
  /** Changes whenever the run's views do. */
  version: string;
  goal: string;
  status: Run['status'] | 'damaged';
  state: Standing;
  rounds: number;
  updatedAt: string | null;
}

/** A task that was given to `run`, and has opened no run. */
export interface TaskSummary {
  /** The number of its first call. */
  n: number;
  /** Changes whenever its view does. */
  version: string;
  goal: string;
  state: Standing;
  /** Whether it can still be answered or tried again. */
  waiting: boolean;
  /** The run that it came after. */
  after: string | null;
  startedAt: string;
}

export interface EndingView {
  tone: Tone;
  title: string;
  why: string;
}

export interface CallView extends Pick<Call, 'n' | 'task' | 'startedAt' | 'endedAt' | 'question' | 'usage'> {
  ending: EndingView | null;
}

export interface TaskView {
  text: string;
  /** Oldest first. */
  calls: CallView[];
}

export interface ActivityView extends Omit<Activity, 'what'> {
  what: Activity['what'] | 'starting' | 'finishing';
  /** The round that is running. */
  round: number | null;
  /** The command that is running, and the end of its output. */
  command: { run: string; output: string } | null;
  /** The failed model request that is being waited out or tried again, and whether it met a usage limit. */
  failure: string | null;
  isLimit: boolean;
  /** What this call of `run` has used. */
  tokens: number;
  /** The program that holds the session, if it is the user's own. */
  host?: string;
}

/** The answer to a start. `refusal` is null once `run` has the task on record. */
export interface Launched {
  refusal: string | null;
}

/** The latest `run` that this server started. */
export interface Launch {
  state: 'running' | 'finished' | 'failed';
  /** Why it ended. */
  message: string;
  /** What `run` warned of as it started. */
  warnings: string[];
  /** The task, the answer or the follow-up. */
  text: string;
  /** Whether it was to open a run, or to go on with one. */
  fresh: boolean;
  /** The latest run when it was started. */
  after: string | null;
  startedAt: string;
  endedAt: string | null;
}

type ForRoles<Option extends string> = Option | `${'executor' | 'reviewer'}-${Option}`;

/** Options of `run`, by their names there. */
export type Settings = Partial<
  Record<ForRoles<'agent' | 'model' | 'effort'> | `max-${'rounds' | 'minutes' | 'tokens'}`, string>
>;

export interface Listing {
  /** Its name, if `run --worktree` made it and the server was started in another. */
  worktree: string | null;
  /** Newest first. */
  runs: RunSummary[];
  /** Newest first. */
  tasks: TaskSummary[];
}

/** One worktree as it is now. */
export interface Overview extends Listing {
  name: string;
  folder: string;
  installed: boolean;
  /** The programs that have the kit's hooks here. */
  hosts: HostName[];
  /** Those that can play a role under `run`. */
  agents: { name: string; title: string }[];
  /** Every worktree's, the server's own first. */
  listings: Listing[];
  /** Notes that wait for the next run. */
  waitingNotes: string[];
  activity: ActivityView | null;
  /** Who is at work: `lh-codex-kit run`, a session of the user's own (`codex`, in any host), or nobody. */
  driver: 'runner' | 'codex' | null;
  launch: Launch | null;
  ledger: LedgerFigures;
}

export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
}

export type Tone = 'good' | 'bad' | 'warn' | 'live' | 'plain';

export interface RoundItem extends Pick<Round, 'n' | 'verdict' | 'reasons' | 'flags' | 'startedAt' | 'endedAt'> {
  kind: 'round';
  step: string;
  /** For a PASS that is less than "checks passed", what it showed. */
  outcome: string | null;
  /** The files that it changed itself, and whether it did so on top of unverified work. */
  changed: number | null;
  onTop: boolean;
  usage: Pick<Usage, 'tokens' | 'seconds'>;
  /** Its executor, on the timeline of a run that has had several. */
  by?: string;
  /** Whether its lists are cut short here. */
  abridged: boolean;
  tests: TestCounts | null;
  failing: string[];
  auditing: boolean;
  rolledBack: boolean;
}

/** Anything on the timeline that is not a round. */
export interface EventItem {
  kind: 'event';
  at: string;
  tone: Tone;
  title: string;
  details: string[];
  /** For a final audit, which of the run's it is. */
  audit?: number;
  /** For a review. */
  screenshots?: Gallery;
  by?: string;
}

/** Who played a role. */
export interface RoleView {
  role: string;
  workers: Worker[];
}

export interface ArtifactView {
  name: string;
  bytes: number;
  /** What to ask the server for. */
  file: string;
  /** The file of the same name from the latest earlier round that left one. */
  before: { round: number; file: string } | null;
}

/** What one command or one review left. */
export interface Gallery {
  label: string;
  files: ArtifactView[];
  leftOut: string;
}

export interface DoneCriterion {
  id: string;
  type: 'run' | 'judge';
  text: string;
  /** From `run --done`. */
  byUser: boolean;
  state: 'passed' | 'failed' | 'judged' | 'vetoed' | 'pending';
}

export interface PlanView {
  /** "7 of 12" */
  progress: string;
  items: Pick<Item, 'id' | 'text' | 'under' | 'state' | 'by' | 'round'>[];
}

export interface RunView extends Pick<Run, 'id' | 'request' | 'status' | 'branch' | 'openedAt' | 'updatedAt'> {
  flags: string[];
  pause: Pause | null;
  flagged: number;
  /** For a complete run, what its final audit showed. */
  outcome: string | null;
  /** The same, with the number of rounds. */
  completion: string | null;
  /** Why `run` left it unfinished, unless it has gone on since. */
  ending: EndingView | null;
  usage: Usage;
  roles: RoleView[];
  /** The commit of the latest checkpoint. */
  checkpoint: string;
  /** What would reverse the latest rollback. */
  wayBack: 'undo' | 'redo' | null;
  /** How many rollbacks can be undone, and how many redone. */
  waysBack: Record<'undo' | 'redo', number>;
  /** Whether the latest rollback was cut short. */
  restoring: boolean;
  done: DoneCriterion[];
  plan: PlanView | null;
  checks: string[];
  /** Notes that no round has had yet. */
  waitingNotes: string[];
  /** An answer or a follow-up that no manager has had yet. */
  waitingMessage: string | null;
  /** Oldest first. */
  timeline: (RoundItem | EventItem)[];
}

export interface UsageView {
  run: Usage;
  rounds: Usage[];
  /** What belongs to no round: the final audit, reviews, and managers that started none. */
  outside: Usage;
  /** Oldest first. */
  calls: CallView[];
}

export interface CommandView {
  label: string;
  run: string;
  passed: boolean;
  outcome: string;
  ms: number | null;
  log: string;
}

export interface AuditView {
  failing: string[];
  commands: CommandView[];
  galleries: Gallery[];
  failures: Failure[];
  flags: string[];
  facts: string[];
  /** What it showed, if it passed. */
  outcome: string | null;
  cannotRun: string | null;
}

export interface RoundView extends RoundItem {
  /** How many rounds the run has. */
  of: number;
  contract: Contract;
  /** Who managed, executed and reviewed it, in words. */
  workers: string;
  repairs: number;
  claim: string | null;
  audit: AuditView | null;
  commit: string | null;
  /** Where its changes can be read from. */
  left: 'saved' | 'present' | null;
  /** Whose unverified work it began on, if any. */
  inherited: string | null;
}

export interface ChangedFile {
  path: string;
  /** Its earlier name, if it was renamed. */
  from: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Both modes, if they differ. */
  modes: [string, string] | null;
  /** Null for a binary file. */
  lines: { added: number; deleted: number } | null;
}

/** One stretch of a long list. */
export interface Page<T> {
  items: T[];
  total: number;
}

export interface Changes extends Page<ChangedFile> {
  /** The tree that they lead to. */
  tree: string;
  added: number;
  deleted: number;
}

export interface DiffLine {
  kind: 'hunk' | 'same' | 'added' | 'deleted' | 'remark';
  before?: number;
  after?: number;
  /** The text, in stretches that are in turn unchanged and changed from the line's counterpart. */
  parts: string[];
}

export interface RollbackPreview {
  /** Names this plan, so that only what was previewed is applied. */
  plan: string;
  target: string;
  empty: boolean;
  files: Page<Change>;
  /** What it would do to the run, in sentences. */
  effects: string[];
  warnings: string[];
}

export type RollbackOutcome = Pick<RollbackResult, 'target' | 'saved' | 'warnings'>;
