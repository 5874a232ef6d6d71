import { join } from 'node:path';
import { openReport } from '../../probes/report.ts';
import { addArguments, isGiven } from './arguments.ts';
import { handOver } from './handover.ts';

export function attachToJest(): void {
  if (isGiven(/^(-v|--(listTests|showConfig|clearCache|init))$/)) return;
  handOver(openReport({ waiting: true }));
  const cache = process.env.LH_PROBE_CACHE;
  if (cache && !isGiven(/^--cacheDirectory/)) addArguments(`--cacheDirectory=${join(cache, 'jest')}`);
  if (!isGiven(/^--reporters/)) addArguments('--reporters=default');
  addArguments(`--reporters=${join(__dirname, 'jest-reporter.cjs')}`);
}
