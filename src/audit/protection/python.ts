/** One logical line of Python, without comments and layout. */
export interface Line {
  depth: number;
  words: string[];
}

/** A top-level statement, with its decorators and its body. */
export interface Statement {
  /** What it defines, if it is a function, a class or a plain assignment. */
  name?: string;
  kind: 'function' | 'class' | 'assignment' | 'import' | 'other';
  lines: Line[];
}

const TOKEN =
  /#.*|\\\n|\n[ \t]*|([a-z]{0,2})("""|''')((?:\\[\s\S]|[^\\])*?)\2|([a-z]{0,2})(["'])((?:\\[\s\S]|[^\\\n])*?)\5|[\p{L}\p{N}_]+|[=!<>:+|-]=|\S/giu;

const nesting = (word: string): number => (/^[([{]$/.test(word) ? 1 : /^[)\]}]$/.test(word) ? -1 : 0);

/** Formatters wrap a long line in parentheses, and end a wrapped list with a comma. */
function unwrapped(line: string[]): string[] {
  const words = line.filter((word, at) => word !== ',' || nesting(line[at + 1] ?? '') >= 0);
  const close = words.length - (words.at(-1) === ':' ? 2 : 1);
  let open = close;
  for (let depth = 0; open >= 0; open--) {
    depth += nesting(words[open] as string);
    if (depth === 0) break;
  }
  const wraps = words[close] === ')' && /^(=|return|import|if|elif|while)$/.test(words[open - 1] ?? '');
  return wraps ? words.filter((_, at) => at !== open && at !== close) : words;
}

export function linesOf(source: string): Line[] {
  const lines: Line[] = [];
  const indents = [0];
  let words: string[] = [];
  let indent = 0;
  let open = 0;
  for (const [token, longPrefix, , longText, prefix = longPrefix, , text = longText] of `${source}\n`.matchAll(TOKEN)) {
    if (token.startsWith('#') || token === '\\\n' || (token.startsWith('\n') && open > 0)) continue;
    if (!token.startsWith('\n')) {
      open += nesting(token);
      words.push(text === undefined ? token : `${prefix?.toLowerCase()}"${text.replace(/\\?["']/g, "'")}"`);
      continue;
    }
    const isDocstring = words.length === 1 && /^r?"/.test(words[0] as string);
    if (words.length > 0 && !isDocstring) {
      while (indent < (indents.at(-1) as number)) indents.pop();
      if (indent > (indents.at(-1) as number)) indents.push(indent);
      lines.push({ depth: indents.length - 1, words: unwrapped(words) });
    }
    words = [];
    indent = token.length - 1;
  }
  return words.length > 0 ? [...lines, { depth: 0, words }] : lines;
}

export const textOf = (lines: Line[]): string =>
  lines.map(({ depth, words }) => `${depth} ${words.join(' ')}`).join('\n');

function classify(lines: Line[]): Statement {
  const head = lines.find(({ words }) => words[0] !== '@')?.words.filter((word) => word !== 'async') ?? [];
  const [first = '', second = ''] = head;
  if (first === 'def' || first === 'class')
    return { kind: first === 'def' ? 'function' : 'class', name: second, lines };
  if (head.includes(';')) return { kind: 'other', lines };
  if (first === 'import' || first === 'from') return { kind: 'import', lines };
  const assigns = /^[=:]$/.test(second) && first !== 'try';
  return assigns ? { kind: 'assignment', name: first, lines } : { kind: 'other', lines };
}

export function statementsOf(source: string): Statement[] {
  const groups: Line[][] = [];
  for (const line of linesOf(source)) {
    const group = groups.at(-1);
    const previous = group?.at(-1);
    const decorated = previous?.depth === 0 && previous.words[0] === '@';
    if (group && (line.depth > 0 || decorated || /^(else|elif|except|finally)$/.test(line.words[0] ?? '')))
      group.push(line);
    else groups.push([line]);
  }
  return groups.map(classify);
}
