import type { Audit, CommandResult, TestTally } from '../journal/results.ts';
import { checksIn, hasPassed, identityOf } from '../journal/results.ts';
import { describeOutcome, isAllGreen } from './describe.ts';

export type TestCounts = Pick<TestTally, 'passed' | 'failed' | 'skipped'>;

/** A round's audit, or a final one. */
export interface AuditReport
  extends Pick<
    Audit,
    'tree' | 'changes' | 'changed' | 'own' | 'results' | 'failures' | 'flags' | 'coverage' | 'mutants'
  > {
  /** `not-run`: no verdict could be reached, and `reasons` says why. */
  verdict: 'pass' | 'fail' | 'not-run';
  reasons: string[];
  /** What it showed, if it passed: "checks passed", "no new failures; 3 tests were already failing". */
  outcome: string | null;
  /** Whether every check ran and passed. */
  allGreen: boolean;
  facts: string[];
  settled: string[];
  /** What the checks took, and the runs on broken code. */
  seconds: { checks: number; mutants: number };
  tests: TestCounts | null;
  /** The first names of the failing tests, which is all that the journal holds. */
  failing: string[];
}

/** `reviewed` says that the review is over. */
export function auditReport(audit: Audit, reviewed = false): AuditReport {
  const { tree, changes, changed, own, results, failures, flags, facts = [], cannotRun, coverage, mutants } = audit;
  const passed = hasPassed(audit);
  return {
    ...{ tree, changes, changed, own, results, failures, flags, facts, coverage, mutants },
    settled: (passed && audit.settled) || [],
    seconds: {
      checks: checksIn(audit).reduce((sum, { ms }) => sum + ms, 0) / 1000,
      mutants: (audit.mutantsMs ?? 0) / 1000,
    },
    verdict: passed ? 'pass' : cannotRun === undefined ? 'fail' : 'not-run',
    reasons: cannotRun === undefined ? failures.map(({ text }) => text) : [cannotRun],
    outcome: passed ? describeOutcome(audit, reviewed) : null,
    allGreen: passed && isAllGreen(audit),
    // The checks are the same suite in every round. `accept` mostly repeats part of it, so it counts only alone.
    tests: countTests(results.filter(({ kind }) => kind === 'check')) ?? countTests(results),
    failing: [...new Set(results.flatMap(({ tests }) => tests?.failing ?? []))],
  };
}

function countTests(results: CommandResult[]): TestCounts | null {
  const distinct = new Map(results.map((result) => [identityOf(result), result]));
  const tallies = [...distinct.values()].flatMap(({ tests }) => tests ?? []);
  const total = (key: keyof TestCounts) => tallies.reduce((sum, tally) => sum + tally[key], 0);
  return tallies.length > 0 ? { passed: total('passed'), failed: total('failed'), skipped: total('skipped') } : null;
}

/** "PASS", "FAIL" or "NOT RUN" */
export const verdictWord = ({ verdict }: AuditReport): string => verdict.replace('-', ' ').toUpperCase();
