// What happened in a run, worked out once. `status`, `log`, `report`, the closing summary, `notify` and the workbench
// only lay it out. It is plain data, and nothing here touches a file.

import type { Excuse } from '../config/contract.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Worker } from '../hosts/worker.ts';
import type { Call, Message } from '../journal/calls.ts';
import type { RecordedEvent, Review } from '../journal/events.ts';
import { raisedIn } from '../journal/flags.ts';
import type { History } from '../journal/history.ts';
import type { Criterion, Dependency, TestChange } from '../journal/results.ts';
import {
  checksOf,
  followUpsWithQuestions,
  mayTakeBack,
  type Run,
  stackMove,
  unsettledRound,
} from '../journal/state.ts';
import { count } from '../system/text.ts';
import { type AuditReport, auditReport } from './audit.ts';
import { describeCompletion } from './describe.ts';
import { type Milestone, milestoneOf } from './milestones.ts';
import type { NewCodeFigures } from './new-code.ts';
import { wholeRun } from './new-code.ts';
import { type PlanReport, planReport } from './plan.ts';
import { closingMessage, openFindings, stillCounts } from './remarks.ts';
import { inheritedBy, type RoundReport, roundFacts, treesOf } from './round.ts';
import { type Usage, usageOf } from './usage.ts';
import { type Workers, workersOf } from './workers.ts';

export interface CriterionReport extends Criterion {
  /** `judged` and `vetoed` are a reviewer's words on a `judge` criterion. */
  state: 'passed' | 'failed' | 'judged' | 'vetoed' | 'pending';
}

export interface ReviewReport extends Review {
  /** Null where the record does not tell. */
  by: Worker | null;
}

export type TimelineItem =
  | Exclude<Milestone, { type: 'reviewed' | 'final-audit' }>
  // `rolledBack`: it was about work that has been taken back.
  | { type: 'reviewed'; at: string; review: ReviewReport; rolledBack: boolean }
  // `n` counts the run's final audits, from 1.
  | { type: 'final-audit'; at: string; audit: AuditReport; n: number; rolledBack: boolean }
  // A call of `run` ended for a reason that the journal does not tell.
  | { type: 'call-ended'; at: string; call: Call };

export interface RunReport
  extends Pick<Run, 'id' | 'goal' | 'request' | 'followUps' | 'branch' | 'openedAt' | 'updatedAt'>,
    Pick<Run, 'status' | 'pause' | 'restoring' | 'flags' | 'flagged' | 'branchProblem'> {
  /** The follow-ups, each after the question that it answers. */
  answers: string[];
  /** Those of the flags that are about the user's machine, and not about the change. */
  localFlags: string[];
  /** What the latest reviewer found, whatever its verdict. */
  findings: string[];
  /** What `run`'s last manager told the user. It is a claim. */
  closingMessage: string | null;
  /** "2 of 3 rounds passed, 1 rolled back" */
  passes: string;
  /** For a complete run: "checks passed after 3 rounds". */
  completion: string | null;
  /** A follow-up reopened the run, and it completed again with no work done. */
  followUpIgnored: boolean;
  baseline: Checkpoint;
  /** The latest. */
  checkpoint: Checkpoint;
  rounds: RoundReport[];
  /** The round that did not pass, and whose contract still binds. */
  unsettled: number | null;
  /** The `done` criteria. */
  done: CriterionReport[];
  /** All criteria that only a reviewer can find true, the rounds' too. */
  judged: Criterion[];
  /** The commands that run after every round. */
  checks: string[];
  plan: PlanReport;
  /** Those in force. */
  waivers: (Excuse & Pick<TestChange, 'by'>)[];
  /** The latest final audit, while it is about the run as it stands. */
  finalAudit: AuditReport | null;
  /** How much of the whole run's code the tests hold. */
  newCode: NewCodeFigures;
  /** The dependencies that it has added. */
  dependencies: Dependency[];
  /** The latest review, while it stands likewise. */
  review: Review | null;
  finalAudits: AuditReport[];
  reviews: ReviewReport[];
  /** The user's notes that no round has had. */
  unreadNotes: string[];
  /** How many times in a row `rollback --undo`, and `--redo`, could be given. */
  rollbacks: { undo: number; redo: number };
  usage: Usage;
  /** The final audit, reviews, and managers that started no round. */
  usageOutsideRounds: Usage;
  /** The tokens of the user's own sessions. The calls have the rest. */
  tokensInSessions: number;
  agents: Workers;
  /** Its calls of `run`, oldest first. */
  calls: Call[];
  /** The last of them, while it is at work or is why the run stands still. */
  currentCall: Call | null;
  /** An answer or a follow-up that no manager has had yet. */
  waitingMessage: string | null;
  /** What reopened a complete run, while taking it back would leave that complete again. */
  reopenedFor: string[] | null;
  /** Oldest first. */
  timeline: TimelineItem[];
}

