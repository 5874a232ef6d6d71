// Tells which entries of two versions of a list are the same ones.
import { distance } from 'fastest-levenshtein';
import type { Wording } from './plan.ts';

/** Case, spacing, emphasis and a closing full stop make no other item. */
export const essence = (text = ''): string =>
  text
    .normalize()
    .toLowerCase()
    .replace(/`|\*\*|~~/g, '')
    .replace(/\s+/g, ' ')
    .replace(/^ |[ .]$/g, '');

type Trait = 'text' | 'under' | 'detail' | 'ticked' | 'previous' | 'next';

/** The surest first. All but the last tell apart entries that have the same text. */
const LIKENESSES: Trait[][] = [
  ['text', 'under', 'detail', 'previous', 'next'],
  ['text', 'under', 'detail', 'previous'],
  ['text', 'under', 'detail', 'next'],
  ['text', 'under', 'detail', 'ticked'],
  ['text', 'under'],
  ['text', 'detail'],
  ['text'],
];

const LEAST_SIMILARITY = 0.5;
const COMPARED_LENGTH = 100;

function traitsOf<T extends Wording>(entries: T[]) {
  const texts = entries.map(({ text }) => essence(text));
  return entries.map((entry, at) => ({
    entry,
    text: texts[at] as string,
    words: new Set(texts[at]?.match(/[\p{L}\p{N}]+/gu)),
    under: essence(entry.under),
    detail: essence(entry.detail),
    ticked: entry.ticked,
    previous: texts[at - 1],
    next: texts[at + 1],
  }));
}

type Traits<T extends Wording = Wording> = ReturnType<typeof traitsOf<T>>[number];

/** From 0 to 1: by shared words, which survive a rephrasing, or by letters, which survive a fixed typo. */
function similarity(first: Traits, second: Traits): number {
  let shared = 0;
  for (const word of first.words) shared += Number(second.words.has(word));
  const [one, other] = [first.text.slice(0, COMPARED_LENGTH), second.text.slice(0, COMPARED_LENGTH)];
  const byWords = (2 * shared) / (first.words.size + second.words.size || 1);
  return Math.max(byWords, 1 - distance(one, other) / Math.max(one.length, other.length));
}

/** Gives each entry of `now` the one of `before` that it was, if any. `mayBeReworded` says which may have other words. */
export function match<Old extends Wording, New extends Wording>(
  before: Old[],
  now: New[],
  mayBeReworded: (entry: Old) => boolean = () => true,
): Map<New, Old> {
  const [olds, news] = [new Set(traitsOf(before)), new Set(traitsOf(now))];
  const pairs = new Map<New, Old>();
  const pair = (old: Traits<Old>, fresh: Traits<New>) => {
    pairs.set(fresh.entry, old.entry);
    olds.delete(old);
    news.delete(fresh);
  };
  for (const likeness of LIKENESSES) {
    const keyOf = (traits: Traits) => JSON.stringify(likeness.map((trait) => traits[trait]));
    const waiting = new Map<string, Traits<Old>[]>();
    for (const old of olds) waiting.set(keyOf(old), [...(waiting.get(keyOf(old)) ?? []), old]);
    for (const fresh of news) {
      const old = waiting.get(keyOf(fresh))?.shift();
      if (old) pair(old, fresh);
    }
  }
  const candidates = [...olds]
    .filter(({ entry }) => mayBeReworded(entry))
    .flatMap((old) => [...news].map((fresh) => ({ old, fresh, score: similarity(old, fresh) })))
    .filter(({ score }) => score >= LEAST_SIMILARITY)
    .sort((first, second) => second.score - first.score);
  for (const { old, fresh } of candidates) if (olds.has(old) && news.has(fresh)) pair(old, fresh);
  return pairs;
}
