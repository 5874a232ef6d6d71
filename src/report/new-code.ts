// How much of the new code the tests hold, in words.
import type { History } from '../journal/history.ts';

import type { Audit, Coverage, Mutants, SourceLine } from '../journal/results.ts';
import { count, listSome } from '../system/text.ts';

export type NewCodeFigures = Pick<Audit, 'coverage' | 'mutants'>;

export const NO_MUTANTS: Mutants = { caught: 0, missed: [] };

/** The final audit's coverage, and the mutants of all rounds that count. A later round may have moved their lines. */
export function wholeRun({ run, rounds }: History): NewCodeFigures {
  const passed = rounds.filter(({ verdict, rolledBack }) => verdict === 'pass' && !rolledBack);
  const tried = [...passed.map(({ audit }) => audit), run.finalAudit].flatMap((audit) => audit?.mutants ?? []);
  return {
    coverage: run.finalAudit?.coverage,
    mutants: {
      caught: tried.reduce((sum, { caught }) => sum + caught, 0),
      missed: tried.flatMap(({ missed }) => missed),
    },
  };
}

/** "src/cart.js:4, 9-12", for each file. */
export function lineLists(places: SourceLine[], most = 12): string[] {
  return [...new Set(places.map(({ file }) => file))].map((path) => {
    const numbers = new Set(places.flatMap(({ file, line }) => (file === path ? line : [])));
    const ends = [...numbers].filter((line) => !numbers.has(line + 1));
    const spans = [...numbers]
      .filter((line) => !numbers.has(line - 1))
      .map((line, at) => (line === ends[at] ? `${line}` : `${line}-${ends[at]}`));
    return `${path}:${listSome(spans, most)}`;
  });
}

export const describeMutant = ({ file, line, change }: Mutants['missed'][number]): string =>
  `${file}:${line}, ${change}`;

export const describeCoverage = ({ run, statements }: Coverage): string =>
  `tests run ${run} of ${count(statements, 'changed statement')}`;

export const describeCatches = ({ caught, missed }: Mutants): string =>
  `catch ${caught} of ${count(caught + missed.length, 'mutant')}`;

/** "tests run 41 of 44 changed statements, and catch 5 of 6 mutants". Undefined if there is no figure. */
export function describeNewCode({ coverage, mutants = NO_MUTANTS }: NewCodeFigures): string | undefined {
  const ran = coverage && coverage.statements > 0 ? describeCoverage(coverage) : undefined;
  if (mutants.caught + mutants.missed.length === 0) return ran;
  return `${ran ? `${ran}, and` : 'tests'} ${describeCatches(mutants)}`;
}

/** A line for each file with statements that no test runs, and one for each mutant that none catches. */
export function describeGaps({ coverage, mutants }: NewCodeFigures, most = 10): string[] {
  const some = (texts: string[], start: string) => [
    ...texts.slice(0, most).map((text) => `${start} ${text}`),
    ...(texts.length > most ? [`and ${texts.length - most} more like these`] : []),
  ];
  return [
    ...some(lineLists(coverage?.missed ?? []), 'no test runs'),
    ...some(mutants?.missed.map(describeMutant) ?? [], 'no test notices'),
  ];
}
