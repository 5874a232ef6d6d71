import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { attempt } from '../../system/errors.ts';
import { parseJsonc } from './jsonc.ts';
import type { Parts } from './parts.ts';
import type { Selection } from './tool.ts';
import type { Trees } from './trace.ts';

/** Keys come as `section.key`. An indented line goes on with the value above, as Python reads it. */
function parseIni(text: string, continues: boolean): Record<string, string> {
  const values: Record<string, string> = {};
  let section = '';
  let last: { key: string; indent: number } | undefined;
  for (const row of text.split('\n').filter((line) => /^\s*[^\s#;]/.test(line))) {
    const indent = row.search(/\S/);
    const header = /^\s*\[(.*)\]/.exec(row)?.[1];
    if (continues && last && indent > last.indent) values[last.key] = `${values[last.key]} ${row.trim()}`.trim();
    else if (header !== undefined) [section, last] = [`${header.trim()}.`, undefined];
    else {
      const [, name = '', value = ''] = /^\s*["']?([^\s=:"']*)["']?\s*[=:]?(.*)$/.exec(row) ?? [];
      last = { key: section + name, indent };
      values[last.key] = value.trim().replace(/\s+/g, ' ');
    }
  }
  return values;
}

/** The data in a settings file; undefined if it is of no such format. */
function dataOf(text: string, path: string, declared?: Selection['format']): unknown {
  const format = /\.(toml|json|ya?ml|ini|cfg|properties)c?$/.exec(path)?.[1] ?? declared;
  if (format === 'toml') return parseToml(text, { integersAsBigInt: 'asNeeded' });
  if (format === 'ini' || format === 'cfg' || format === 'properties') return parseIni(text, format !== 'properties');
  if (format === 'json' || (/\.\w+rc$/.test(path) && /^\s*[{/]/.test(text))) return parseJsonc(text);
  return format && (parseYaml(text, { logLevel: 'error' }) ?? {});
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);

function flatten(value: unknown, key: string): [string, unknown][] {
  const under = (name: unknown) => (key ? `${key}.${name}` : String(name));
  if (isTable(value)) return Object.entries(value).flatMap(([name, inner]) => flatten(inner, under(name)));
  if (!Array.isArray(value) || !value.some(isTable)) return [[key, value]];
  return value.flatMap((item, at) => flatten(item, under(item?.name ?? at)));
}

/** Every setting in a file, by its dotted key. */
export function settingsOf(text: string, path: string, format?: Selection['format']): [string, unknown][] | undefined {
  const data = dataOf(text, path, format);
  return data === undefined ? undefined : flatten(data, '');
}

/** A file's settings at the checkpoint, for following what they name. One that does not parse names nothing. */
export async function earlierSettings(files: Trees, path: string, { keys, format }: Selection = {}) {
  const text = await files.before(path);
  const all = text === undefined ? [] : (attempt(() => settingsOf(text, path, format)) ?? []);
  return new Map(all.filter(([key]) => keys?.test(key) ?? true));
}

export const stringsOf = (value: unknown): string[] => [value].flat(3).filter((item) => typeof item === 'string');

export function selectedParts(text: string, path: string, { keys, harmless, growing, format }: Selection): Parts {
  const json = (value: unknown) => JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item));
  const chosen = (settingsOf(text, path, format) ?? []).filter(
    ([key]) => (keys?.test(key) ?? true) && !harmless?.test(key) && key !== '$schema',
  );
  return Object.fromEntries(chosen.map(([key, value]) => [key, growing?.test(key) ? stringsOf(value) : json(value)]));
}
