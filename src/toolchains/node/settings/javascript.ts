// Words, not a syntax tree, because the same code must read TypeScript and JSX. A string is one word, as JSON spells it.
import { tokenizer, tokTypes } from 'acorn';
import type { Syntax } from '../../settings/declarations.ts';
import { withDependencies } from '../../settings/parts.ts';

export const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
export const JAVASCRIPT_TESTS = /([._-](test|spec)|(^|\/)(tests?|__tests__|spec)(\/.*)?)\.[cm]?[jt]sx?$/;

/** The words of each statement that starts at the margin. */
function statementsOf(source: string): string[][] {
  const statements: string[][] = [[]];
  for (let from = 0; from < source.length; ) {
    const rest = source.slice(from);
    let reached = 0;
    try {
      for (const token of tokenizer(rest, { ecmaVersion: 'latest', allowHashBang: true })) {
        const { type, start, end } = token;
        reached = end;
        const isString = type === tokTypes.string || type === tokTypes.template;
        const word = isString ? JSON.stringify((token as { value?: unknown }).value) : rest.slice(start, end);
        if (source[from + start - 1] === '\n' && /^[a-z_$]/i.test(word)) statements.push([]);
        if (type !== tokTypes.backQuote) statements.at(-1)?.push(word);
      }
      break;
    } catch (error) {
      // A decorator's `@`, a closing JSX tag or an apostrophe in JSX text. What follows it is code again.
      const at = Math.max(reached, (error as { pos?: number }).pos ?? 0);
      from += Math.max(1, /\w/.test(rest[at] ?? '') ? at : at + 1);
    }
  }
  return statements;
}

const nesting = (word = '') => (/^(\$?\{|\(|\[)$/.test(word) ? 1 : /^[)\]}]$/.test(word) ? -1 : 0);
const unquoted = (word: string): string => (word.startsWith('"') ? JSON.parse(word) : word);
const stringsIn = (words: string[]) => words.filter((word) => word.startsWith('"')).map(unquoted);

/** Where each property whose key matches starts, and the comma or the bracket that ends it. */
function spansOf(words: string[], key: RegExp): [number, number][] {
  return words.flatMap((word, start): [number, number][] => {
    if (!/^[{,] [:,}]$/.test(`${words[start - 1]} ${words[start + 1]}`) || !key.test(unquoted(word))) return [];
    let end = start;
    for (let depth = 0; end < words.length && (depth > 0 || (words[end] !== ',' && nesting(words[end]) >= 0)); end++)
      depth += nesting(words[end]);
    return [[start, end]];
  });
}

/** The properties whose key matches, then the file's declarations that they use. */
function properties(statements: string[][], key: RegExp): string[] {
  const words = statements.flat();
  const roots = spansOf(words, key).map((span) => words.slice(...span));
  const declarations = statements.filter(([first = '']) => /^(const|let|var|function)$/.test(first));
  const uses = (user: string[], [, name = '']: string[]) =>
    nesting(name) === 0 && user.some((word, at) => word === name && user[at + 1] !== ':');
  return withDependencies(roots, [...roots, ...declarations], uses).flat();
}

function without(words: string[], key?: RegExp): string[] {
  const spans = key ? spansOf(words, key) : [];
  return words.filter((word, at) => !spans.some(([start, end]) => at >= start && at < end + Number(word === ',')));
}

/** The same for any style of quotes, semicolons, trailing commas and arrow parameters. */
function canonical(words: string[]): string {
  const isParameter = (at: number) => words[at - 1] === '(' && words[at + 1] === ')' && words[at + 2] === '=>';
  const kept = words.flatMap((word, at) => {
    if (word === ';' || (word === ',' && nesting(words[at + 1]) < 0)) return [];
    if (isParameter(at + 1) || isParameter(at - 1)) return [];
    return words[at + 1] === ':' && words[at - 1] !== '?' && words[at - 1] !== 'case' ? unquoted(word) : word;
  });
  return kept.join(' ');
}

const ENDINGS = ['', '.js', '.ts', '.mjs', '.cjs', '.mts', '.cts', '.tsx', '.jsx', '.json', '/index.js', '/index.ts'];

export const javascript: Syntax = {
  files: JAVASCRIPT,
  interpreter: /\b(node|tsx|bun|deno)\b/,
  declaresTests: /^\s*(test|it|describe)\(\s*['"`]/m,
  plain(source, { keys, harmless } = {}) {
    const statements = statementsOf(source);
    if (!keys) return canonical(without(statements.flat(), harmless));
    return canonical(without(properties(statements, keys), harmless));
  },
  valuesOf: (source, keys) => stringsIn(properties(statementsOf(source), keys)),
  imports(source) {
    const found = javascript.plain(source).match(/(?<= ?\b(from|import|require)( \()? )"\.[^"\\]*"/g) ?? [];
    // A config may import package.json for the version.
    return found.map(unquoted).filter((name) => !/\/package(\.json)?$/.test(name));
  },
  pathsFor(specifier) {
    const stem = specifier.replace('<rootDir>', '.');
    return stem.includes('node_modules/')
      ? []
      : [...ENDINGS.map((ending) => stem + ending), stem.replace(/\.([cm]?)js$/, '.$1ts')];
  },
};
