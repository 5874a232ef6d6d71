// Other ways to start the same runner, for a check that `init` found and that does not work as it stands.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasRun } from '../audit/test-list.ts';
import { onPath } from '../system/search-path.ts';
import { type Tried, unloaded } from './doctor/check-finding.ts';

/** `python -m` puts the project on Python's path, and a folder keeps examples and vendored tests out. */
export function otherSpellings(run: string, dir: string): string[] {
  if (!/(^| )pytest$/.test(run)) return [];
  const pythons = run.endsWith('-m pytest') ? [] : [onPath('python') ? 'python' : 'python3'];
  const starts = [run, ...pythons.map((python) => run.replace(/pytest$/, `${python} -m pytest`))];
  const folders = ['tests', 'test'].filter((folder) => existsSync(join(dir, folder)));
  // With two folders, either one would leave the other's tests out.
  return [...starts.slice(1), ...(folders.length > 0 ? starts.map((start) => `${start} ${folders.join(' ')}`) : [])];
}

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
