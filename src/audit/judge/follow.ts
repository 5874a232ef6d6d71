/**
 * When code moves or is renamed, its earlier tests cannot even load. These bring their imports and names up to date,
 * and nothing else, so that what they expect is still put to the new code.
 */

import { extname, posix } from 'node:path';
import type { Versions } from '../../git/versions.ts';
import { languageOf } from '../../toolchains/lookup.ts';
import type { ChangedFile } from './test-files.ts';

const DECLARATION =
  /\b(?:function\*?|def|func(?: \([^)]*\))?|fn|class|const|let|var|type|struct|enum|trait) +([\w$]+)/g;
/** A string is one token, so that no expected value is ever renamed. */
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|[\w$]+/g;

function withImportsOf(later: string, earlier: string, path: string): string {
  const pattern = languageOf(path)?.imports;
  if (!pattern) return earlier;
  const [old, now] = [earlier, later].map((text) => [...(text.match(pattern) ?? [])]) as [string[], string[]];
  const added = now.filter((statement) => !old.includes(statement));
  let left = old.filter((statement) => !now.includes(statement)).length;
  // One statement may have been split in two, so the last to go takes all that remain.
  const replaced = earlier.replace(pattern, (statement) =>
    now.includes(statement) ? statement : added.splice(0, --left > 0 ? 1 : added.length).join('\n'),
  );
  const last = old.at(-1);
  return added.length > 0 && last ? replaced.replace(last, () => [last, ...added].join('\n')) : replaced;
}

export interface Names {
  /** Declared in the changed source files before, and no longer. */
  gone: Set<string>;
  fresh: Set<string>;
}

export function namesIn(source: Versions[]): Names {
  const declared = (side: 'before' | 'after') =>
    new Set(
      source.flatMap((file) => [...(file[side]?.text ?? '').matchAll(DECLARATION)].map(([, name]) => name as string)),
    );
  const [before, after] = [declared('before'), declared('after')];
  const only = (these: Set<string>, those: Set<string>) => new Set([...these].filter((name) => !those.has(name)));
  return { gone: only(before, after), fresh: only(after, before) };
}

const linesOf = (text: string) => text.split('\n').map((line) => line.trim());
const rename = (text: string, from: string, to: string) => text.replace(TOKEN, (word) => (word === from ? to : word));

function withNamesOf(later: string, earlier: string, { gone, fresh }: Names): string {
  const laterLines = new Set(linesOf(later));
  const agreement = (text: string) => linesOf(text).filter((line) => laterLines.has(line)).length;
  const used = (text: string, names: Set<string>) => [...new Set(text.match(TOKEN))].filter((word) => names.has(word));
  const candidates = used(later, fresh);
  let text = earlier;
  for (const name of used(earlier, gone)) {
    const tries = [text, ...candidates.map((candidate) => rename(text, name, candidate))];
    text = tries.reduce((best, next) => (agreement(next) > agreement(best) ? next : best));
  }
  return text;
}

export function follow(path: string, earlier: string, later: string, names: Names): string {
  return withImportsOf(later, withNamesOf(later, earlier, names), path);
}

/** The added file that a deleted one became: the one that holds most of its lines, if that is at least half. */
export function successorOf({ path, before }: Versions, files: Versions[]): Versions | undefined {
  const own = linesOf(before?.text ?? '').filter(Boolean);
  const ranked = files
    .filter((file) => !file.before && file.after?.text && extname(file.path) === extname(path))
    .map((file) => {
      const theirs = new Set(linesOf(file.after?.text ?? ''));
      const bonus = posix.basename(file.path) === posix.basename(path) ? 0.25 : 0;
      return { file, share: own.filter((line) => theirs.has(line)).length / own.length + bonus };
    })
    .sort((first, second) => second.share - first.share);
  return ranked.find(({ share }) => share >= 0.5)?.file;
}

/** For each test file that is gone, the file that it became, or null. */
export type Moves = Map<string, string | null>;

export function movesIn(files: ChangedFile[]): Moves {
  const gone = files.filter(({ isTest, after }) => isTest && !after);
  return new Map(gone.map((file) => [file.path, successorOf(file, files)?.path ?? null]));
}
