// Loaded into every Node process through NODE_OPTIONS, so it finds the runner behind any script, package manager or
// make target. For the same reason it has to stay small: a module of Node's that only one runner needs is loaded late.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { IN_DENO, REPORTS } from '../../probes/report.ts';
import { isGiven } from './arguments.ts';
import { attachToJest } from './jest.ts';
import { attachToMocha } from './mocha.ts';
import { attachToNodeTest, noteRun, startsTestFiles } from './node-test.ts';
import { attachToPlaywright } from './playwright.ts';
import { mendOutput, mendTsx } from './sandbox.ts';
import { attachToVitest } from './vitest.ts';

function attach(): void {
  mendOutput('stdout', 1);
  mendOutput('stderr', 2);
  const typed = process.argv[1] ?? '';
  const script = existsSync(typed) ? realpathSync(typed) : typed;
  const slashed = script.replaceAll(sep, '/');
  const mocha = /^(.*\/mocha)\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.exec(slashed)?.[1];
  if (/\/tsx\/dist\/cli\.[cm]?js$/.test(slashed)) mendTsx();
  else if (!REPORTS || isGiven(/^(-h|--help|--version)$/)) return;
  else if (startsTestFiles()) noteRun();
  else if (slashed.endsWith('/vitest/vitest.mjs')) attachToVitest(dirname(script));
  else if (/\/jest(-cli)?\/bin\/jest(\.js)?$/.test(slashed)) attachToJest();
  else if (/\/(playwright|@playwright\/test)\/cli\.js$/.test(slashed)) attachToPlaywright();
  else if (mocha) attachToMocha(mocha);
  else attachToNodeTest(script);
}

try {
  if (isMainThread && !IN_DENO) attach();
} catch {
  // A fault here must cost the per-test results, never the user's command.
}
