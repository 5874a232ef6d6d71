// A `--reporter` would take the place of those in the config, and a program that calls Vitest takes no arguments. So
// the reporter joins the others when a run starts.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type OpenReport, openReport } from '../../probes/report.ts';
import { runsNodeTests } from './node-test.ts';
import { onProcess } from './process-events.ts';
import { reporterFor } from './vitest-reporter.ts';

interface Vitest {
  reporters: object[];
}

interface Class {
  name?: string;
  prototype?: Record<string, ((...args: unknown[]) => unknown) | undefined>;
}

/** Vitest's logger listens for rejections before any config is read, and its frame shows which copy of Vitest runs. */
const LOGGER = /registerUnhandledRejection \((.*\.js):\d+:\d+\)/;

const exportsOf = async (path: string): Promise<(Class | undefined)[]> =>
  Object.values(await import(pathToFileURL(path).href));

function before({ prototype = {} }: Class = {}, method: string, act: (self: unknown, first: unknown) => void): void {
  const theirs = prototype[method];
  if (!theirs) return;
  prototype[method] = function (...args) {
    act(this, args[0]);
    return theirs.apply(this, args);
  };
}

/** Has `started` called for each run. False for Vitest 2 and earlier, where that takes one of its own reporters. */
async function onStart(logger: string, started: (vitest: unknown) => void): Promise<boolean> {
  // The package exports the class as a type only.
  const chunks = readdirSync(dirname(logger)).filter((name) => /^cli-api\..*js$/.test(name));
  const exported = await Promise.all(chunks.map((name) => exportsOf(join(dirname(logger), name))));
  const Vitest = exported.flat().find((value) => value?.name === 'Vitest');
  if (Vitest) before(Vitest, 'start', started);
  else for (const Reporter of await exportsOf(logger)) before(Reporter, 'onInit', (_, vitest) => started(vitest));
  return Vitest !== undefined;
}

/** Vitest's own program is sure to run tests, so its report is `due` from the start. */
export function awaitVitest(due?: OpenReport): void {
  const joined = new WeakSet<Vitest>();
  const seen = { logger: false, sure: false };

  function started(vitest: Vitest): void {
    seen.sure = true;
    if (joined.has(vitest) || runsNodeTests()) return;
    joined.add(vitest);
    vitest.reporters.push(reporterFor(due ?? openReport({ waiting: true })));
  }

  onProcess('newListener', async (event) => {
    const logger = !seen.logger && event === 'unhandledRejection' && LOGGER.exec(String(new Error().stack))?.[1];
    if (!logger) return;
    seen.logger = true;
    try {
      if (await onStart(logger.startsWith('file:') ? fileURLToPath(logger) : logger, (one) => started(one as Vitest)))
        seen.sure = true;
    } catch (error) {
      due?.crash(error);
    }
  });
  onProcess('exit', (code) => {
    if (!seen.sure && code === 0) due?.crash('it found no way into this version of Vitest');
  });
}
