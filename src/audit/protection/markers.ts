import { functionsOf } from './go.ts';
import { endOfExpression, isMark, nesting, type Token, tokensOf } from './javascript.ts';
import { JAVASCRIPT, PYTHON } from './names.ts';
import { linesOf } from './python.ts';

/** A mark on a test or a group of tests. */
export interface Marker {
  kind: 'focus' | 'skip';
  /** As it is written, such as `it.only`. */
  mark: string;
  title: string;
}

const DECLARES = /^[fx]?(describe|it|test|suite|context|specify)$|^(t|Deno|bench)$/;

/** The names in `test.concurrent['only']`, and where that chain ends. */
function chainAt(tokens: Token[], start: number): { names: string[]; end: number } {
  const names = [tokens[start]?.text ?? ''];
  let end = start + 1;
  for (;;) {
    const bracketed = isMark(tokens[end], '[') && tokens[end + 1]?.kind === 'string';
    if (!bracketed && !isMark(tokens[end], '.', '?.')) return { names, end };
    names.push(tokens[end + 1]?.text ?? '');
    end += bracketed ? 3 : 2;
  }
}

/** The keys that are set, and not to `false`, in an object that is itself an argument of the call. */
function optionsAt(tokens: Token[], open: number): string[] {
  const keys: string[] = [];
  for (let at = open + 1, count = 0; count < 2 && at < tokens.length; count++) {
    const end = endOfExpression(tokens, at);
    for (let key = at + 1; isMark(tokens[at], '{') && key < end; key = endOfExpression(tokens, key) + 1) {
      const value = tokens[key + 2];
      if (isMark(tokens[key + 1], ':') && (value?.text === 'true' || value?.kind === 'string'))
        keys.push(tokens[key]?.text ?? '');
    }
    if (nesting(tokens[end]) < 0) break;
    at = end + 1;
  }
  return keys;
}

function javascriptMarkers(source: string): Marker[] {
  const tokens = tokensOf(source);
  // A `fit` that the file imports or defines fits curves.
  const ownFit = /\b(function|const|let|var)\s+fit\b|[{,]\s*fit\s*[,}][^;]*?['"]\.|import\s+fit\b/.test(source);
  return tokens.flatMap(({ kind, text }, at): Marker[] => {
    if (kind !== 'name' || !DECLARES.test(text) || isMark(tokens[at - 1], '.', '?.')) return [];
    const { names, end } = chainAt(tokens, at);
    const called = isMark(tokens[end], '(');
    const title = called && tokens[end + 1]?.kind === 'string' ? (tokens[end + 1] as Token).text : '';
    const mark = names.join('.');
    const declares = title !== '' || names.includes('each');
    const options = called && DECLARES.test(names.at(-1) ?? '') && mark !== 't' ? optionsAt(tokens, end) : [];
    if (names.includes('only') && (called || /^(it|test|describe)$/.test(text)))
      return [{ kind: 'focus', mark, title }];
    if (text.startsWith('f') && declares && !(text === 'fit' && ownFit)) return [{ kind: 'focus', mark, title }];
    if (options.includes('only')) return [{ kind: 'focus', mark: 'only: true', title }];
    const skips = text.startsWith('x') || [...names, ...options].some((name) => name === 'skip' || name === 'todo');
    return skips && title ? [{ kind: 'skip', mark, title }] : [];
  });
}

function pythonSkips(source: string): Marker[] {
  const lines = linesOf(source).map(({ words }) => words);
  const defines = (words: string[]) => /^(?:async )?(?:def|class) (\w+)/.exec(words.join(' '))?.[1];
  return lines.flatMap((words, at): Marker[] => {
    const mark = /^@[\w.]*\b(skip|xfail|expectedFailure)\b|^(pytest\.(skip|xfail)|self\.skipTest)\b/.exec(
      words.join(''),
    )?.[0];
    const owner = mark && (mark.startsWith('@') ? lines.slice(at).find(defines) : lines.slice(0, at).findLast(defines));
    return owner ? [{ kind: 'skip', mark, title: defines(owner) as string }] : [];
  });
}

const RUST_IGNORE =
  /^\s*(?:#\[[^\]]*\]\s*)*?#\[ignore\b[^\]]*\]\s*(?:#\[[^\]]*\]\s*)*(?:pub\s+)?(?:async\s+)?fn\s+(\w+)/gm;

/** Focus markers and skips in code, not in strings or comments. */
export function markersIn(path: string, source: string): Marker[] {
  if (JAVASCRIPT.test(path)) return javascriptMarkers(source);
  if (PYTHON.test(path)) return pythonSkips(source);
  if (path.endsWith('.rs'))
    return [...source.matchAll(RUST_IGNORE)].map(([, title = '']) => ({ kind: 'skip', mark: '#[ignore]', title }));
  const skipping = path.endsWith('_test.go')
    ? functionsOf(source).filter(({ text }) => /\) \{ \w+ \. Skip(f|Now)? \(/.test(text))
    : [];
  return skipping.map(({ name }) => ({ kind: 'skip', mark: 't.Skip', title: name }));
}
