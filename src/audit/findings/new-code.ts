// How much of a change its tests hold.

import type { Excuse } from '../../config/contract.ts';
import type { Coverage, Mutants, Untested } from '../../journal/results.ts';
import { describeCatches, describeCoverage, describeMutant, lineLists } from '../../report/new-code.ts';
import { count, listSome } from '../../system/text.ts';
import type { MeasuredStatement } from '../new-code/statement.ts';
import { fact, failure, flag } from './judgement.ts';
import { waivedBy } from './protection.ts';

interface UntestedFiles extends Omit<Untested, 'text'> {
  /** The most statements first. */
  files: { path: string; statements: number; functions: string[] }[];
}

interface Unheld {
  path: string;
  functions: string[];
  /** Empty if no test runs those functions at all. */
  missed: Mutants['missed'];
  waiver?: Excuse;
}

export function describeUntested({ files }: UntestedFiles): string {
  const total = files.reduce((sum, { statements }) => sum + statements, 0);
  const each = files.map(
    ({ path, statements, functions }) =>
      `${statements} in ${path}${functions.length > 0 ? ` (${listSome(functions, 3)})` : ''}`,
  );
  return `no test runs ${count(total, 'new statement')}: ${listSome(each)}`;
}

export const NEW_CODE_FINDINGS = {
  /** Only later stages have a use for it. */
  'new-code': (_: { statements: MeasuredStatement[]; unseen: string[]; ms: number }) => ({}),
  coverage({ figure }: { figure: Coverage }) {
    const missed = figure.missed.length > 0 ? `; not run: ${listSome(lineLists(figure.missed, 6), 3)}` : '';
    return figure.statements > 0 ? fact(`${describeCoverage(figure)}${missed}`) : {};
  },
  'no-coverage': ({ paths }: { paths: string[] }) => fact(`no coverage could be had of ${listSome(paths, 3)}`),
  untested: (gap: UntestedFiles) =>
    flag(describeUntested(gap), { until: { kind: 'tested', paths: gap.files.map(({ path }) => path) } }),
  mutants({ tally, possible }: { tally: Mutants; possible: number; ms: number }) {
    const tried = tally.caught + tally.missed.length;
    if (tried === 0)
      return fact('no mutant could be tried: none compiled, or the tests do not run the source in a scratch copy');
    const missed = tally.missed.length > 0 ? `; not noticed: ${listSome(tally.missed.map(describeMutant), 2)}` : '';
    return fact(`tests ${describeCatches(tally)}${tried < possible ? `, out of ${possible} possible` : ''}${missed}`);
  },
  'tests-hold-nothing'({ path, functions, missed, waiver }: Unheld) {
    const subject = `${functions.length > 0 ? `${listSome(functions, 3)} in ` : ''}${path}`;
    const text =
      missed.length > 0
        ? `the new tests do not hold ${subject}: they still pass with ${listSome(missed.map(describeMutant), 2)}`
        : `the new tests never run ${subject}`;
    return waiver
      ? flag(`${waivedBy(waiver)}: ${text}`)
      : failure(`${text}; have them call it and assert what it does`, { waiver: path });
  },
};
