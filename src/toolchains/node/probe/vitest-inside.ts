// Finds the start of a run inside Vitest, whose interface has no way to add a reporter to those of the config.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { attempt } from '../../../system/errors.ts';

export interface Vitest {
  reporters: object[];
}

interface Class {
  name?: string;
  prototype?: Record<string, ((...args: unknown[]) => unknown) | undefined>;
}

/** A file of Vitest's, and what it exports: the class `Vitest`, or up to version 2 only the built-in reporters. */
export interface WayIn {
  file: string;
  through: 'class' | 'reporters';
}

/** Vitest's logger calls this before any config is read. Up to version 2, only the reporters for a terminal do. */
const SIGN = 'registerUnhandledRejection';

/** Nothing, if this version is not built as the known ones are. `dist` is its folder of that name. */
export function wayInto(dist: string): WayIn | undefined {
  const files = ['chunks', 'vendor'].flatMap((folder) =>
    (attempt(() => readdirSync(join(dist, folder))) ?? [])
      .filter((name) => /^(cli-api|index)\..*js$/.test(name))
      .map((name) => ({ file: join(dist, folder, name), text: readFileSync(join(dist, folder, name), 'latin1') })),
  );
  const logger = files.find(({ text }) => text.includes(`this.${SIGN}()`));
  const main = files.find(({ text }) => /^export \{.* Vitest as /m.test(text) && text.includes('async start(filters'));
  if (logger && main) return { file: main.file, through: 'class' };
  return logger?.text.includes(' DefaultReporter as ') ? { file: logger.file, through: 'reporters' } : undefined;
}

/** The way into the Vitest whose logger is being made just now, if one is. */
export function wayIntoCaller(): WayIn | undefined {
  const file = new RegExp(`${SIGN} \\((.*):\\d+:\\d+\\)`).exec(String(new Error().stack))?.[1];
  return file ? wayInto(dirname(dirname(file.startsWith('file:') ? fileURLToPath(file) : file))) : undefined;
}

/** Vitest has loaded the file already, so this is done long before a run can start. */
export async function onStart({ file, through }: WayIn, started: (vitest: Vitest) => void): Promise<void> {
  const method = through === 'class' ? 'start' : 'onInit';
  for (const exported of Object.values<Class | undefined>(await import(pathToFileURL(file).href))) {
    const { name, prototype = {} } = exported ?? {};
    const theirs = through === 'class' && name !== 'Vitest' ? undefined : prototype[method];
    if (!theirs) continue;
    prototype[method] = function (...args) {
      started((through === 'class' ? this : args[0]) as unknown as Vitest);
      return theirs.apply(this, args);
    };
  }
}

/**
 * For version 2 and earlier, where a run that has none of the terminal's reporters gives no sign. It may have another
 * built-in one, and else its sequencer leads to it. Vitest sets its variable once it is loaded, before any config is read.
 */
export function onQuietStart(way: WayIn, started: (vitest: Vitest) => void): void {
  async function enter(): Promise<void> {
    await onStart(way, started);
    const { BaseSequencer } = await import(pathToFileURL(join(way.file, '../../node.js')).href);
    const { sort } = BaseSequencer.prototype;
    BaseSequencer.prototype.sort = function (...args: unknown[]) {
      started(this.ctx);
      return sort.apply(this, args);
    };
  }
  const waiting = setInterval(() => {
    if (!process.env.VITEST) return;
    clearInterval(waiting);
    // The report then stays empty, which is no pass.
    enter().catch(() => {});
  }, 1).unref();
}
