import { oneLine, plain } from '../system/text.ts';

/** Someone else's words inside a line of ours: no line break, link, tag, emphasis or code span survives. */
export function inline(text: string): string {
  return oneLine(text).replace(/[\\`*<[]|&(?=#?\w+;)/g, '\\$&');
}

function ticks(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const flat = plain(text).replaceAll('\n', ' ⏎ ') || ' ';
  const padding = flat.includes('`') ? ' ' : '';
  return `${ticks(flat, 1)}${padding}${flat}${padding}${ticks(flat, 1)}`;
}

/** A fence longer than any inside the text, which therefore cannot close it. */
export function fenced(text: string): string {
  const body = plain(text).replace(/\n+$/, '');
  return `${ticks(body, 3)}text\n${body}\n${ticks(body, 3)}`;
}

const WORD = /(?:`[^`]+`|\S)+/g;
/** A closing bracket belongs to the word that opened it. */
const PUNCTUATED = /^([("']*)([^()]+\([^()]*\)|.+?)([)"'.,;:!?…]*)$/s;
const ORDINARY = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’.,(-][\p{L}\p{M}\p{N}]+)*(?:\(?\))?$/u;
/** An address, a ticket such as GH-12, or a commit. */
const LINKED = /www\.|\p{L}-\d|[\da-f]{7}/iu;

/**
 * The same for a site such as GitHub, which acts on mentions, references and addresses in all text but code, whatever
 * escapes it has. So every word that is not plainly one becomes code.
 */
export function inert(text: string): string {
  return oneLine(text).replace(WORD, (token, at: number) => {
    if (at > 0 && /^[-–—>=+…]$/.test(token)) return token;
    const [, before = '', word = '', after = ''] = PUNCTUATED.exec(token) ?? [];
    const startsList = at === 0 && /^\d+[.)]$/.test(token);
    if (ORDINARY.test(word) && !LINKED.test(word) && !startsList) return token;
    return `${before}${code(word.replace(/^`([^`]+)`$/, '$1'))}${after}`;
  });
}
