import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onPath } from '../../system/search-path.ts';

/** `python -m` puts the project on Python's path, and a folder keeps examples and vendored tests out. */
export function otherSpellings(run: string, dir: string): string[] {
  if (!/(^| )pytest$/.test(run)) return [];
  const pythons = run.endsWith('-m pytest') ? [] : [onPath('python') ? 'python' : 'python3'];
  const starts = [run, ...pythons.map((python) => run.replace(/pytest$/, `${python} -m pytest`))];
  const folders = ['tests', 'test'].filter((folder) => existsSync(join(dir, folder)));
  // With two folders, either one would leave the other's tests out.
  return [...starts.slice(1), ...(folders.length > 0 ? starts.map((start) => `${start} ${folders.join(' ')}`) : [])];
}
