import { stripVTControlCharacters } from 'node:util';

/** Text that cannot drive a terminal: no escape codes, control characters or direction overrides. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function oneLine(text: string): string {
  return plain(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

/** One line in which nothing is hidden. */
export const visibleLine = (text: string): string =>
  oneLine(text)
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();

/** An agent's words as such a line for another agent: nothing in it reads as the kit's mark, a tag or a comment. */
export function defused(text: string): string {
  return visibleLine(text)
    .replace(/\[( ?lh ?)\]/gi, '($1)')
    .replace(/<([/?|]?\p{L}[^<>]*)>/gu, '‹$1›')
    .replace(/<(?=[!/?|]|\p{L}[^<]*>)/gu, '‹');
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** For budgets in tokens, which follow bytes more closely than characters. */
export function clipBytes(text: string, limit: number): string {
  if (Buffer.byteLength(text) <= limit) return text;
  return `${text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(limit - 3)).read)}…`;
}

export function clipStart(text: string, limit: number): string {
  return text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\udc00-\udfff]/, '')}`;
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/^(?=.)/gm, prefix);
}

/** "a, b, c and 4 more" */
export function listSome(items: readonly string[], limit = 5): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Joins the parts that are there, one to a line. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

/** Matches where one of the patterns does, in either case. */
export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

/** Text that a pattern is to match as it stands. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\n/g, '.');
