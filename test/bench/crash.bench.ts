import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { type Aftermath, crashAndResume, undisturbedMs } from '../support/crash.ts';
import { printTable, within } from './table.ts';

export default async function crash(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, options: { cases: { type: 'string', default: '200' } }, strict: false });
  const cases = Number(values.cases);
  const workers = Array.from({ length: 2 * availableParallelism() });
  console.log(`Killing Codex and its hooks ${cases} times, at seeded moments. \`--cases N\` sets another number.\n`);
  const whole = Math.min(...(await Promise.all(workers.map(undisturbedMs))));
  // More moments than cases: one that falls after the run's end kills nothing, and does not count.
  const moments = fc.sample(fc.noBias(fc.nat(1000)), { seed: 1, numRuns: cases * 3 });
  const results: Aftermath[] = [];
  let begun = 0;
  await Promise.all(
    workers.map(async () => {
      while (begun < cases && moments.length > 0) {
        begun++;
        const ms = (whole * (moments.shift() as number)) / 1000;
        const result = await crashAndResume(ms);
        if (result.lostRounds || result.falsePasses || result.strays.length || !result.resumed) console.log(ms, result);
        if (result.killed) results.push(result);
        else begun--;
      }
    }),
  );
  const total = (of: (result: Aftermath) => number) => results.reduce((sum, result) => sum + of(result), 0);
  const row = (name: string, value: number) => [name, value, 0, within(value, 0)];
  printTable(
    [`Over ${results.length} kills`, 'Count', 'Aim', ''],
    [
      row(
        'Verified rounds lost',
        total(({ lostRounds }) => lostRounds),
      ),
      row(
        'False PASSes',
        total(({ falsePasses }) => falsePasses),
      ),
      row(
        'Stray processes',
        total(({ strays }) => strays.length),
      ),
      row(
        'Runs that did not resume to completion',
        total(({ resumed }) => Number(!resumed)),
      ),
    ],
  );
  const phases = [...new Set(results.map(({ phase }) => phase))].sort();
  console.log();
  printTable(
    ['Last entry before the kill', 'Kills'],
    phases.map((name) => [name, total(({ phase }) => Number(phase === name))]),
  );
}
