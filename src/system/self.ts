import { join, relative, sep } from 'node:path';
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

export const withNode = (file: string): string => `node ${word(file.split(sep).join('/'))}`;

type Starter = (cwd: string, isInit: boolean) => string;

/** The hooks are the project's copy, which names itself. */
let startFrom: Starter = (cwd) => withNode(relative(cwd, CLI));

/** The command line may be an installed package, and finds out on the disk how it is started. */
export function adviseStartingBy(starter: Starter): void {
  startFrom = starter;
}

/** A command for a message, as it works where the user is. */
export function kitCommand(args: string): string {
  const [name = '', ...rest] = args.split(' ');
  const words = [name, ...(elsewhere && IN_A_WORKTREE.includes(name) ? [elsewhere.option] : []), ...rest].join(' ');
  return `${startFrom(elsewhere?.from ?? process.cwd(), name === 'init')} ${words}`;
}

/** The same, in backticks. */
export const advice = (args: string): string => `\`${kitCommand(args)}\``;
