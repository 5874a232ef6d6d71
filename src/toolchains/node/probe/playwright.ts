import { join } from 'node:path';
import { openReport } from '../../probes/report.ts';
import { isGiven } from './arguments.ts';
import { handOver } from './handover.ts';

/** Playwright adds the reporter that this variable names to those of the config and the command line. */
export function attachToPlaywright(): void {
  if (process.argv[2] !== 'test' || isGiven(/^--list$/) || process.env.PW_TEST_REPORTER) return;
  handOver(openReport({ waiting: true }));
  process.env.PW_TEST_REPORTER = join(__dirname, 'playwright-reporter.cjs');
}
