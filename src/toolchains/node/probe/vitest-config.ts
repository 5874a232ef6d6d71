// A `--reporter` on the command line takes the place of those in the config. One of them may write a file that the
// script needs, or fail the run, so they are put back.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

interface Reporter {
  onInit?(vitest: Vitest): unknown;
}
type ReporterClass = new (options: object) => Reporter;
type Configured = string | [string, object?] | Reporter;
type Load = (path: string) => Promise<{ default: ReporterClass }>;

interface Server {
  config: { test?: { reporters?: Configured | Configured[] } };
}

export interface Vitest {
  reporters: Reporter[];
  vite?: Server;
  /** The name of `vite` in Vitest 2 and earlier. */
  server?: Server;
  runner: { import?: Load; executeId?: Load };
}

/** The default reporter is there already, and these say the same in other ways. */
const FOR_A_TERMINAL = /^(default|basic|verbose|dot|tree|agent|minimal)$/;

async function classOf(name: string, { runner }: Vitest, home: string): Promise<ReporterClass | undefined> {
  const mapIn = async (file: string) => (await import(pathToFileURL(join(home, 'dist', file)).href)).ReportersMap;
  const builtIn = ((await mapIn('node.js')) ?? (await mapIn('reporters.js')))[name];
  const load = runner.import ?? runner.executeId;
  return builtIn ?? (await load?.call(runner, name === 'html' ? '@vitest/ui/reporter' : name))?.default;
}

/** `home` is the folder of Vitest's package. */
export async function addConfigured(vitest: Vitest, home: string): Promise<void> {
  const listed = (vitest.vite ?? vitest.server)?.config.test?.reporters ?? [];
  for (const entry of (Array.isArray(listed) ? listed : [listed]) as Configured[]) {
    const [named, options = {}] = Array.isArray(entry) ? entry : [entry];
    if (typeof named === 'string' && FOR_A_TERMINAL.test(named)) continue;
    const Class = typeof named === 'string' ? await classOf(named, vitest, home) : undefined;
    const reporter = typeof named === 'string' ? Class && new Class(options) : named;
    await reporter?.onInit?.(vitest);
    if (reporter) vitest.reporters.push(reporter);
  }
}
