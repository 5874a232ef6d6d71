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

/** A logical line to a line, with a tab for each level, a space between words, and no comments or docstrings. */
export function plainPython(source: string): string {
  const lines: string[] = [];
  const indents = [0];
  let words: string[] = [];
  let indent = 0;
  let open = 0;
  for (const [token, longPrefix, , longText, prefix = longPrefix, , text = longText] of `${source}\n`.matchAll(TOKEN)) {
    if (token.startsWith('#') || token === '\\\n' || (token.startsWith('\n') && open > 0)) continue;
    if (!token.startsWith('\n')) {
      open += nesting(token);
      const inside = text?.replace(/\\?["']/g, "'").replaceAll('\n', '\\n');
      words.push(inside === undefined ? token : `${prefix?.toLowerCase()}"${inside}"`);
      continue;
    }
    const isDocstring = words.length === 1 && /^r?"/.test(words[0] as string);
    if (words.length > 0 && !isDocstring) {
      while (indent < (indents.at(-1) as number)) indents.pop();
      if (indent > (indents.at(-1) as number)) indents.push(indent);
      lines.push('\t'.repeat(indents.length - 1) + unwrapped(words).join(' '));
    }
    words = [];
    indent = token.length - 1;
  }
  return [...lines, words.join(' ')].join('\n').trimEnd();
}
