// Tells a fault of our own probes from a failure of the project.

import { clip, oneLine, plain } from '../../system/text.ts';
import { wordingOf } from '../../toolchains/lookup.ts';
import type { Collected } from './collect.ts';
import { isFailing } from './tests.ts';

/** What only a probe brings into a command's output. */
const OURS = [/\bprobes-[0-9a-f]{12}\b/, ...wordingOf('probe')];
/** A probe wraps some of Node's functions, and so stands in the stack of errors that are not its own. */
const FRAME = /^\s*(at|❯) /;

/**
 * Why the probes failed, if they did. A second run without them is judged by its exit code, which a test can set. So
 * what a test prints must not bring that about: output counts only while a probe has yet to start, which it does before
 * any test runs, and nothing counts once a test has failed or a report has been cut off.
 */
export function probeFault({ tests, probes }: Collected, exitCode: number, output: string): string | undefined {
  if (tests?.some(isFailing) || probes?.some(({ state }) => state === 'cut-off')) return undefined;
  const crashed = probes?.find(({ state }) => state === 'crashed');
  if (crashed) return clip(oneLine(`a reporter crashed: ${crashed.error}`), 200);
  const allStarted = probes?.length && probes.every(({ state }) => state !== 'waiting');
  if (exitCode === 0 || allStarted) return undefined;
  const line = plain(output)
    .split('\n')
    .find((text) => OURS.some((sign) => sign.test(text)) && !FRAME.test(text) && !text.startsWith('plugins: '));
  return line && clip(oneLine(line), 200);
}
