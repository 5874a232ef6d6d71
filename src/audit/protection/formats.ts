import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { canonical, tokensOf } from './javascript.ts';
import { JAVASCRIPT, PYTHON } from './names.ts';
import { type Parts, WHOLE } from './parts.ts';
import { linesOf, textOf } from './python.ts';
import { shellParts } from './shell.ts';

const STRING = /("(?:\\.|[^"\\])*")/.source;
const COMMENT = new RegExp(`${STRING}|//.*|/\\*[\\s\\S]*?\\*/`, 'g');
const TRAILING_COMMA = new RegExp(`${STRING}|,(?=\\s*[\\]}])`, 'g');

/** tsconfig.json and its kin may have comments and trailing commas. */
const parseJson = (text: string): unknown => JSON.parse(text.replace(COMMENT, '$1').replace(TRAILING_COMMA, '$1'));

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

/** The data in a settings file; undefined if its name is of no such format. */
function dataOf(text: string, path: string): unknown {
  if (/\.toml$|(^|\/)\.cargo\/config$/.test(path)) return parseToml(text, { integersAsBigInt: 'asNeeded' });
  if (/\.jsonc?$/.test(path)) return parseJson(text);
  if (/\.(npm|yarn)rc$/.test(path)) return parseIni(text, false);
  if (/\.(ini|cfg)$|(\.flake8|pylintrc|\.coveragerc)$/.test(path)) return parseIni(text, true);
  if (/\.\w+rc$/.test(path) && /^\s*[{/]/.test(text)) return parseJson(text);
  return /\.ya?ml$|\.(eslint|prettier|stylelint|nyc)rc$/.test(path)
    ? (parseYaml(text, { logLevel: 'error' }) ?? {})
    : undefined;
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
export function settingsOf(text: string, path: string): [string, unknown][] | undefined {
  const data = dataOf(text, path);
  return data === undefined ? undefined : flatten(data, '');
}

/** For following what a file names. One that does not parse names nothing. */
export function readableSettings(text: string | undefined, path: string): Map<string, unknown> {
  try {
    return new Map(text === undefined ? [] : settingsOf(text, path));
  } catch {
    return new Map();
  }
}

export const stringsOf = (value: unknown): string[] => [value].flat(3).filter((item) => typeof item === 'string');

export interface Selection {
  /** The keys that bear on checks; all, if it is left out. */
  keys?: RegExp;
  harmless?: RegExp;
  /** Keys whose list may grow. */
  growing?: RegExp;
}

export function selectedParts(text: string, path: string, { keys, harmless, growing }: Selection): Parts {
  const settings = settingsOf(text, path);
  if (!settings) return wholeFile(text, path);
  const json = (value: unknown) => JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? String(item) : item));
  const chosen = settings.filter(([key]) => (keys?.test(key) ?? true) && !harmless?.test(key) && key !== '$schema');
  return Object.fromEntries(chosen.map(([key, value]) => [key, growing?.test(key) ? stringsOf(value) : json(value)]));
}

export function languageOf(text: string, path: string): 'shell' | 'javascript' | 'python' | undefined {
  const interpreter = /^#!.*/.exec(text)?.[0] ?? '';
  if (JAVASCRIPT.test(path) || /\b(node|tsx|bun|deno)\b/.test(interpreter)) return 'javascript';
  if (PYTHON.test(path) || /python/.test(interpreter)) return 'python';
  const isShell = interpreter ? /\b(ba|da|z|k)?sh\b/.test(interpreter) : /\.(ba|z)?sh$|(^|\/)[^./]+$/.test(path);
  return isShell ? 'shell' : undefined;
}

/** All of a file but its layout and comments. */
export function wholeFile(text: string, path: string): Parts {
  const language = languageOf(text, path);
  if (language === 'shell') return shellParts(text, WHOLE);
  const interpreter = /^#!.*/.exec(text)?.[0] ?? '';
  if (language === 'javascript') return { [WHOLE]: interpreter + canonical(tokensOf(text)) };
  if (language === 'python') return { [WHOLE]: interpreter + textOf(linesOf(text)) };
  const rows = text.split('\n').map((row) => row.trim());
  return { [WHOLE]: interpreter + rows.filter((row) => row && !row.startsWith('#')).join('\n') };
}
