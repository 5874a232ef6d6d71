import { TOOLCHAINS } from '../toolchains/list.ts';
import { hasRun } from '../workspace/results/tests.ts';
import { type Tried, unloaded } from './doctor/try-command.ts';

export const otherSpellings = (run: string, dir: string): string[] =>
  TOOLCHAINS.flatMap((toolchain) => toolchain.otherSpellings?.(run, dir) ?? []);

const ran = ({ tests }: Tried): number => tests.filter(hasRun).length;

/** Failing tests are the project's business. What counts is that all of them load and run. */
const works = (tried: Tried): boolean => ran(tried) > 0 && !tried.result.gap && unloaded(tried).length === 0;

/** The first spelling that works and runs no fewer tests, or else the check's own trial. */
export async function bestSpelling(own: Tried, dir: string, again: (run: string) => Promise<Tried>): Promise<Tried> {
  if (own.result.outcome !== 'fail' || works(own)) return own;
  for (const run of otherSpellings(own.result.run, dir)) {
    const other = await again(run);
    if (other.result.outcome === 'timeout') break;
    if (works(other) && ran(other) >= ran(own)) return other;
  }
  return own;
}
