import { styleText } from 'node:util';

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

type Style = 'bold' | 'dim' | 'green' | 'red' | 'yellow' | 'cyan';

/** Styled on a terminal, plain when piped. Pass anyone else's text through `plain` or `oneLine` first. */
export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

const TONES: Record<string, Style> = {
  pass: 'green',
  complete: 'green',
  fail: 'red',
  running: 'cyan',
  reported: 'cyan',
  open: 'cyan',
};

/** A verdict or a run's status, in its colour. */
export function badge(word: string, width = 0): string {
  return paint(TONES[word] ?? 'yellow', word.toUpperCase().padEnd(width));
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** JSON escapes only the lower control characters, and a terminal obeys the upper ones too. */
export function printJson(value: unknown, indent = 2): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped));
}
