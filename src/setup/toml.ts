// TOML as values and as text. Files are edited as text, since a parser's output would lose comments and layout.
import { stringify } from 'smol-toml';
import type { Span } from '../config/section.ts';
import { isTable } from '../system/table.ts';
import { parseToml } from '../system/toml.ts';
import { replaceSpan } from './splice.ts';

/** One logical line, with its line ending. */
export interface Statement extends Span {
  kind: 'header' | 'pair' | 'comment' | 'blank';
  text: string;
}

const TOKEN = /"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|#[^\n]*|[[\]{}\n]|$/g;
const KINDS: Record<string, Statement['kind']> = { '[': 'header', '#': 'comment', '': 'blank' };

/** Splits TOML that is known to parse. A newline inside a string, an array or an inline table ends nothing. */
export function statementsOf(toml: string): Statement[] {
  const statements: Statement[] = [];
  let start = toml.startsWith('\ufeff') ? 1 : 0;
  let depth = 0;
  for (const { 0: token, index } of toml.matchAll(TOKEN)) {
    const end = index + token.length;
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (depth === 0 && (token === '\n' || token === '') && end > start) {
      const text = toml.slice(start, end).trim();
      statements.push({ kind: KINDS[text.charAt(0)] ?? 'pair', text, start, end });
      start = end;
    }
  }
  return statements;
}

/** The runs of statements that `isPicked` accepts. It is asked of each in the file's order, except for blank lines. */
export function runsOf(toml: string, isPicked: (statement: Statement) => boolean): Span[] {
  const runs: Span[] = [];
  let run: Span | undefined;
  for (const statement of statementsOf(toml).filter(({ kind }) => kind !== 'blank')) {
    if (!isPicked(statement)) run = undefined;
    else if (run) run.end = statement.end;
    else {
      run = { start: statement.start, end: statement.end };
      runs.push(run);
    }
  }
  return runs;
}

/** The keys that a header or a pair names, however they are quoted or spaced. */
export function pathOf({ text }: Statement): string[] {
  const keys = (value: unknown): string[] => {
    const [key, inner] = isTable(value) ? (Object.entries(value)[0] ?? []) : [];
    return key === undefined ? [] : [key, ...keys(inner)];
  };
  return keys(parseToml(text, 'a line'));
}

/** Sets or, with no value, removes a top-level key. */
export function withKey(text: string, key: string, value: string | boolean | number[] | undefined): string {
  if (parseToml(text, key)[key] === value) return text;
  const statements = statementsOf(text);
  const tables = statements.findIndex(({ kind }) => kind === 'header');
  const pairs = statements.slice(0, tables < 0 ? undefined : tables).filter(({ kind }) => kind === 'pair');
  const start = pairs.at(-1)?.start ?? statements[0]?.start ?? 0;
  const span = pairs.find((pair) => pathOf(pair)[0] === key) ?? { start, end: start };
  if (value === undefined) return replaceSpan(text, span, '');
  return replaceSpan(
    text,
    span,
    String(value).includes('\n') ? `${key} = '''\n${value}'''\n` : stringify({ [key]: value }),
  );
}
