// The pieces of a pull request's body, which has a limit and acts on words.
import { splitFlag } from '../journal/flags.ts';
import { roundList } from '../journal/state.ts';
import { code, inert } from '../report/markdown.ts';
import type { Quoting } from '../report/outcome.ts';
import { capitalised, clip, lines, oneLine } from '../system/text.ts';

/** The bytes that each section may take. With the headline they stay under GitHub's limit of 65,536 characters. */
export const ROOM = {
  changes: 8000,
  closing: 3000,
  request: 7000,
  notDone: 4000,
  findings: 5000,
  flags: 7000,
  dependencies: 2000,
  leftOut: 3000,
  plan: 4000,
  waivers: 3000,
  newCode: 3000,
  final: 4000,
  rounds: 5000,
  small: 1000,
};

export const words = (text: string, limit = 400): string => inert(clip(oneLine(text), Math.min(limit, 600)));
export const command = (text: string): string => code(clip(text, 300));
export const QUOTE: Quoting = { words, command };

export const bullet = (text: string): string => `- ${text}`;
export const sizeOf = (blocks: string[]): number =>
  blocks.reduce((sum, block) => sum + Buffer.byteLength(block) + 1, 0);

/** As many whole blocks as fit, out of `total`. One that is cut could leave a span of code open. */
export function section(
  title: string,
  blocks: string[],
  room: number,
  total = blocks.length,
  all = 'log',
): string | false {
  let used = 0;
  const shown = blocks.filter((block) => {
    used += sizeOf([block]);
    return used <= room;
  });
  const rest = total > shown.length && `\n${total - shown.length} more did not fit here. \`${all}\` has them all.`;
  return total > 0 && lines(`### ${title}\n`, ...shown, rest);
}

export const list = (title: string, items: string[], room: number, total?: number) =>
  section(title, items.map(bullet), room, total);

export const paragraphs = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join('\n\n');

export const folded = (title: string, body: string): string =>
  `<details>\n<summary>${title}</summary>\n\n${body}\n\n</details>`;

/** Each once, with all the rounds that raised it. */
export function flagItems(flags: string[]): string[] {
  const rounds = new Map<string, number[]>();
  for (const { round, text } of flags.map(splitFlag))
    rounds.set(text, [...(rounds.get(text) ?? []), ...(round ? [round] : [])]);
  return [...rounds].map(([text, some]) =>
    words(capitalised(some.length > 0 ? `${roundList(some)}: ${text}` : text), 600),
  );
}
