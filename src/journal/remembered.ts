import type { Remembered } from '../../templates/experience.ts';
import { REMEMBER_BYTES, sizeOf } from '../config/remember.ts';
import { idOf } from './wording-id.ts';

/** The latest facts that fit. One that is said again counts as new. */
export function remembering(before: Remembered, added: string[] = []): Remembered {
  if (added.length === 0) return before;
  const all = [...new Map([...before.facts, ...added].reverse().map((fact) => [idOf(fact), fact])).values()].reverse();
  const first = all.findIndex((_, at) => sizeOf(all.slice(at)) <= REMEMBER_BYTES);
  return { facts: all.slice(first), earlier: before.earlier + first };
}
