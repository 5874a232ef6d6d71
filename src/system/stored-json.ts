// Reads the JSON that the kit itself has stored. A kill, a full disk or a stray edit can damage any of it, and a reader
// that threw would do so at every later hook too. So what is damaged reads as absent, and each caller says what that costs.
import { readFileSync } from 'node:fs';
import { attempt } from './errors.ts';

/** Tells a value of the stored shape from other JSON. It is given only objects and arrays. */
type Fits<T> = (value: Partial<T>) => boolean;

export function parseStored<T>(text: string | undefined, fits: Fits<T> = () => true): T | undefined {
  return attempt(() => {
    const value = JSON.parse(text ?? '');
    return typeof value === 'object' && value !== null && fits(value) ? value : undefined;
  });
}

/** Nothing for a file that is absent, unreadable or damaged. */
export function readStored<T>(path: string, fits?: Fits<T>): T | undefined {
  const text = attempt(() => readFileSync(path, 'utf8'));
  return parseStored(text, fits);
}

/** One value a line, so that damage to a line costs that line alone. */
export function parseStoredLines<T>(text: string | undefined, fits?: Fits<T>): { values: T[]; damaged: boolean } {
  const rows = (text ?? '').split('\n').filter((row) => row.trim());
  const values = rows.map((row) => parseStored(row.trim(), fits)).filter((value) => value !== undefined);
  return { values, damaged: values.length < rows.length };
}
