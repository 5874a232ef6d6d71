import { createRequire } from 'node:module';
import { join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { openReport } from '../../probes/report.ts';
import { addArguments, isGiven } from './arguments.ts';
import { handOver } from './handover.ts';

const REPORTER = join(__dirname, 'jest-reporter.cjs');

/** `--reporters` would replace those in the project's config, so ours is added once Jest has read that. */
function joinConfigured(): true {
  // Whichever Jest was started hands over to the project's own.
  const core = ['jest', '@jest/core'].reduce(
    (from, name) => createRequire(from).resolve(name),
    join(process.cwd(), '_'),
  );
  const config = createRequire(core)('jest-config');
  const { readConfigs } = config;
  async function withOurs(...args: unknown[]) {
    const read = await readConfigs(...args);
    const reporters = [...(read.globalConfig.reporters ?? [['default', {}]]), [REPORTER, {}]];
    return { ...read, globalConfig: { ...read.globalConfig, reporters } };
  }
  Object.defineProperty(config, 'readConfigs', { value: withOurs });
  return true;
}

export function attachToJest(): void {
  if (isGiven(/^(-v|--(listTests|showConfig|clearCache|init))$/)) return;
  handOver(openReport({ waiting: true }));
  const cache = process.env.LH_PROBE_CACHE;
  if (cache && !isGiven(/^--cacheDirectory/)) addArguments(`--cacheDirectory=${join(cache, 'jest')}`);
  if (attempt(joinConfigured)) return;
  if (!isGiven(/^--reporters/)) addArguments('--reporters=default');
  addArguments(`--reporters=${REPORTER}`);
}
