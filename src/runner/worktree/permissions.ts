import { chmodSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { diskPath } from '../../git/raw-paths.ts';
import { attempt } from '../../system/errors.ts';
import { limitOf, readersOf, restrict } from '../../system/modes.ts';

/**
 * Makes no file or folder of a new worktree more readable than its original in the user's checkout. The worktree's own
 * folder is closed until then, so it comes last.
 */
export function matchPermissions(source: string, root: string): void {
  const match = (raw: string): void => {
    const [original, copy] = [attempt(() => statSync(diskPath(source, raw))), diskPath(root, raw)];
    if (!original) return;
    if (lstatSync(copy).isDirectory()) for (const name of readdirSync(copy, 'latin1')) match(`${raw}/${name}`);
    if (readersOf(original) !== 0o044) restrict(copy, limitOf(original));
  };
  for (const name of readdirSync(root, 'latin1')) match(name);
  chmodSync(root, (statSync(root).mode & 0o7000) | limitOf(statSync(source)));
}