/** What a run's journal does not hold. */
export interface ReportContext {
  /** The worktree's. */
  calls?: { all: Call[]; waiting?: Message };
  isLatest?: boolean;
}

export function reportOf(history: History, { calls: log, isLatest = true }: ReportContext = {}): RunReport {
  const { run, entries } = history;
  const { id, goal, request, followUps, branch, openedAt, updatedAt, status, pause, restoring, flags, flagged } = run;
  const { calls, ...usage } = usageOf(history, log?.all.filter((call) => call.run === id) ?? []);
  const [workers, plan] = [workersOf(history), planReport(run)];
  const rounds = history.rounds.map((round) => ({
    ...roundFacts(round),
    flags: round.flags.filter((flag) => !run.settledFlags?.includes(raisedIn(`round ${round.n}`, flag))),
    closed: round.closes ? plan.items.flatMap(({ id, text, round: by }) => (by === round.n ? { id, text } : [])) : [],
    usage: usage.round(round.n),
    agents: workers.round(round.n),
    trees: treesOf(history, round, isLatest),
    inherited: inheritedBy(history, round),
  }));
  const timeline = timelineOf(history, workers.reviews, calls);
  const lastOf = (type: RecordedEvent['type']) => entries.findLastIndex((entry) => entry.type === type);
  const isComplete = status === 'complete';
  return {
    ...{ id, goal, request, followUps, branch, openedAt, updatedAt, status, pause, restoring, flags, flagged },
    completion: isComplete ? describeCompletion(run) : null,
    followUpIgnored: isComplete && lastOf('reopened') > Math.max(lastOf('started'), lastOf('taken-back')),
    baseline: run.baseline,
    checkpoint: { tree: run.base.tree, commit: run.base.commit },
    rounds,
    passes: describePasses(rounds),
    answers: followUpsWithQuestions(run),
    localFlags: flags.filter((flag) => run.flagDetails?.[flag]?.isLocal),
    findings: openFindings(history),
    closingMessage: closingMessage(history),
    branchProblem: run.branchProblem,
    unsettled: unsettledRound(run)?.n ?? null,
    done: run.criteria.flatMap((item) => (item.kind === 'done' ? { ...item, state: stateOf(item, run) } : [])),
    judged: run.criteria.filter(({ type }) => type === 'judge'),
    checks: checksOf(run).flatMap((check) => (check.on === 'round' ? check.run : [])),
    plan,
    waivers: run.testChanges.flatMap(({ by, waivers }) => waivers.map((waiver) => ({ ...waiver, by }))),
    finalAudit: run.finalAudit && auditReport(run.finalAudit, isComplete),
    newCode: wholeRun(history),
    dependencies: dependenciesOf(history),
    review: run.review,
    finalAudits: timeline.flatMap((item) => (item.type === 'final-audit' ? item.audit : [])),
    reviews: timeline.flatMap((item) => (item.type === 'reviewed' ? item.review : [])),
    unreadNotes: run.notes.flatMap(({ round, text }) => (round === null ? text : [])),
    rollbacks: rollbacksOf(history),
    usage: usage.run,
    usageOutsideRounds: usage.round(null),
    tokensInSessions: usage.inSessions,
    agents: workers.run,
    calls,
    currentCall: currentCall(calls.at(-1), entries),
    waitingMessage: isLatest && log?.waiting && !log.waiting.opensRun ? log.waiting.text : null,
    reopenedFor: mayTakeBack(run) ? followUps.slice(run.reopenedFrom.followUps.length) : null,
    timeline,
  };
}

