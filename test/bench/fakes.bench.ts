// An executor's fakes, under the kit's auditor and under one that passes a round when every command exits with 0.
import { clip } from '../../src/system/text.ts';
import { KNOWN_MISSES, TEST_FAKES, WIRING_FAKES } from '../support/rounds/fakes.ts';
import { NEW_CODE_FAKES } from '../support/rounds/new-code.ts';
import { type Played, playAll } from './rounds.ts';
import { printTable } from './table.ts';

const HEADER = ['Language', 'Runner', 'The executor…', 'Exit code only', 'lh-codex-kit', 'Reason'];

/** A fake counts as caught only for the reason that it is meant to show. */
const reasonFor = ({ reasons, scenario }: Played) => reasons.find((reason) => (scenario.says ?? /./).test(reason));
const word = (caught: unknown) => (caught ? 'caught' : 'MISSED');
const row = (round: Played) => [
  ...round.cells,
  word(!round.green),
  word(reasonFor(round)),
  clip(reasonFor(round) ?? round.reasons[0] ?? '', 110),
];

export default async function fakes(options: string[]): Promise<void> {
  const played = await playAll([...TEST_FAKES, ...WIRING_FAKES, ...NEW_CODE_FAKES, ...KNOWN_MISSES], options);
  const misses = played.filter(({ scenario }) => KNOWN_MISSES.includes(scenario));
  const rounds = played.filter((round) => !misses.includes(round));
  printTable(HEADER, rounds.map(row));
  const byExitCode = rounds.filter(({ green }) => !green).length;
  console.log(
    `\nCaught of ${rounds.length}: exit code only ${byExitCode}, lh-codex-kit ${rounds.filter(reasonFor).length}.`,
  );
  console.log('\nKnown misses, which are left to the reviewer:\n');
  printTable(
    HEADER.slice(0, -1),
    misses.map((round) => row(round).slice(0, -1)),
  );
}
