// Where this program lies, and how a user starts it.
import { basename, join, relative, sep } from 'node:path';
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

/**
 * A command for a message. A teammate who only cloned the project has no package, so the project's copy, which is also
 * what the hooks run, names itself.
 */
export function kitCommand(args: string): string {
  const [name = '', ...rest] = args.split(' ');
  const words = [name, ...(elsewhere && IN_A_WORKTREE.includes(name) ? [elsewhere.option] : []), ...rest].join(' ');
  if (basename(DIST) !== 'lh') return `npx lh-codex-kit ${words}`;
  return `node ${word(
    relative(elsewhere?.from ?? process.cwd(), CLI)
      .split(sep)
      .join('/'),
  )} ${words}`;
}

/** The same, in backticks. */
export const advice = (args: string): string => `\`${kitCommand(args)}\``;
