// When two lessons, or two facts to remember, say the same.

import { createHash } from 'node:crypto';
import { defused } from '../system/text.ts';

const FILLER = /^(?:a|an|the|please|always|you|we|do|does|must|should|just|simply)$/i;
const PREAMBLE = /^(?:(?:note|remember)(?: that|:)|(?:remember|be sure|make sure) to) /i;
const LEADING_CLAUSE = /^(before|after|when|if|unless|to|in|for)( [^,;]+), ([^,;]+)$/i;

/**
 * Repeats share an id. They may differ in filler, punctuation and the place of one clause, but never in another word or
 * in the order of words: "A before B" is as near to "B before A" as any measure of likeness can get.
 */
export function idOf(text: string): string {
  const words = defused(text)
    .replace(PREAMBLE, '')
    .replace(LEADING_CLAUSE, (_all, first: string, clause, rest) => `${rest} ${first.toLowerCase()}${clause}`)
    .replace(/n['’]t\b/gi, ' not')
    .replace(/\bnot always\b/gi, 'not-always')
    .replace(/\b(?:never|not)\b/gi, 'not')
    .split(' ')
    .map((word) => word.replace(/^[("'`]+|(?<=[^.,;:!)"'`])[.,;:!)"'`]+$/g, ''))
    .filter((word) => word && !FILLER.test(word));
  const gist = words.join(' ').replace(/^./u, (letter) => letter.toLowerCase());
  return createHash('sha256').update(gist).digest('hex').slice(0, 8);
}
