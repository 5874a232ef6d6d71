// What a check's output costs the auditor in memory and disk, at 1 MB and at 1 GB.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Bench } from '../support/bench.ts';
import { printTable } from './table.ts';

const MB = 1e6;

export default async function output(): Promise<void> {
  const bench = await Bench.of({});
  const { logs } = bench.auditor;
  await bench.run('true');
  const rows = [];
  for (const bytes of [MB, 1000 * MB]) {
    const peak = { memory: 0, log: 0 };
    const watch = setInterval(() => {
      peak.memory = Math.max(peak.memory, process.memoryUsage.rss());
      peak.log = Math.max(peak.log, ...readdirSync(logs).map((name) => statSync(join(logs, name)).size));
    }, 2);
    const { log } = await bench.run(`yes some output | head -c ${bytes}`);
    clearInterval(watch);
    rows.push([bytes, peak.memory, peak.log, statSync(join(logs, log)).size].map((size) => (size / MB).toFixed(1)));
  }
  printTable(['Printed, MB', 'Peak memory, MB', 'Peak log, MB', 'Log kept, MB'], rows);
}
