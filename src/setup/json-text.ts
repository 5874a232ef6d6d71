// JSON as text. A member is added and taken out in ways that undo each other, and leave every other byte alone.
import { type Expression, parseExpressionAt } from 'acorn';
import type { Span } from '../config/section.ts';
import { isTable } from './toml.ts';

export type Path = (string | number)[];

/** How a file is laid out, for what is added to it. */
export interface Style {
  indent: string;
  newline: string;
  /** The columns that a line may take. */
  width: number;
}

export const indentOf = (text: string): string | undefined => /^[ \t]+(?=")/m.exec(text)?.[0];

/** `usual` stands in for what the text does not show. */
export const styleOf = (text: string, usual: Style = { indent: '  ', newline: '\n', width: 80 }): Style => ({
  ...usual,
  indent: indentOf(text) ?? usual.indent,
  newline: text.includes('\r\n') ? '\r\n' : text.includes('\n') ? '\n' : usual.newline,
});

interface Member extends Span {
  key: string | number;
  value: Expression;
}

function membersOf(node: Expression): Member[] {
  if (node.type === 'ArrayExpression') {
    return (node.elements as Expression[]).map((value, key) => ({ key, value, start: value.start, end: value.end }));
  }
  return (node.type === 'ObjectExpression' ? node.properties : []).flatMap((pair) =>
    pair.type === 'Property' && pair.key.type === 'Literal' ? { ...pair, key: String(pair.key.value) } : [],
  );
}

/** `text` is known to be JSON, and to have something at `path`. */
function nodeAt(text: string, path: Path): Expression {
  const root = parseExpressionAt(text, 0, { ecmaVersion: 'latest' });
  return path.reduce((node, part) => (membersOf(node).findLast(({ key }) => key === part) as Member).value, root);
}

export const keysAt = (text: string, path: Path): Path => membersOf(nodeAt(text, path)).map(({ key }) => key);

export function textAt(text: string, path: Path): string {
  const { start, end } = nodeAt(text, path);
  return text.slice(start, end);
}

const splice = (text: string, { start, end }: Span, put: string): string =>
  text.slice(0, start) + put + text.slice(end);

export const replaceAt = (text: string, path: Path, json: string): string => splice(text, nodeAt(text, path), json);

/** As Prettier would print it after `lead`, since a project's own checks may read this file. */
function printed(lead: string, value: unknown, margin: string, style: Style): string {
  if (!Array.isArray(value) && !isTable(value)) return lead + JSON.stringify(value);
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) {
    const line = `${lead}[${value.map((item) => JSON.stringify(item)).join(', ')}]`;
    if (margin.length + line.length < style.width) return line;
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = margin + style.indent;
  const rows = rowsOf(value).map(([key, item]) => style.newline + inner + printed(key, item, inner, style));
  return `${lead}${open}${rows.join(',')}${style.newline}${margin}${close}`;
}

/** Each value, with the text that comes before it. */
const rowsOf = (members: object): [string, unknown][] =>
  Object.entries(members).map(([key, value]) => [Array.isArray(members) ? '' : `${JSON.stringify(key)}: `, value]);

const marginAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';

/** Adds members at the end of the object or array at `path`. */
export function appendAt(text: string, path: Path, members: object, style: Style): string {
  const node = nodeAt(text, path);
  const last = membersOf(node).at(-1);
  if (!last) {
    const margin = marginAt(text, node.start);
    const start = text.lastIndexOf('\n', node.start) + 1 + margin.length;
    return splice(text, { start, end: node.end }, printed(text.slice(start, node.start), members, margin, style));
  }
  const [before, margin] = [text.slice(0, last.start), marginAt(text, last.start)];
  const hasOwnLine = before.slice(before.trimEnd().length).includes('\n');
  const added = rowsOf(members).map(([lead, value]) =>
    hasOwnLine
      ? `,${style.newline}${margin}${printed(lead, value, margin, style)}`
      : `, ${lead}${JSON.stringify(value)}`,
  );
  return splice(text, { start: last.end, end: last.end }, added.join(''));
}

/** Takes out a member that is not the only one of its object or array. */
export function removeAt(text: string, path: Path): string {
  const members = membersOf(nodeAt(text, path.slice(0, -1)));
  const at = members.findLastIndex(({ key }) => key === path.at(-1));
  const [previous, own, next] = [members[at - 1], members[at] as Member, members[at + 1] as Member];
  return splice(text, previous ? { start: previous.end, end: own.end } : { start: own.start, end: next.start }, '');
}
