import { describeOutcome, describeResult, labelOf } from '../../run/render/describe.ts';
import { type Audit, type CommandResult, hasPassed } from '../../run/results.ts';
import { capitalised } from '../../system/text.ts';
import type { AuditView, CommandView, TestCounts } from './views.ts';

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

export function failingOf({ results }: Audit): string[] {
  return [...new Set(results.flatMap(({ tests }) => tests?.failing ?? []))];
}

/** A command that was tried twice has two logs, and so two rows. */
function commandViews(result: CommandResult): CommandView[] {
  const { run, ms, log, retried } = result;
  const [label, passed] = [labelOf(result), result.outcome === 'pass'];
  const last = { label, run, passed, outcome: describeResult(result), ms, log };
  if (!retried) return [last];
  return [{ label, run, passed: false, outcome: 'first try', ms: null, log: retried.log }, last];
}

export function auditView(audit: Audit): AuditView {
  const { results, failures, flags, facts = [], cannotRun } = audit;
  const outcome = hasPassed(audit) ? capitalised(describeOutcome(audit)) : null;
  const commands = results.flatMap(commandViews);
  return { commands, failures, flags, facts, outcome, failing: failingOf(audit), cannotRun: cannotRun ?? null };
}
