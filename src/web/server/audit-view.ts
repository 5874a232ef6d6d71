import { type Audit, type CommandResult, hasPassed } from '../../journal/results.ts';
import type { Round } from '../../journal/state.ts';
import { describeOutcome, describeResult, labelOf } from '../../report/describe.ts';
import { capitalised, clip } from '../../system/text.ts';
import { loadTests } from '../../workspace/results/lists.ts';
import { isFailing, titleOf } from '../../workspace/results/tests.ts';
import { galleriesOf } from './artifacts.ts';
import type { AuditView, CommandView, TestCounts } from './views.ts';

const MAX_FAILING = 5000;

function sum(results: CommandResult[]): TestCounts | null {
  const total = (key: keyof TestCounts) => results.reduce((amount, { tests }) => amount + (tests?.[key] ?? 0), 0);
  if (!results.some(({ tests }) => tests)) return null;
  return { passed: total('passed'), failed: total('failed'), skipped: total('skipped') };
}

/** The checks' tests, which are the same suite in every round. `accept` mostly repeats some, so it counts only alone. */
export function testsOf({ results }: Audit): TestCounts | null {
  const distinct = (some: CommandResult[]) => [...new Map(some.map((one) => [`${one.dir}\0${one.run}`, one])).values()];
  return sum(distinct(results.filter(({ kind }) => kind === 'check'))) ?? sum(distinct(results));
}

/** The first names, which the journal holds. */
export function failingOf({ results }: Audit): string[] {
  return [...new Set(results.flatMap(({ tests }) => tests?.failing ?? []))];
}

function allFailing({ results }: Audit, logs: string): string[] {
  const failing = results.flatMap((result) => (result.tests?.failed ? loadTests(logs, result).filter(isFailing) : []));
  return [...new Set(failing.map((test) => clip(titleOf(test), 200)))].slice(0, MAX_FAILING);
}

/** A command that was tried twice has two logs, and so two rows. */
function commandViews(result: CommandResult): CommandView[] {
  const { run, ms, log, retried } = result;
  const [label, passed] = [labelOf(result), result.outcome === 'pass'];
  const last = { label, run, passed, outcome: describeResult(result), ms, log };
  if (!retried) return [last];
  return [{ label, run, passed: false, outcome: 'first try', ms: null, log: retried.log }, last];
}

/** `logs`: the folder that has each command's whole list of tests. */
export function auditView(audit: Audit, logs: string, earlier: Round[] = []): AuditView {
  const { results, failures, flags, facts = [], cannotRun } = audit;
  const outcome = hasPassed(audit) ? capitalised(describeOutcome(audit)) : null;
  return {
    ...{ failures, flags, facts, outcome },
    commands: results.flatMap(commandViews),
    galleries: galleriesOf(audit, earlier),
    failing: allFailing(audit, logs),
    cannotRun: cannotRun ?? null,
  };
}
