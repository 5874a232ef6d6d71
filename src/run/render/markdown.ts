import { oneLine, plain } from '../../system/text.ts';

/** Someone else's words inside a line of ours: no line break, link, tag, emphasis or code span survives. */
export function inline(text: string): string {
  return oneLine(text).replace(/[\\`*<[]|&(?=#?\w+;)/g, '\\$&');
}

function ticks(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const flat = plain(text).replaceAll('\n', ' ⏎ ');
  const padding = flat.includes('`') ? ' ' : '';
  return `${ticks(flat, 1)}${padding}${flat}${padding}${ticks(flat, 1)}`;
}

/** A fence longer than any inside the text, which therefore cannot close it. */
export function fenced(text: string): string {
  const body = plain(text).replace(/\n+$/, '');
  return `${ticks(body, 3)}text\n${body}\n${ticks(body, 3)}`;
}
