import type { Condition, Excuse } from '../config/contract.ts';
import type { Criterion, Handover } from './results.ts';

type Origin = Pick<Criterion, 'round' | 'dir' | 'spoken'>;

export function isAmong(condition: Condition, others: readonly Condition[]): boolean {
  return others.some(({ type, text }) => type === condition.type && text === condition.text);
}

export function acceptCriteria(conditions: Condition[], origin: Origin): Criterion[] {
  return conditions.map((condition, index) => ({
    ...condition,
    ...origin,
    id: `r${origin.round}.${index + 1}`,
    kind: 'accept',
  }));
}

/** The criteria once they have followed the test files that they name. */
export function followedBy(criteria: Criterion[], followed: Handover['followed']): Criterion[] {
  if (followed.length === 0) return criteria;
  return criteria.flatMap((criterion) => {
    const { text } = followed.find(({ id }) => id === criterion.id) ?? criterion;
    return text === null ? [] : [{ ...criterion, text }];
  });
}

/** The conditions that `done` does not hold yet, numbered on from `used`. */
export function newDoneCriteria(conditions: Condition[], held: Criterion[], used: number, origin: Origin): Criterion[] {
  const done = held.filter(({ kind }) => kind === 'done');
  return conditions
    .filter((condition, index) => !isAmong(condition, [...done, ...conditions.slice(0, index)]))
    .map((condition, index) => ({ ...condition, ...origin, id: `d${used + index + 1}`, kind: 'done' }));
}

export const usersCommands = (criteria: Criterion[]): string[] =>
  criteria.flatMap(({ byUser, text }) => (byUser ? text : []));

/** The commands of `--done` that the run does not hold as the user's yet, numbered on from `used`. */
export function usersCriteria(commands: string[], held: Criterion[], used: number, origin: Origin): Criterion[] {
  const conditions = commands.map((text) => ({ type: 'run', text }) as const);
  const theirs = held.filter(({ byUser }) => byUser);
  return newDoneCriteria(conditions, theirs, used, origin).map((criterion) => ({ ...criterion, byUser: true }));
}

export function withoutRetired<T extends { id: string }>(criteria: T[], retire: Excuse[]): T[] {
  if (retire.length === 0) return criteria;
  return criteria.filter(({ id }) => !retire.some(({ subject }) => subject === id));
}
