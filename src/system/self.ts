// Where this program lies, and how a user starts it.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { attempt } from './errors.ts';
import { shellFolders } from './search-path.ts';
import { quote } from './shell-text/quote.ts';

/** The folder of the running bundle: the package's `dist`, or the copy of it that `init` puts in a project. */
export const DIST = import.meta.dirname;

export const CLI = join(DIST, 'cli');

let elsewhere: { from: string; option: string } | undefined;

const word = (text: string): string => (/^[\w./-]+$/.test(text) ? text : quote(text));

/** This process is about to move into a worktree, and the user stays where they are. */
export function adviseFor(worktree: string): void {
  elsewhere = { from: process.cwd(), option: `--worktree ${word(worktree)}` };
}

/** The commands that are about one worktree's runs, and so take `--worktree`. */
export const IN_A_WORKTREE = 'run note stop status log diff verify rollback abandon prune report'.split(' ');

const PACKAGE = 'lh-codex-kit';
const PROJECTS_COPY = '.codex/lh/cli';

const upFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];

/**
 * How the user starts this program from `cwd`. `npx` is named only where it finds the package installed, since the
 * name is not ours on npm. The project's copy cannot upgrade itself, so it is no stand-in for `init`.
 */
export function starter(dist: string, cwd: string, path: string[], isInit = false): string {
  const withNode = (file: string) => `node ${word(file.split(sep).join('/'))}`;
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

/** A command for a message, as it works where the user is. */
export function kitCommand(args: string): string {
  const [name = '', ...rest] = args.split(' ');
  const words = [name, ...(elsewhere && IN_A_WORKTREE.includes(name) ? [elsewhere.option] : []), ...rest].join(' ');
  return `${starter(DIST, elsewhere?.from ?? process.cwd(), shellFolders(), name === 'init')} ${words}`;
}

/** The same, in backticks. */
export const advice = (args: string): string => `\`${kitCommand(args)}\``;
