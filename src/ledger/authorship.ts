// Whether a change is text that the model typed. Comparing the result with the command's own text covers a heredoc,
// `printf`, a patch in the shell and a small program alike, and leaves out whatever a formatter made of them.
import { basename } from 'node:path';
import { pathIn, pipelinesIn } from '../system/shell-text/pipelines.ts';
import { placeOf } from './disk.ts';
import type { Hunk } from './drift.ts';
import type { TextFile } from './text-file.ts';

/** A line that occurs more often than this inside other text is given up on, which bounds the search. */
const MAX_TRIES = 64;
const MAX_LINES = 2000;

const OPENS = /(?:^|\n[+-]?|['"`]|\becho )$/;
const CLOSES = /^(?:$|[\n'"`]| *[>|])/;
const FORMATS = /^(?:\S*(?:fmt|format|prettier|lint)\S*|black|isort|goimports|--fix|--write)$/;
const UNESCAPED: Record<string, string> = { n: '\n', t: '\t' };

/** What the model knows of a change to one file, without reading it. */
export interface Author {
  /** It gave the whole text that the file now has, or removed the file. */
  gaveAll(now: TextFile | undefined): boolean;
  gave(hunk: Hunk, old: TextFile, now: TextFile): boolean;
}

export const PATCHER: Author = { gaveAll: (now) => !now?.count, gave: () => true };

export const anyAuthor = (authors: Author[]): Author => ({
  gaveAll: (now) => authors.some((author) => author.gaveAll(now)),
  gave: (...change) => authors.some((author) => author.gave(...change)),
});

/** Whether `text` stands in `source` as whole lines or a whole string, and not as part of a longer line. */
function standsIn(source: string, text: string): boolean {
  let at = source.indexOf(text);
  for (let tries = 0; at >= 0 && tries < MAX_TRIES; tries++, at = source.indexOf(text, at + 1)) {
    const end = at + text.length;
    if (OPENS.test(source.slice(Math.max(0, at - 6), at)) && CLOSES.test(source.slice(end, end + 4))) return true;
  }
  return false;
}

/** Undefined if the command does not name the file at this real path. */
export function commandAuthor(command: string, cwd: string, path: string): Author | undefined {
  if (!command.includes(basename(path))) return undefined;
  const unescaped = command.replaceAll("'\\''", "'").replace(/\\([nt"'`$\\])/g, (_, sign) => UNESCAPED[sign] ?? sign);
  const typed = (text: string) => [command, unescaped].some((source) => standsIn(source, text.replace(/\n$/, '')));
  const stages = (pipelinesIn(command, cwd)?.pipelines ?? []).flatMap((pipeline) =>
    pipeline.stages.map(({ argv }) => ({ argv: argv.slice(argv[0] === 'git' ? 1 : 0), cwd: pipeline.cwd })),
  );
  const names = (from: string | undefined, word: string) => placeOf(pathIn(from, word) ?? '/') === path;
  const removes = () =>
    stages.some(({ argv: [program, ...words], cwd: from }) =>
      (program === 'rm' ? words : program === 'mv' ? words.slice(0, -1) : []).some((word) => names(from, word)),
    ) || [...command.matchAll(/^\*\*\* (?:Delete|Update) File: (.+)$/gm)].some(([, word = '']) => names(cwd, word));
  const formats = stages.some(({ argv }) =>
    argv.some((word) => word.length < 40 && !word.includes('.') && FORMATS.test(word)),
  );
  return {
    gaveAll: (now) => (now ? now.count > 0 && typed(now.text(1, now.count)) : removes()),
    gave({ before, after }, old, now) {
      const [file, [first, last]] = after[0] <= after[1] ? [now, after] : [old, before];
      const text = file.text(first, last);
      const lines = text.split('\n').filter((line) => line.trim());
      // A formatter may reorder or drop lines that were typed, so beside one only a longer passage is proof.
      if (formats) return file === now && lines.length > 1 && typed(text);
      return typed(text) || (lines.length <= MAX_LINES && lines.every(typed));
    },
  };
}
