import { execa } from 'execa';
import { printTable } from '../table.ts';

const SHARDS = 2;

/** Splits the steps between processes, each with the next seed. The first wrong reuse or warning ends the run. */
export async function oracle(seed: number, steps: number): Promise<void> {
  const module = JSON.stringify(new URL('../../support/ledger-oracle.ts', import.meta.url).href);
  const shards = Array.from({ length: SHARDS }, async (_, shard): Promise<Record<string, number>> => {
    const run = `runOracle(${seed + shard}, ${Math.ceil(steps / SHARDS)})`;
    const code = `import { runOracle } from ${module}; console.log(JSON.stringify(await ${run}));`;
    return JSON.parse((await execa(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', code])).stdout);
  });
  const tallies = await Promise.all(shards);
  const total = (key: string) => tallies.reduce((sum, tally) => sum + (tally[key] ?? 0), 0);
  printTable(
    ['Oracle: no wrong reuse, missed warning or false warning', 'Count'],
    Object.keys(tallies[0] ?? {}).map((key) => [key, total(key)]),
  );
}
