// Where this program lies, and how a user starts it.
import { basename, join, relative, sep } from 'node:path';
import { quote } from './shell.ts';

/** The folder of the running bundle: the package's `dist`, or the copy of it that `init` puts in a project. */
export const DIST = import.meta.dirname;

export const CLI = join(DIST, 'cli');

/**
 * A command for a message. A teammate who only cloned the project has no package, so the project's copy, which is also
 * what the hooks run, names itself.
 */
export function kitCommand(args: string): string {
  if (basename(DIST) !== 'lh') return `npx lh-codex-kit ${args}`;
  const path = relative(process.cwd(), CLI).split(sep).join('/');
  return `node ${/^[\w./-]+$/.test(path) ? path : quote(path)} ${args}`;
}

/** The same, in backticks. */
export const advice = (args: string): string => `\`${kitCommand(args)}\``;
