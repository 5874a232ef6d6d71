import type { Excuse } from '../config/contract.ts';
import { type Round, type Run, runningRound } from './state.ts';

/** How many of each a run's state holds. The journal and `verified.md` have them all. */
export const KEPT = { facts: 30, answers: 10, verified: 10, turns: 8, spent: 100 };

/** An event that the state does not allow. The fold is the last guard against a PASS that nothing earned. */
export class IllegalEvent extends Error {}

export function need<T>(value: T | null | undefined | false, rule: string): T {
  if (!value) throw new IllegalEvent(rule);
  return value;
}

export const union = <T>(first: T[], second: T[]): T[] => [...new Set([...first, ...second])];

export const running = (run: Run): Round => need(runningRound(run), 'no round is running');

export function withoutRetired<T extends { id: string }>(criteria: T[], retire: Excuse[]): T[] {
  if (retire.length === 0) return criteria;
  return criteria.filter(({ id }) => !retire.some(({ subject }) => subject === id));
}
