// Adding a block of lines to a user's file, in a way that can be undone to the byte with no record kept.
import type { Span } from '../config/section.ts';

/** `lines` with the line ending that `file` uses. */
function inStyleOf(file: string, lines: string): string {
  return /^[^\n]*\r\n/.test(file) ? lines.replaceAll('\n', '\r\n') : lines;
}

/**
 * Exactly one line ending goes between the file and the block. That makes a blank line in an ordinary file, and it
 * keeps apart a file with no final newline, an empty file and a missing one.
 */
export function appendBlock(file: string | undefined, block: string): string {
  return file === undefined ? block : file + inStyleOf(file, `\n${block}`);
}

/** Undoes `appendBlock`, wherever the block now is. Undefined if the block was the whole file. */
export function cutBlock(file: string, { start, end }: Span): string | undefined {
  const [before, after] = [file.slice(0, start), file.slice(end)];
  if (!before && !after) return undefined;
  const joint = /^[^\n]*\r\n/.test(file.slice(start, end)) ? /\r?\n$/ : /\n$/;
  const trimmed = before.replace(joint, '');
  const joinsLines = after !== '' && !/^\ufeff?$|\n$/.test(trimmed);
  return (joinsLines ? before : trimmed) + after;
}

export function replaceSpan(file: string, { start, end }: Span, lines: string): string {
  return file.slice(0, start) + inStyleOf(file, lines) + file.slice(end);
}
