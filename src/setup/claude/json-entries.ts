// The kit's entries in a JSON file that is the user's.
import * as z from 'zod/mini';
import { InputError, messageOf } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { appendAt, keysAt, type Path, removeAt, replaceAt, type Style, styleOf, textAt } from '../json-text.ts';
import { canonical, isTable, type Table } from '../toml.ts';

const Entry = z.object({
  path: z.array(z.string()),
  value: z.unknown(),
  /** The value is one of the array at `path`. */
  isItem: z.boolean(),
  /** The text that the user had in its place. */
  was: z.optional(z.string()),
});
export type Entry = z.infer<typeof Entry>;

/** What the file itself cannot tell about how it was before. */
export const Note = z.object({
  /** The entries that a user could have written too. */
  entries: z.array(Entry),
  /** The objects and arrays that were there and empty. For the outermost, `text` is the whole file. */
  empty: z.array(z.object({ path: z.array(z.string()), text: z.string() })),
});
export type Note = z.infer<typeof Note>;

export interface JsonFile {
  name: string;
  wanted: Entry[];
  /** The places, in the file's order, of all that can only be the kit's: of any version, edited or not. */
  ownPaths(json: Table): Path[];
}

/** Each setting and each item of a list. With `depth`, an object that far down is one entry. */
export function entriesOf(value: unknown, depth = Number.POSITIVE_INFINITY, path: string[] = []): Entry[] {
  if (Array.isArray(value)) return value.map((item) => ({ path, value: item, isItem: true }));
  if (!isTable(value) || path.length === depth) return [{ path, value, isItem: false }];
  return Object.entries(value).flatMap(([key, inner]) => entriesOf(inner, depth, [...path, key]));
}

const isBlank = (text: string): boolean => text.trim() === '';

export function parseJson(text: string | undefined, name: string): Table {
  if (text === undefined || isBlank(text)) return {};
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    throw new InputError(
      `${name} is not valid JSON, which has no comments and no comma after a last item: ` +
        `${clip(oneLine(messageOf(error)), 200)}. Fix it, then try again.`,
    );
  }
  if (isTable(json)) return json;
  throw new InputError(`${name} must hold one JSON object, in braces. Fix it, then try again.`);
}

export const valueAt = (json: unknown, path: Path): unknown =>
  path.reduce((value, part) => (value as Table | null | undefined)?.[part], json);

const same = (one: unknown, other: unknown): boolean => canonical([one]) === canonical([other]);

/** Where the file has this entry with this value. */
function placeOf(json: Table, { path, value, isItem }: Entry): Path | undefined {
  const found = valueAt(json, path);
  if (!isItem) return same(found, value) ? path : undefined;
  const at = Array.isArray(found) ? found.findLastIndex((item) => same(item, value)) : -1;
  return at < 0 ? undefined : [...path, at];
}

const nested = (keys: string[], value: unknown) => keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Table;

const isOwn = (file: JsonFile, { path, value, isItem }: Entry): boolean =>
  file.ownPaths(nested(path, isItem ? [value] : value)).length > 0;

/** Whether it has every entry, and nothing else of the kit's. */
export function isCurrent(file: JsonFile, json: Table): boolean {
  const own = file.wanted.filter((entry) => isOwn(file, entry));
  return file.wanted.every((entry) => placeOf(json, entry)) && file.ownPaths(json).length === own.length;
}

/** All that is not the kit's, worked out from the values alone. */
function theirs(file: JsonFile, text: string | undefined, entries: Entry[]): string {
  const json = parseJson(text, file.name);
  const own = new Set(file.ownPaths(json).map(canonical));
  const isEntry = (path: Path, value: unknown) =>
    entries.some((entry) =>
      entry.isItem ? same(entry.path, path.slice(0, -1)) && same(entry.value, value) : same(entry.path, path),
    );
  const rest = (value: unknown, path: Path): unknown => {
    if (own.has(canonical(path)) || isEntry(path, value)) return undefined;
    if (typeof value !== 'object' || value === null) return value;
    const members = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    const kept = members
      .map(([key, item]) => [key, rest(item, [...path, key])])
      .filter(([, item]) => item !== undefined);
    if (kept.length === 0) return undefined;
    return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  };
  return canonical([rest(json, [])]);
}

function requireSound(file: JsonFile, before: string | undefined, after: string | undefined, entries: Entry[]): void {
  if (theirs(file, before, entries) === theirs(file, after, entries)) return;
  throw new InputError(`${file.name} cannot be edited without changing your own settings. Look for a repeated key.`);
}

