// Loaded into every Node process through NODE_OPTIONS, so it finds the runner behind any script, package manager or
// make target. For the same reason it has to stay small, and out of sight of the program.

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { IN_DENO, openReport, REPORTS } from '../../probes/report.ts';
import { awaitJest } from './jest.ts';
import { attachToMocha } from './mocha.ts';
import { attachToNodeTest, noteRun, startsTestFiles } from './node-test.ts';
import { handOver, isGiven } from './process.ts';
import { fixInterfaces, fixOutput, fixTsx } from './sandbox.ts';
import { attachToVitest, awaitVitest } from './vitest.ts';

/** Playwright adds the reporter that this variable names to those of the config and the command line. */
function attachToPlaywright(): void {
  if (process.argv[2] !== 'test' || isGiven(/^--list$/) || process.env.PW_TEST_REPORTER) return;
  handOver(openReport({ waiting: true }));
  process.env.PW_TEST_REPORTER = join(__dirname, 'playwright-reporter.cjs');
}

/** Any program may call a runner, as react-scripts, Nx and Angular do. */
function attachToAny(script: string): void {
  attachToNodeTest(script);
  if (process.env.NODE_TEST_CONTEXT) return;
  awaitJest();
  awaitVitest();
}

/** Next.js 15 rewrites NODE_OPTIONS for its workers, and makes one path of two `--require`s. */
function leaveOptions(): void {
  process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(/--require "[^"]*probes-[^"]*preload\.cjs" ?/, '') ?? '';
}

function attach(): void {
  fixOutput('stdout', 1);
  fixOutput('stderr', 2);
  const typed = process.argv[1] ?? '';
  const script = existsSync(typed) ? realpathSync(typed) : typed;
  const slashed = script.split(sep).join('/');
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(slashed)?.[1];
  if (/\/tsx\/dist\/cli\.[cm]?js$/.test(slashed)) fixTsx();
  else if (slashed.endsWith('/next/dist/bin/next')) leaveOptions();
  else if (!REPORTS || isGiven(/^(-h|--help|--version)$/)) return;
  else if (startsTestFiles()) noteRun();
  else if (slashed.endsWith('/vitest.mjs') && slashed.includes('/node_modules/')) attachToVitest(dirname(script));
  else if (/\/(playwright|@playwright\/test)\/cli\.js$/.test(slashed)) attachToPlaywright();
  else if (mocha) attachToMocha(mocha);
  else attachToAny(script);
}

try {
  if (!IN_DENO) {
    delete process.env.LH_PROBE_TRIED;
    delete require.cache[__filename];
    fixInterfaces();
    if (require('node:worker_threads').isMainThread) attach();
  }
} catch {
  // A fault here must cost the per-test results, never the user's command.
}
