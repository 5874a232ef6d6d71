// A `--reporter` would take the place of those in the config, and a program that calls Vitest takes no arguments. So
// the reporter joins the others when a run starts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type OpenReport, openReport } from '../../probes/report.ts';
import { runsNodeTests } from './node-test.ts';
import { onProcess } from './process-events.ts';
import { reporterFor } from './vitest-reporter.ts';

interface Vitest {
  reporters: object[];
  start(...args: unknown[]): unknown;
}

/** Vitest's logger listens for rejections before any config is read, and its frame shows which copy of Vitest runs. */
const LOGGER = /registerUnhandledRejection \((.*)[\\/][^\\/]+\.js:\d+:\d+\)/;

/** The package exports the class as a type only. */
async function classIn(chunks: string): Promise<{ prototype: Vitest }> {
  for (const name of readdirSync(chunks).filter((name) => /^cli-api\..*js$/.test(name))) {
    const exported = Object.values(await import(pathToFileURL(join(chunks, name)).href));
    const found = exported.find((value) => typeof value === 'function' && value.name === 'Vitest');
    if (found) return found as { prototype: Vitest };
  }
  throw new Error(`no class Vitest in ${chunks}`);
}

/** Vitest's own program is sure to run tests, so its report is `due` from the start. */
export function awaitVitest(due?: OpenReport): void {
  let found = false;
  const giveUp = (error: unknown) => due?.crash(error);

  function reportRuns({ prototype }: { prototype: Vitest }): void {
    const { start } = prototype;
    prototype.start = function (...args) {
      if (!runsNodeTests()) this.reporters.push(reporterFor(due ?? openReport({ waiting: true })));
      return start.apply(this, args);
    };
  }

  onProcess('newListener', (event) => {
    const chunks = !found && event === 'unhandledRejection' && LOGGER.exec(String(new Error().stack))?.[1];
    if (!chunks) return;
    found = true;
    classIn(chunks.startsWith('file:') ? fileURLToPath(chunks) : chunks).then(reportRuns, giveUp);
  });
  onProcess('exit', (code) => {
    if (!found && code === 0) giveUp('this version of Vitest is not known');
  });
}
