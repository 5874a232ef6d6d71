// Most disks on macOS and Windows take `Foo.js` and `foo.js` for one name, and macOS does so for é in its two forms.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** What such a disk makes of a path. */
export const folded = (path: string): string => path.normalize().toLowerCase();

export const foldsCase = (repoRoot: string): boolean =>
  existsSync(join(repoRoot, '.GIT')) && !readdirSync(repoRoot).includes('.GIT');

/** Whether `path` leads to the real path `real` by its spelling alone, and through no link. */
export function isSpellingOf(real: string, path: string): boolean {
  if (path === real) return true;
  return (
    folded(path) === folded(real) &&
    lstatSync(path).ino === lstatSync(real).ino &&
    isSpellingOf(dirname(real), dirname(path))
  );
}