function describePasses(rounds: RoundReport[]): string {
  const [passed, undone] = (['passed', 'rolled-back'] as const).map(
    (kind) => rounds.filter(({ countsAs }) => countsAs === kind).length,
  ) as [number, number];
  return `${passed} of ${count(rounds.length - undone, 'round')} passed${undone > 0 ? `, ${undone} rolled back` : ''}`;
}

/** Only a final audit knows whether a later round took one out again. */
function dependenciesOf({ run, rounds }: History): Dependency[] {
  const passed = rounds.filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack);
  return (run.finalAudit ? [run.finalAudit] : passed.map(({ audit }) => audit)).flatMap(
    (audit) => audit?.dependencies ?? [],
  );
}

export const roundsThatCountAs = ({ rounds }: RunReport, kind: RoundReport['countsAs']): RoundReport[] =>
  rounds.filter(({ countsAs }) => countsAs === kind);

/** Only a final audit that still stands says anything of `done`. A round's PASS does not. */
function stateOf({ id, type }: Criterion, { status, finalAudit, review }: Run): CriterionReport['state'] {
  if (type === 'judge') {
    if (status === 'complete') return 'judged';
    return review?.verdict === 'fail' && review.scope === 'final' ? 'vetoed' : 'pending';
  }
  if (status === 'complete') return 'passed';
  const result = finalAudit?.results.find(({ kind, name }) => kind === 'done' && name === id);
  if (!finalAudit || !result || result.outcome === 'unconfined') return 'pending';
  // A command can exit 0 and still be held against the run, as when it ran no test.
  const faulted = finalAudit.failures.some(({ log }) => log === result.log);
  return result.outcome === 'pass' && !faulted ? 'passed' : 'failed';
}

/** A note, a rollback or a late reading of usage does not take a run on. */
const GOING_ON: RecordedEvent['type'][] = ['said', 'sealed', 'completed', 'taken-back', 'abandoned'];

/** A call explains nothing if the run's own status ended it, or once the run has gone on without it. */
function currentCall(call: Call | undefined, entries: RecordedEvent[]): Call | null {
  if (!call || call.ending?.cause === 'settled') return null;
  const { endedAt } = call;
  return endedAt && entries.some(({ type, at }) => GOING_ON.includes(type) && at > endedAt) ? null : call;
}

function rollbacksOf({ entries }: History): RunReport['rollbacks'] {
  const stacks: Record<'undo' | 'redo', RecordedEvent[]> = { undo: [], redo: [] };
  for (const entry of entries) if (entry.type === 'rolled-back') stackMove(stacks, entry.move, entry);
  return { undo: stacks.undo.length, redo: stacks.redo.length };
}

function timelineOf(history: History, reviewers: (Worker | null)[], calls: Call[]): TimelineItem[] {
  let [audits, reviews] = [0, 0];
  const items = history.steps.flatMap((step): TimelineItem | [] => {
    const item = milestoneOf(step);
    const rolledBack = !stillCounts(history, step);
    if (item?.type === 'final-audit') return { ...item, rolledBack, n: ++audits };
    if (item?.type === 'reviewed')
      return { ...item, rolledBack, review: { ...item.review, by: reviewers[reviews++] ?? null } };
    return item ?? [];
  });
  // Placed one by one, since the journal's order holds whatever the clock has done.
  for (const call of calls) {
    const { endedAt, ending } = call;
    if (!endedAt || ending?.cause === 'settled') continue;
    items.splice(items.findLastIndex(({ at }) => at <= endedAt) + 1, 0, { type: 'call-ended', at: endedAt, call });
  }
  return items;
}
