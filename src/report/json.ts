// A run as `status --json`, `run --json` and `notify` give it. These shapes are public: add to them, and take nothing away.

import { artifactsOf, listed } from '../journal/artifacts.ts';
import type { NewCodeFigures } from './new-code.ts';
import { NO_MUTANTS } from './new-code.ts';
import type { RoundReport } from './round.ts';
import type { RunReport } from './run.ts';

export const newCodeJson = ({ coverage, mutants }: NewCodeFigures) => ({
  coverage: coverage ?? null,
  mutants: mutants ?? NO_MUTANTS,
});

export function roundJson(round: RoundReport) {
  const { n, step, verdict, reasons, flags, startedAt, endedAt, usage, agents, outcome, closes, adopted } = round;
  return {
    ...{ n, step, verdict, reasons, flags, startedAt, endedAt, usage, agents, outcome, closes, adopted },
    rolledBack: round.countsAs === 'rolled-back',
    checkpoint: verdict === 'pass' ? round.commit : null,
    facts: round.audit?.facts ?? [],
    ...newCodeJson(round.audit ?? {}),
    auditSeconds: round.audit?.seconds ?? null,
    artifacts: artifactsOf(round.audit?.results),
    answer: verdict === 'reported' ? round.claim : null,
  };
}

export function runJson(report: RunReport) {
  const { id, goal, request, followUps, status, pause, openedAt, flags, restoring, usage, agents, finalAudit } = report;
  return {
    ...{ id, goal, request, followUps, status, pause, openedAt, flags, restoring },
    baseline: report.baseline.commit,
    done: report.done.map(({ id, type, text, byUser }) => ({ id, type, text, by: byUser ? 'user' : 'manager' })),
    plan: report.plan.items.map(({ id, text, state, by, round, alreadyMet }) => ({
      id,
      text,
      state,
      by,
      round,
      alreadyMet,
    })),
    rounds: report.rounds.map(roundJson),
    ...newCodeJson(report.newCode),
    dependencies: report.dependencies,
    findings: report.findings,
    closingMessage: report.closingMessage,
    reviews: report.reviews.map(({ scope, verdict, findings, artifacts, by }) => ({
      ...{ scope, verdict, findings, by },
      artifacts: listed('review', artifacts),
    })),
    usage,
    agents,
    finalAudit: finalAudit && {
      passed: finalAudit.verdict === 'pass',
      outcome: finalAudit.outcome,
      reasons: finalAudit.reasons,
      artifacts: artifactsOf(finalAudit.results),
    },
  };
}

export type RoundJson = ReturnType<typeof roundJson>;
export type RunJson = ReturnType<typeof runJson>;
