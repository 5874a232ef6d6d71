import type { Worker } from '../hosts/worker.ts';
import { artifactsOf, type ListedArtifact, listed } from '../journal/artifacts.ts';
import type { Review } from '../journal/events.ts';
import type { History } from '../journal/history.ts';
import { hasPassed } from '../journal/results.ts';
import type { Round, Run } from '../journal/state.ts';
import { type Usage, usageOf } from '../journal/usage.ts';
import { type Workers, workersOf } from '../journal/workers.ts';
import { itemsOf, type Standing } from '../plan/plan.ts';
import { describeOutcome } from './describe.ts';

export interface RoundReport extends Pick<Round, 'n' | 'verdict' | 'reasons' | 'flags' | 'startedAt' | 'endedAt'> {
  step: string;
  /** For a PASS, what it showed: "checks passed", "no new failures; 3 tests were already failing". */
  outcome: string | null;
  facts: string[];
  /** The plan's items that its contract said it would finish. */
  closes: string[];
  /** Commands that became checks with this round. */
  adopted: string[];
  /** What its commands left in $LH_ARTIFACTS. */
  artifacts: ListedArtifact[];
  /** What an investigation reported. It is a claim. */
  answer: string | null;
  checkpoint: string | null;
  /** The user took it back: its verdict stays on record, and counts for nothing. */
  rolledBack: boolean;
  usage: Usage;
  agents: Workers;
}

export interface ReviewReport extends Pick<Review, 'scope' | 'verdict' | 'findings'> {
  /** The screenshots that the reviewer took. */
  artifacts: ListedArtifact[];
  /** Null where the record does not tell. */
  by: Worker | null;
}

/** The shape of `status --json`, which is public: add to it, and take nothing away. */
export interface RunReport
  extends Pick<Run, 'id' | 'goal' | 'request' | 'followUps' | 'status' | 'pause' | 'openedAt' | 'flags' | 'restoring'> {
  baseline: string;
  done: { id: string; type: 'run' | 'judge'; text: string; by: 'user' | 'manager' }[];
  /** `round` is the one that closed the item. One that is done with none was ticked by the user. */
  plan: Pick<Standing, 'id' | 'text' | 'state' | 'by' | 'round'>[];
  rounds: RoundReport[];
  reviews: ReviewReport[];
  usage: Usage;
  agents: Workers;
  /** The latest final audit, while it is about the run as it stands. */
  finalAudit: { passed: boolean; outcome: string | null; reasons: string[]; artifacts: ListedArtifact[] } | null;
}

export function reportOf({ run, rounds, entries }: History): RunReport {
  const usage = usageOf(entries);
  const workers = workersOf({ rounds, entries });
  const reviews = entries.flatMap((entry) => (entry.type === 'reviewed' ? entry.review : []));
  const { id, goal, request, followUps, status, pause, openedAt, flags, restoring, finalAudit } = run;
  return {
    ...{ id, goal, request, followUps, status, pause, openedAt, flags, restoring },
    baseline: run.baseline.commit,
    done: run.criteria
      .filter(({ kind }) => kind === 'done')
      .map(({ id, type, text, byUser }) => ({ id, type, text, by: byUser ? 'user' : 'manager' })),
    plan: itemsOf(run).map(({ id, text, state, by, round }) => ({ id, text, state, by, round })),
    rounds: rounds.map((round) => roundReport(round, usage.round(round.n), workers.round(round.n))),
    reviews: reviews.map((review, at) => reviewReport(review, workers.reviews[at] ?? null)),
    usage: usage.run,
    agents: workers.run,
    finalAudit: finalAudit && {
      passed: hasPassed(finalAudit),
      outcome: hasPassed(finalAudit) ? describeOutcome(finalAudit, status === 'complete') : null,
      reasons: finalAudit.cannotRun ? [finalAudit.cannotRun] : finalAudit.failures.map(({ text }) => text),
      artifacts: artifactsOf(finalAudit.results),
    },
  };
}

function reviewReport({ scope, verdict, findings, artifacts }: Review, by: Worker | null): ReviewReport {
  return { scope, verdict, findings, artifacts: listed('review', artifacts), by };
}

function roundReport(round: Round, usage: Usage, agents: Workers): RoundReport {
  const { n, contract, verdict, reasons, flags, audit, claim, saved, startedAt, endedAt, rolledBack = false } = round;
  const passed = verdict === 'pass' ? audit : undefined;
  return {
    ...{ n, step: contract.step, verdict, reasons, flags, startedAt, endedAt, rolledBack, usage, agents },
    checkpoint: passed ? (saved?.commit ?? null) : null,
    outcome: passed ? describeOutcome(passed) : null,
    facts: audit?.facts ?? [],
    closes: round.closes ?? [],
    artifacts: artifactsOf(audit?.results),
    adopted: passed?.handover?.adopted.map(({ run }) => run) ?? [],
    answer: verdict === 'reported' ? (claim ?? null) : null,
  };
}