/** An object or array goes with its last member, unless it was there before. */
function cut(text: string, path: Path, note: Note): string | undefined {
  const parent = path.slice(0, -1);
  if (keysAt(text, parent).length > 1) return removeAt(text, path);
  const empty = note.empty.find((noted) => same(noted.path, parent))?.text;
  if (parent.length === 0) return empty;
  return empty === undefined ? cut(text, parent, note) : replaceAt(text, parent, empty);
}

/** With no note, as in a fresh clone, a file that has something of the kit's own has got every entry from the kit. */
function assumed(file: JsonFile, json: Table, note: Note | undefined): Note {
  const { entries = [], empty = [] } = note ?? {};
  const isNoted = ({ path }: Entry) => entries.some((noted) => same(noted.path, path));
  const others = file.wanted.filter((entry) => !isNoted(entry) && !isOwn(file, entry));
  return { entries: file.ownPaths(json).length > 0 ? [...entries, ...others] : entries, empty };
}

/** Undefined if the file was the kit's alone. A value that the user has changed since stays. */
export function withoutJsonEntries(file: JsonFile, text: string | undefined, noted?: Note): string | undefined {
  const json = parseJson(text, file.name);
  const note = assumed(file, json, noted);
  let rest = file.ownPaths(json).reduceRight((left, path) => left && cut(left, path, note), text);
  for (const entry of note.entries) {
    const path = placeOf(parseJson(rest, file.name), entry);
    if (rest && path) rest = entry.was === undefined ? cut(rest, path, note) : replaceAt(rest, path, entry.was);
  }
  requireSound(file, text, rest, note.entries);
  return rest;
}

/** How much of the entry's path the file has. */
function reachOf({ name }: JsonFile, text: string, json: Table, entry: Entry): string[] {
  for (const [depth, key] of entry.path.entries()) {
    const [parent, path] = [entry.path.slice(0, depth), entry.path.slice(0, depth + 1)];
    const found = valueAt(json, path);
    if (found === undefined) return parent;
    const problem = (what: string) => new InputError(`${name}: "${path.join('.')}" ${what}. Fix it, then try again.`);
    if (keysAt(text, parent).filter((other) => other === key).length > 1) throw problem('is there twice');
    if (path.length < entry.path.length && !isTable(found)) throw problem('must be an object, in braces');
    if (path.length === entry.path.length && entry.isItem && !Array.isArray(found)) throw problem('must be a list');
  }
  return entry.path;
}

export function withJsonEntries(
  file: JsonFile,
  text: string | undefined,
  noted?: Note,
  usual?: Style,
): { text: string | undefined; note: Note | undefined } {
  if (isCurrent(file, parseJson(text, file.name))) return { text, note: noted };
  const style = styleOf(text ?? '', usual);
  const clean = withoutJsonEntries(file, text, noted);
  let edited = clean === undefined || isBlank(clean) ? `${clean ?? ''}{}${style.newline}` : clean;
  const noting = (entry: Entry): Entry => {
    const json = parseJson(edited, file.name);
    const place = entry.isItem || valueAt(json, entry.path) === undefined ? placeOf(json, entry) : entry.path;
    return { ...entry, was: place && textAt(edited, place) };
  };
  const note: Note = { entries: file.wanted.filter((entry) => !isOwn(file, entry)).map(noting), empty: [] };
  for (const entry of file.wanted) {
    const json = parseJson(edited, file.name);
    const reach = reachOf(file, edited, json, entry);
    if (placeOf(json, entry)) continue;
    const missing = entry.path.slice(reach.length);
    if (!entry.isItem && missing.length === 0) {
      edited = replaceAt(edited, entry.path, JSON.stringify(entry.value));
      continue;
    }
    const was = reach.length === 0 ? clean : textAt(edited, reach);
    if (was !== undefined && keysAt(edited, reach).length === 0) note.empty.push({ path: reach, text: was });
    // A list's items go in together, since its layout depends on them all.
    const items = file.wanted.filter((one) => same(one.path, entry.path) && !placeOf(json, one));
    const value = entry.isItem ? items.map((one) => one.value) : entry.value;
    edited = appendAt(edited, reach, nested(missing, value), style);
  }
  requireSound(file, clean, edited, file.wanted);
  return { text: edited, note };
}
