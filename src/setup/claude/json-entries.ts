// The kit's entries in a JSON file that is the user's. Adding and removing them undo each other to the byte.
// jsonc-parser says where each value is. Its own `modify` cannot make the edits: it reformats the lines that it
// touches, and it leaves broken JSON when it removes the last item of a list on one line.
import { applyEdits, findNodeAtLocation, type Node, type ParseError, parseTree } from 'jsonc-parser';
import * as z from 'zod/mini';
import { InputError, messageOf } from '../../system/errors.ts';
import type { Path, Table } from '../../system/table.ts';
import { canonical, isTable, valueAt } from '../../system/table.ts';
import { clip, oneLine } from '../../system/text.ts';
import { formatJson, rowsOf, type Style, styleOf } from '../style.ts';

const JsonEntry = z.object({
  path: z.array(z.string()),
  value: z.unknown(),
  /** The value is one of the array at `path`. */
  isItem: z.boolean(),
  /** The text that the user had in its place. */
  was: z.optional(z.string()),
});
export type JsonEntry = z.infer<typeof JsonEntry>;

/** What the file itself cannot tell about how it was before. */
export const UndoNote = z.object({
  /** The entries that a user could have written too. */
  entries: z.array(JsonEntry),
  /** The objects and arrays that were there and empty. For the outermost, `text` is the whole file. */
  empty: z.array(z.object({ path: z.array(z.string()), text: z.string() })),
});
export type UndoNote = z.infer<typeof UndoNote>;

export interface JsonFile {
  name: string;
  wanted: JsonEntry[];
  /** The places, in the file's order, of all that can only be the kit's: of any version, edited or not. */
  ownPaths(json: Table): Path[];
}

/** Each setting and each item of a list. With `depth`, an object that far down is one entry. */
export function entriesOf(value: unknown, depth = Number.POSITIVE_INFINITY, path: string[] = []): JsonEntry[] {
  if (Array.isArray(value)) return value.map((item) => ({ path, value: item, isItem: true }));
  if (!isTable(value) || path.length === depth) return [{ path, value, isItem: false }];
  return Object.entries(value).flatMap(([key, inner]) => entriesOf(inner, depth, [...path, key]));
}

const isBlank = (text: string): boolean => text.trim() === '';

/** A space stands in for a byte-order mark, so that every offset stays right. */
const withoutMark = (text: string): string => text.replace(/^\ufeff/, ' ');

function syntaxError(text: string, name: string, cause: unknown): InputError {
  const errors: ParseError[] = [];
  parseTree(withoutMark(text), errors, { disallowComments: true });
  const line = errors[0] ? `, at line ${text.slice(0, errors[0].offset).split('\n').length}` : '';
  return new InputError(
    `${name} is not valid JSON${line}. JSON has no comments and no comma after a last item: ` +
      `${clip(oneLine(messageOf(cause)), 200)}. Fix it, then try again.`,
  );
}

export function parseJson(text: string | undefined, name: string): Table {
  if (text === undefined || isBlank(text)) return {};
  let json: unknown;
  try {
    json = JSON.parse(withoutMark(text));
  } catch (error) {
    throw syntaxError(text, name, error);
  }
  if (isTable(json)) return json;
  throw new InputError(`${name} must hold one JSON object, in braces. Fix it, then try again.`);
}

const same = (one: unknown, other: unknown): boolean => canonical([one]) === canonical([other]);

/** Where the file has this entry with this value. */
function placeOf(json: Table, { path, value, isItem }: JsonEntry): Path | undefined {
  const found = valueAt(json, path);
  if (!isItem) return same(found, value) ? path : undefined;
  const at = Array.isArray(found) ? found.findLastIndex((item) => same(item, value)) : -1;
  return at < 0 ? undefined : [...path, at];
}

const nested = (keys: string[], value: unknown) => keys.reduceRight((inner, key) => ({ [key]: inner }), value) as Table;

const isOwn = (file: JsonFile, { path, value, isItem }: JsonEntry): boolean =>
  file.ownPaths(nested(path, isItem ? [value] : value)).length > 0;

/** Whether it has every entry, and nothing else of the kit's. */
export function isCurrent(file: JsonFile, json: Table): boolean {
  const own = file.wanted.filter((entry) => isOwn(file, entry));
  return file.wanted.every((entry) => placeOf(json, entry)) && file.ownPaths(json).length === own.length;
}

const wrongValue = ({ name }: JsonFile, path: Path, what: string) =>
  new InputError(`${name}: "${path.join('.')}" ${what}. Fix it, then try again.`);

const membersOf = (node: Node): Node[] => node.children ?? [];
const endOf = ({ offset, length }: Node): number => offset + length;
const sourceOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));

/** `text` has a value at `path`. A key that is there twice is refused: an edit to one could bring the other to life. */
function nodeAt(file: JsonFile, text: string, path: Path): Node {
  const step = (parent: Node, key: string | number, depth: number) => {
    const named = parent.type === 'object' ? membersOf(parent).filter((pair) => pair.children?.[0]?.value === key) : [];
    if (named.length > 1) throw wrongValue(file, path.slice(0, depth + 1), 'is there twice');
    return findNodeAtLocation(parent, [key]) as Node;
  };
  return path.reduce(step, parseTree(withoutMark(text)) as Node);
}

const splice = (text: string, start: number, end: number, content: string): string =>
  applyEdits(text, [{ offset: start, length: end - start, content }]);

