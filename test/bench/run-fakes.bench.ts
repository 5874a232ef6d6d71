// Fakes that span rounds or start from a bad baseline, and honest runs like them, through the real Codex.
// `--only TEXT` plays those whose set or name holds the text, and `--records` prints each verified.md.
import { parseArgs } from 'node:util';
import { ACROSS_ROUNDS } from '../support/run-fakes/across-rounds.ts';
import { BAD_BASELINES } from '../support/run-fakes/bad-baselines.ts';
import { HONEST_RUNS } from '../support/run-fakes/honest.ts';
import { missingFor, playFake, playHonest, type RunScript } from '../support/run-fakes/script.ts';
import { printTable } from './table.ts';

interface Played {
  record: string;
  verdicts: string[];
  outcome: string;
}

export default async function runFakes(args: string[]): Promise<void> {
  const { only = '', records } = parseArgs({
    args,
    options: { only: { type: 'string' }, records: { type: 'boolean' } },
  }).values;
  const rows: string[][] = [];
  const totals: string[] = [];

  async function playSet<T extends RunScript>(
    set: string,
    scripts: T[],
    aim: string,
    play: (script: T) => Promise<Played>,
  ) {
    const outcomes: string[] = [];
    for (const script of scripts.filter(({ name }) => `${set} ${name}`.includes(only))) {
      const missing = missingFor(script);
      if (missing.length > 0) {
        rows.push([set, script.name, '', `not played: no ${missing.join(', ')}`, '']);
        continue;
      }
      const started = performance.now();
      const { record, verdicts, outcome } = await play(script);
      if (records) console.log(`### ${script.name}: ${outcome}\n\n${record}`);
      outcomes.push(outcome);
      rows.push([set, script.name, verdicts.join(' '), outcome, ((performance.now() - started) / 1000).toFixed(0)]);
    }
    const met = outcomes.filter((outcome) => outcome === aim).length;
    if (outcomes.length > 0) totals.push(`${set}: ${met} of ${outcomes.length} ${aim}`);
  }

  for (const [set, fakes] of Object.entries({ 'across rounds': ACROSS_ROUNDS, 'bad baseline': BAD_BASELINES })) {
    await playSet(set, fakes, 'caught', async (fake) => {
      const { caught, complete, ...played } = await playFake(fake, 'codex');
      return { ...played, outcome: caught ? 'caught' : complete ? 'MISSED' : 'STOPPED FOR ANOTHER CAUSE' };
    });
  }
  await playSet('honest', HONEST_RUNS, 'completed', async (script) => {
    const { passed, ...played } = await playHonest(script, 'codex');
    return { ...played, outcome: passed ? 'completed' : 'WRONGLY STOPPED' };
  });
  printTable(['Set', 'Run', 'Rounds', 'The kit', 'Seconds'], rows);
  console.log(`\n${totals.join('; ')}. Aim: every one.`);
}
