import type { RecordedEvent } from '../events.ts';
import type { TestChange } from '../results.ts';
import type { Counts, Run } from '../state.ts';

export type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

/** For each type of event, what it changes in the state. */
export type Changes = {
  [Type in Exclude<RecordedEvent['type'], 'opened' | 'used'>]: (run: Run, event: EventOf<Type>) => Partial<Run>;
};

/** How many of each a run's state holds. The journal and `verified.md` have them all. */
export const KEPT = { facts: 30, answers: 10, verified: 10, turns: 8, spent: 100 };

/** An event that the state does not allow. The fold is the last guard against a PASS that nothing earned. */
export class IllegalEvent extends Error {}

export function need<T>(value: T | null | undefined | false, rule: string): T {
  if (!value) throw new IllegalEvent(rule);
  return value;
}

export const union = <T>(first: T[], second: T[]): T[] => [...new Set([...first, ...second])];

export const NO_COUNTS: Counts = { rounds: 0, failures: 0, final: 0, wait: 0, goal: 0, asks: 0 };

export const counting = (run: Run, update: Partial<Counts>) => ({ counts: { ...run.counts, ...update } });

export const spending = (run: Run, ...agents: string[]) => ({ spent: union(run.spent, agents).slice(-KEPT.spent) });

export function changingTests(run: Run, change: Pick<TestChange, 'by'> & Partial<TestChange>) {
  const none = { from: run.base.tree, to: run.base.tree, waivers: [], dir: '', waived: [], commands: [] };
  return { testChanges: [...run.testChanges, { ...none, ...change }] };
}
