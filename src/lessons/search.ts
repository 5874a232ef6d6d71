import MiniSearch from 'minisearch';
import type { Lesson } from './lesson.ts';

const MAX_TERMS = 200;
const COMMON = new Set(
  `a an and are as at be but by can do does for from has have if in into is it its must no not of on one only or should
  so than that the their them then there they this to up use was we when which will with you`.split(/\s+/),
);

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Paths and identifiers fall into their words, and so does a script that is written with no spaces. */
function tokenize(text: string): string[] {
  const words = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.flatMap((word) =>
    /^\w+$/.test(word) ? word : [...segmenter.segment(word)].map(({ segment }) => segment),
  );
}

function processTerm(word: string): string | null {
  const term = word.toLowerCase();
  return COMMON.has(term) ? null : term.replace(/(?<=\w{3})(?:ing|ed|ies|es|(?<!s)s|e|y)$/, '');
}

/** The lessons that share words or paths with a step, the best first. */
export function ranked<T extends Pick<Lesson, 'text' | 'paths' | 'near'>>(
  lessons: T[],
  words: string,
  paths: string[],
): T[] {
  const index = new MiniSearch({ fields: ['text', 'files'], tokenize, processTerm });
  index.addAll(lessons.map(({ text, paths, near }, id) => ({ id, text, files: [...paths, ...near].join(' ') })));
  const query = [...new Set(tokenize(`${paths.join(' ')} ${words}`))].slice(0, MAX_TERMS).join(' ');
  return index
    .search(query, { boost: { files: 3 }, prefix: (term) => term.length > 3 })
    .map(({ id }) => lessons[id] as T);
}
