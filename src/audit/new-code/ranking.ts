// Which statements get a mutant, and in which order.

import type { Mutation } from '../../toolchains/syntax/mutation.ts';
import type { NewTests } from './new-tests.ts';
import type { MeasuredStatement } from './statement.ts';
import { isMissed } from './statement.ts';

export type Mutable = MeasuredStatement & { mutation: Mutation };

/** One a line, the likeliest to matter first, with each function having its turn. */
export function candidatesAmong(statements: MeasuredStatement[], tests: NewTests | undefined): Mutable[] {
  const mutable = statements.filter(
    (statement): statement is Mutable =>
      statement.mutation !== undefined && statement.reach.length > 0 && !isMissed(statement) && !statement.isNeverTaken,
  );
  const weightOf = (candidate: Mutable) =>
    candidate.mutation.weight +
    (candidate.inFunction === undefined ? -3 : 0) +
    (tests?.name(candidate) ? 2 : 0) +
    Number(candidate.status === 'run') * 2;
  const [lines, turns] = [new Set<string>(), new Map<string, number>()];
  return mutable
    .sort((one, other) => weightOf(other) - weightOf(one))
    .flatMap((candidate) => {
      const [line, owner] = [candidate.mutation.line, candidate.inFunction].map(
        (part) => `${part} ${candidate.file.path}`,
      ) as [string, string];
      if (lines.has(line)) return [];
      lines.add(line);
      turns.set(owner, (turns.get(owner) ?? 0) + 1);
      return { candidate, rank: weightOf(candidate) - (turns.get(owner) as number) };
    })
    .sort((one, other) => other.rank - one.rank)
    .map(({ candidate }) => candidate);
}
