// Loaded into every Node process through NODE_OPTIONS, so it finds the runner behind any script, package manager or
// make target. For the same reason it has to stay small, and out of sight of the program.

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { IN_DENO, openReport, REPORTS } from '../../probes/report.ts';
import { awaitJest } from './jest.ts';
import { attachToMocha } from './mocha.ts';
import { attachToNodeTest, noteRun, startsTestFiles } from './node-test.ts';
import { handOver, isGiven, NEXT_TEST_FILE, onProcess } from './process.ts';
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

/** They run none of a project's code, and counting slows them down. */
const ONLY_TOOLS =
  /\/(node_modules|\.yarn|corepack)\/(.*\/)?(np[mx]-cli|pnpm|yarn[-\d.]*|corepack|tsc|eslint|prettier)(\.[cm]?js)?$/;

/** It is a file of its own, which only an audit's commands load. */
function startCoverage(script: string): void {
  if (!process.env.LH_COVERAGE || ONLY_TOOLS.test(script)) return;
  const file = join(__dirname, 'coverage.cjs');
  const { coverage } = require(file);
  delete require.cache[file];
  onProcess('exit', coverage.finish);
  onProcess(NEXT_TEST_FILE, coverage.take);
}

function attach(script: string, slashed: string): void {
  fixOutput('stdout', 1);
  fixOutput('stderr', 2);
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
    const typed = process.argv[1] ?? '';
    const script = existsSync(typed) ? realpathSync(typed) : typed;
    const slashed = script.split(sep).join('/');
    attempt(() => startCoverage(slashed));
    if (require('node:worker_threads').isMainThread) attach(script, slashed);
  }
} catch {
  // A fault here must cost the per-test results, never the user's command.
}