const replace = (text: string, node: Node, json: string): string => splice(text, node.offset, endOf(node), json);

/** Adds members at the end of an object or array, laid out like the one before them. */
function append(text: string, node: Node, members: object, style: Style): string {
  const last = membersOf(node).at(-1);
  const { offset } = last ?? node;
  const lead = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
  const margin = /^[ \t]*/.exec(lead)?.[0] ?? '';
  if (!last) {
    const key = lead.slice(margin.length);
    return replace(text, node, formatJson(key, members, margin, style).slice(key.length));
  }
  const added = rowsOf(members).map(([key, value]) =>
    lead === margin
      ? `,${style.newline}${margin}${formatJson(key, value, margin, style)}`
      : `, ${key}${JSON.stringify(value)}`,
  );
  return splice(text, endOf(last), endOf(last), added.join(''));
}

/** An object or array goes with its last member, unless it was there before. */
function remove(file: JsonFile, text: string, path: Path, note: UndoNote): string | undefined {
  const value = nodeAt(file, text, path);
  const member = value.parent?.type === 'property' ? value.parent : value;
  const container = member.parent as Node;
  const at = membersOf(container).indexOf(member);
  const [previous, next] = [membersOf(container)[at - 1], membersOf(container)[at + 1]];
  if (previous) return splice(text, endOf(previous), endOf(member), '');
  if (next) return splice(text, member.offset, next.offset, '');
  const parent = path.slice(0, -1);
  const empty = note.empty.find((noted) => same(noted.path, parent))?.text;
  if (parent.length === 0) return empty;
  return empty === undefined ? remove(file, text, parent, note) : replace(text, container, empty);
}

/** With no note, as in a fresh clone, a file that has something of the kit's own has got every entry from the kit. */
function assumed(file: JsonFile, json: Table, note: UndoNote | undefined): UndoNote {
  const { entries = [], empty = [] } = note ?? {};
  const isNoted = ({ path }: JsonEntry) => entries.some((noted) => same(noted.path, path));
  const others = file.wanted.filter((entry) => !isNoted(entry) && !isOwn(file, entry));
  return { entries: file.ownPaths(json).length > 0 ? [...entries, ...others] : entries, empty };
}

/** Undefined if the file was the kit's alone. A value that the user has changed since stays. */
export function withoutJsonEntries(file: JsonFile, text: string | undefined, noted?: UndoNote): string | undefined {
  const json = parseJson(text, file.name);
  const note = assumed(file, json, noted);
  let rest = file.ownPaths(json).reduceRight((left, path) => left && remove(file, left, path, note), text);
  for (const entry of note.entries) {
    const path = placeOf(parseJson(rest, file.name), entry);
    if (!rest || !path) continue;
    rest =
      entry.was === undefined ? remove(file, rest, path, note) : replace(rest, nodeAt(file, rest, path), entry.was);
  }
  return rest;
}

/** How much of the entry's path the file has. */
function presentPart(file: JsonFile, json: Table, entry: JsonEntry): string[] {
  for (const depth of entry.path.keys()) {
    const path = entry.path.slice(0, depth + 1);
    const found = valueAt(json, path);
    if (found === undefined) return path.slice(0, -1);
    const isLast = path.length === entry.path.length;
    if (!isLast && !isTable(found)) throw wrongValue(file, path, 'must be an object, in braces');
    if (isLast && entry.isItem && !Array.isArray(found)) throw wrongValue(file, path, 'must be a list');
  }
  return entry.path;
}

export function withJsonEntries(
  file: JsonFile,
  text: string | undefined,
  noted?: UndoNote,
  usual?: Style,
): { text: string | undefined; note: UndoNote | undefined } {
  if (isCurrent(file, parseJson(text, file.name))) return { text, note: noted };
  const style = styleOf(text ?? '', usual);
  const clean = withoutJsonEntries(file, text, noted);
  let edited = clean === undefined || isBlank(clean) ? `${clean ?? ''}{}${style.newline}` : clean;
  const noting = (entry: JsonEntry): JsonEntry => {
    const json = parseJson(edited, file.name);
    const place = entry.isItem || valueAt(json, entry.path) === undefined ? placeOf(json, entry) : entry.path;
    return { ...entry, was: place && sourceOf(edited, nodeAt(file, edited, place)) };
  };
  const note: UndoNote = { entries: file.wanted.filter((entry) => !isOwn(file, entry)).map(noting), empty: [] };
  for (const entry of file.wanted) {
    const json = parseJson(edited, file.name);
    const present = presentPart(file, json, entry);
    const node = nodeAt(file, edited, present);
    if (placeOf(json, entry)) continue;
    const missing = entry.path.slice(present.length);
    if (!entry.isItem && missing.length === 0) {
      edited = replace(edited, node, JSON.stringify(entry.value));
      continue;
    }
    const was = present.length === 0 ? clean : sourceOf(edited, node);
    if (was !== undefined && membersOf(node).length === 0) note.empty.push({ path: present, text: was });
    // A list's items go in together, since its layout depends on them all.
    const items = file.wanted.filter((one) => same(one.path, entry.path) && !placeOf(json, one));
    const value = entry.isItem ? items.map((one) => one.value) : entry.value;
    edited = append(edited, node, nested(missing, value), style);
  }
  return { text: edited, note };
}
