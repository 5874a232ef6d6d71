import { clip, clipBytes, indent, lines, listSome, oneLine } from '../src/system/text.ts';

const MAX_SHOWN = 6;

/** `waivable`: a waiver from the manager could excuse them all. */
export function earlyWarning(reasons: string[], waivable: boolean): string {
  const more = reasons.length - MAX_SHOWN;
  return lines(
    '[lh] Warning: as things stand, the audit will fail this round.',
    ...reasons.slice(0, MAX_SHOWN).map((reason) => `- ${clip(oneLine(reason), 300)}`),
    more > 0 && `- and ${more} more`,
    waivable
      ? 'Undo that. If the step cannot be done without it, go on, and say so in your last message.'
      : 'Undo that. If the step cannot be done without it, start your last message with "BLOCKED:" and say why.',
  );
}

export const outsideScope = (path: string): string => `${path} is outside the scope`;

export const newSkip = (path: string, tests: string[]): string =>
  `${path} now skips a test that it ran before: ${listSome(tests, 3)}`;

export function editAdvice(name: string, ending: string, output: string, log: string): string {
  return lines(
    `[lh] After your edit, ${clip(oneLine(name), 80)} ${ending}. This is advice, not a verdict.`,
    clipBytes(indent(output, '  | '), 1000),
    `Full log: ${log}`,
  );
}

export const notPassed = (name: string, paths: string[]): string =>
  `[lh] ${clip(oneLine(name), 80)} was not run on ${clip(oneLine(listSome(paths, 3)), 200)}: its command has {files} inside other text, where such a name is not safe.`;

export const noTimeLeft = (name: string): string =>
  `[lh] ${clip(oneLine(name), 80)} was not run on all of your edit: there was no time left.`;
