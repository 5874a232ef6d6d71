import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { attempt } from './errors.ts';
import { withNode } from './self.ts';

const PACKAGE = 'lh-codex-kit';
const PROJECTS_COPY = '.codex/lh/cli';

const upFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];

/**
 * How the user starts this program from `cwd`. `npx` is named only where it finds the package installed, since the
 * name is not ours on npm. The project's copy cannot upgrade itself, so it is no stand-in for `init`.
 */
export function starter(dist: string, cwd: string, path: string[], isInit = false): string {
  if (basename(dist) === 'lh') return withNode(relative(cwd, join(dist, 'cli')));
  const real = (file: string) => attempt(() => realpathSync.native(file));
  // On Windows, npm puts a script beside `node_modules` in place of a link.
  const isOnPath = (folder: string) =>
    real(join(folder, PACKAGE)) === join(dist, 'install.js') ||
    (existsSync(join(folder, `${PACKAGE}.cmd`)) && isInstalledIn(folder));
  const isInstalledIn = (folder: string) => real(join(folder, 'node_modules', PACKAGE, 'dist')) === dist;
  if (path.some(isOnPath)) return PACKAGE;
  if (upFrom(cwd).some(isInstalledIn)) return `npx ${PACKAGE}`;
  const copy =
    !isInit &&
    upFrom(cwd)
      .map((folder) => join(folder, PROJECTS_COPY))
      .find(existsSync);
  return withNode(copy ? relative(cwd, copy) : join(dist, 'install.js'));
}
