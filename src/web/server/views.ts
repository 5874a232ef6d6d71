// What the server sends and the page draws. The page imports these types and nothing else from outside its folder.
import type { Change } from '../../git/trees.ts';
import type { LedgerFigures } from '../../ledger/figures.ts';
import type { RollbackResult } from '../../recovery/rollback.ts';
import type { Contract } from '../../run/input/contract.ts';
import type { Pause } from '../../run/journal/events.ts';
import type { Failure } from '../../run/results.ts';
import type { Round, Run } from '../../run/state.ts';

export interface RunSummary {
  id: string;
  /** Changes whenever the run's views do. */
  version: string;
  goal: string;
  status: Run['status'] | 'damaged';
  rounds: number;
  updatedAt: string | null;
}

/** The latest `run` that this server started. */
export interface Launch {
  state: 'running' | 'finished' | 'failed';
  /** Its closing summary, why it failed, or while it runs why it is trying again. */
  message: string;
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
export type Settings = Partial<Record<ForRoles<'model' | 'effort'> | `max-${'rounds' | 'minutes' | 'tokens'}`, string>>;

export interface Overview {
  name: string;
  installed: boolean;
  /** Newest first. */
  runs: RunSummary[];
  /** Who is at work: `lh-codex-kit run`, a Codex session of the user's own, or nobody. */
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
  changed: number | null;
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
}

export interface DoneCriterion {
  id: string;
  type: 'run' | 'judge';
  text: string;
  state: 'passed' | 'failed' | 'judged' | 'vetoed' | 'pending';
}

export interface RunView extends Pick<Run, 'id' | 'request' | 'status' | 'branch' | 'openedAt' | 'updatedAt'> {
  flags: string[];
  pause: Pause | null;
  flagged: number;
  /** For a complete run, what its final audit showed. */
  outcome: string | null;
  /** The commit of the latest checkpoint. */
  checkpoint: string;
  /** What would reverse the latest rollback. */
  wayBack: 'undo' | 'redo' | null;
  /** Whether that rollback was cut short. */
  restoring: boolean;
  done: DoneCriterion[];
  checks: string[];
  /** Notes that no round has had yet. */
  waitingNotes: string[];
  /** Oldest first. */
  timeline: (RoundItem | EventItem)[];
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
  repairs: number;
  claim: string | null;
  audit: AuditView | null;
  commit: string | null;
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
