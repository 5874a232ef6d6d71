// Runs in the sandbox, for a runner of JavaScript that writes lcov itself.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The folder to have it write in, if coverage is wanted. A project that speaks of coverage, in its arguments or its
 * `settings`, is left alone: a threshold of its own would come into force.
 */
export function lcovFolder(args: string[], ...settings: string[]): string | undefined {
  const { LH_COVERAGE } = process.env;
  const texts = [...args, ...settings.filter(existsSync).map((file) => readFileSync(file, 'utf8'))];
  return LH_COVERAGE && !texts.some((text) => /coverage/i.test(text))
    ? join(LH_COVERAGE, `node-${process.pid}`)
    : undefined;
}
