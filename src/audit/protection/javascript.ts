import { tokenizer, tokTypes } from 'acorn';
import { withDependencies } from './parts.ts';

/** Tokens, not a syntax tree, because the same code must read TypeScript and JSX. */
export interface Token {
  /** A string's value, or any other token's source. */
  text: string;
  kind: 'string' | 'name' | 'mark';
  /** Whether it is the first on a line that is not indented. */
  margin: boolean;
}

export function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  for (let from = 0; from < source.length; ) {
    const rest = source.slice(from);
    let reached = 0;
    try {
      for (const token of tokenizer(rest, { ecmaVersion: 'latest', allowHashBang: true })) {
        const { type, start, end } = token;
        reached = end;
        if (type === tokTypes.backQuote) continue;
        const isString = type === tokTypes.string || type === tokTypes.template;
        const text = isString ? String((token as { value?: unknown }).value) : rest.slice(start, end);
        const kind = isString ? 'string' : type === tokTypes.name || type.keyword ? 'name' : 'mark';
        tokens.push({ text, kind, margin: (source[from + start - 1] ?? '\n') === '\n' });
      }
      break;
    } catch (error) {
      // A decorator's `@`, a closing JSX tag or an apostrophe in JSX text. What follows it is code again.
      const at = Math.max(reached, (error as { pos?: number }).pos ?? 0);
      from += Math.max(1, /\w/.test(rest[at] ?? '') ? at : at + 1);
    }
  }
  return tokens;
}

export const isMark = (token: Token | undefined, ...marks: string[]): boolean =>
  token?.kind === 'mark' && marks.includes(token.text);

export const nesting = (token: Token | undefined): number =>
  isMark(token, '(', '[', '{', '${') ? 1 : isMark(token, ')', ']', '}') ? -1 : 0;

/** Where the expression that starts at `start` ends: at a comma beside it, or at the bracket around it. */
export function endOfExpression(tokens: Token[], start: number): number {
  let at = start;
  for (let depth = 0; at < tokens.length && !(depth === 0 && isMark(tokens[at], ',')); at++) {
    depth += nesting(tokens[at]);
    if (depth < 0) break;
  }
  return at;
}

/** The start and end of each property whose key matches. */
function propertySpans(tokens: Token[], key: RegExp): [number, number][] {
  return tokens.flatMap((token, at): [number, number][] =>
    key.test(token.text) && isMark(tokens[at - 1], '{', ',') && isMark(tokens[at + 1], ':', ',', '}')
      ? [[at, endOfExpression(tokens, at)]]
      : [],
  );
}

export function withoutProperties(tokens: Token[], key: RegExp): Token[] {
  const spans = propertySpans(tokens, key).map(
    ([start, end]) => [start, end + Number(isMark(tokens[end], ','))] as const,
  );
  return tokens.filter((_, at) => !spans.some(([start, end]) => at >= start && at < end));
}

/** The properties whose key matches, then the file's declarations that they use. */
export function properties(tokens: Token[], key: RegExp): Token[] {
  const roots = propertySpans(tokens, key).map(([start, end]) => tokens.slice(start, end));
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (token.margin && token.kind === 'name') statements.push([]);
    statements.at(-1)?.push(token);
  }
  const declarations = statements.filter(([first]) => /^(const|let|var|function)$/.test(first?.text ?? ''));
  const uses = (user: Token[], [, name]: Token[]) =>
    user.some((token, at) => token.kind === 'name' && token.text === name?.text && !isMark(user[at + 1], ':'));
  return withDependencies(roots, [...roots, ...declarations], uses).flat();
}

/** The same for any style of quotes, semicolons, trailing commas and arrow parameters. */
export function canonical(tokens: Token[]): string {
  const isParameter = (at: number) =>
    isMark(tokens[at - 1], '(') && isMark(tokens[at + 1], ')') && isMark(tokens[at + 2], '=>');
  const words = tokens.flatMap((token, at) => {
    const next = tokens[at + 1];
    if (isMark(token, ';') || (isMark(token, ',') && nesting(next) < 0)) return [];
    if (isParameter(at + 1) || isParameter(at - 1)) return [];
    const isKey = isMark(next, ':') && !isMark(tokens[at - 1], '?') && tokens[at - 1]?.text !== 'case';
    return token.kind === 'string' && !isKey ? JSON.stringify(token.text) : token.text;
  });
  return words.join(' ');
}

export const stringsIn = (tokens: Token[]): string[] =>
  tokens.flatMap(({ kind, text }) => (kind === 'string' ? text : []));

/** What the file imports by a relative path. */
export function localImports(tokens: Token[]): string[] {
  const introduces = (at: number) =>
    /^(from|import|require)$/.test(tokens[isMark(tokens[at], '(') ? at - 1 : at]?.text ?? '');
  return stringsIn(tokens.filter(({ text }, at) => text.startsWith('.') && introduces(at - 1)));
}
