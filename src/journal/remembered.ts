import type { Remembered } from '../../templates/experience.ts';
import { idOf } from '../lessons/wording.ts';

/** What every agent gets of `remember`, and so the most that one contract may hold. */
export const REMEMBER_BYTES = 1536;

/** A fact's line in a brief has a label too. */
export const sizeOf = (facts: string[]): number => facts.reduce((sum, fact) => sum + Buffer.byteLength(fact) + 10, 0);

/** The latest facts that fit. One that is said again counts as new. */
export function remembering(before: Remembered, added: string[] = []): Remembered {
  if (added.length === 0) return before;
  const all = [...new Map([...before.facts, ...added].reverse().map((fact) => [idOf(fact), fact])).values()].reverse();
  const first = all.findIndex((_, at) => sizeOf(all.slice(at)) <= REMEMBER_BYTES);
  return { facts: all.slice(first), earlier: before.earlier + first };
}
