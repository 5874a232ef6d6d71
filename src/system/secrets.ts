import { parseEnv } from 'node:util';
import { commandEnv } from './environment.ts';
import { attempt } from './errors.ts';
import { readBytes } from './files.ts';
import { secretsIn } from './secret-values.ts';
import { readStored } from './stored-json.ts';

export type Mask = (text: string) => string;

interface Secret {
  name: string;
  value: string;
  /** The value as it is, in JSON and in a URL. */
  forms: string[];
}

const MAX_DOTENV_BYTES = 256 * 1024;
/** A value that a reporter or the kit has cut short is known by this much of its start or its end. */
const EDGE = 6;
const MAX_CUT_LENGTH = 200;
const PLACEHOLDER = /(\[secret:[\w.-]+\])/;

type Span = [start: number, end: number];

function spansOf(text: string, part: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) {
    spans.push([at, at + part.length]);
  }
  return spans;
}

function wholeSpans(text: string, { value, forms }: Secret): Span[] {
  const spans = forms.flatMap((form) => spansOf(text, form));
  if (!/^[a-z_-]{1,15}$/i.test(value)) return spans;
  // A password that is a plain word may also be a folder's name, or part of a longer word.
  const standsAlone = ([start, end]: Span) =>
    !/((?<!\\)\w|\/)$/.test(text.slice(Math.max(0, start - 2), start)) && !/[\w/]/.test(text.charAt(end));
  return spans.filter(standsAlone);
}

/** What lies between an edge and the dots is not compared, or a command could guess a value a character at a time. */
function cutSpans(text: string, value: string): Span[] {
  if (value.length < 2 * EDGE) return [];
  const reach = Math.min(value.length, MAX_CUT_LENGTH);
  const starts = spansOf(text, value.slice(0, EDGE)).flatMap(([start, end]): Span[] => {
    const rest = /^[^\s"']*?(?=…|\.\.\.)/.exec(text.slice(end, end + reach));
    return rest ? [[start, end + rest[0].length]] : [];
  });
  const ends = spansOf(text, value.slice(-EDGE)).flatMap(([start, end]): Span[] => {
    const rest = /^.*(?:…|\.\.\.)([^\s"']*)$/s.exec(text.slice(Math.max(0, start - reach), start));
    return rest ? [[start - (rest[1] as string).length, end]] : [];
  });
  return [...starts, ...ends];
}

function replaceSecrets(text: string, secrets: Secret[]): string {
  const isCut = /…|\.\.\./.test(text);
  const found = secrets
    .filter(({ forms }) => isCut || forms.some((form) => text.includes(form)))
    .flatMap((secret) => {
      const spans = [...wholeSpans(text, secret), ...cutSpans(text, secret.value)];
      return spans.map(([start, end]) => ({ start, end, name: secret.name }));
    });
  found.sort((one, other) => one.start - other.start || other.end - one.end || (one.name < other.name ? -1 : 1));
  let [masked, done] = ['', 0];
  for (const { start, end, name } of found) {
    if (start >= done) masked += `${text.slice(done, start)}[secret:${name.replace(/[^\w.-]/g, '_')}]`;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** Puts `[secret:NAME]` for each value. That stays the same when the value changes, and so does a test's name. */
export function maskOf(namesByValue: Map<string, string>): Mask {
  const secrets = [...namesByValue].map(([value, name]) => {
    const forms = new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]);
    return { name, value, forms: [...forms] };
  });
  const outsidePlaceholders = (part: string, at: number) => (at % 2 ? part : replaceSecrets(part, secrets));
  return (text) => text.split(PLACEHOLDER).map(outsidePlaceholders).join('');
}

const lists = new Set<string>();

/** `list` is a JSON file with the paths of a project's dotenv files. It need not exist yet. */
export function useDotenvList(list: string): void {
  lists.add(list);
}

type Variables = [name: string, value: string | undefined][];

function dotenvVariables(chosen = (_file: string) => true): Variables {
  const paths = [...lists].flatMap((list) => readStored<string[]>(list, Array.isArray) ?? []);
  const read = (path: string) => parseEnv(readBytes(path, MAX_DOTENV_BYTES)?.toString() ?? '');
  return paths.filter(chosen).flatMap((path) => Object.entries(attempt(() => read(path)) ?? {}));
}

/** Each secret value with its variable's name. */
function secretsAmong(environment: Variables, dotenv: Variables): Map<string, string> {
  const among = (variables: Variables, isLocal: boolean) =>
    variables.flatMap(([name, value = '']) => secretsIn(name, value, isLocal).map((one) => [one, name] as const));
  return new Map([...among(environment, false), ...among(dotenv, true)]);
}

const environmentVariables = (): Variables => [process.env, commandEnv()].flatMap(Object.entries);

/** The secrets of the commands' environment, and of those dotenv files that are `chosen`. */
export const secretValues = (chosen: (file: string) => boolean): Map<string, string> =>
  secretsAmong(environmentVariables(), dotenvVariables(chosen));

let latest: { source: string; mask: Mask } | undefined;

/**
 * For the secrets that the commands' environment and the dotenv files hold now. Those are read at each call, since a
 * stale mask would let a new secret through; the search for secrets in them is repeated only when they have changed.
 */
export function secretMask(): Mask {
  const [environment, dotenv] = [environmentVariables(), dotenvVariables()];
  const source = JSON.stringify([environment, dotenv]);
  if (latest?.source !== source) latest = { source, mask: maskOf(secretsAmong(environment, dotenv)) };
  return latest.mask;
}

/** A copy of JSON data, masked in all that lies under one of these keys. */
export function maskFields<T>(data: T, keys: readonly string[], mask = secretMask()): T {
  const copy = (value: unknown, isMasked: boolean): unknown => {
    if (typeof value === 'string') return isMasked ? mask(value) : value;
    if (Array.isArray(value)) return value.map((item) => copy(item, isMasked));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, copy(item, isMasked || keys.includes(key))]),
    );
  };
  return copy(data, false) as T;
}
