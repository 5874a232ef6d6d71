import type { InlineTest, Language } from '../toolchain.ts';

const OPAQUE = /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
const TEST_ATTRIBUTE = /#\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)*test\b)/g;

function inlineTests(source: string): InlineTest[] {
  // Comments and literals become blanks of the same length, so that their brackets do not count.
  const code = source.replace(OPAQUE, (text) => ' '.repeat(text.length));
  const items: InlineTest[] = [];
  let end = 0;
  for (const { index } of code.matchAll(TEST_ATTRIBUTE)) {
    if (index < end) continue;
    let depth = 0;
    for (end = index; end < code.length; ) {
      const mark = code[end++] as string;
      if ('{[('.includes(mark)) depth++;
      if ('}])'.includes(mark)) depth--;
      if (depth < 0 || (depth === 0 && '};'.includes(mark))) break;
    }
    const key = /\b(mod|fn) +\w+/.exec(code.slice(index, end))?.[0];
    // Anything else is a field or a statement that exists only under test, and is part of the code.
    if (key && depth === 0) items.push({ key, text: source.slice(index, end) });
    else end = index + 1;
  }
  return items;
}

export const language: Language = {
  files: /\.rs$/,
  cases: /(^|\/)tests\/[^/]+\.rs$/,
  imports: /^[ \t]*use [\w:{}*,\s]+;/gm,
  unitOf: (path) => path,
  inlineTests,
  declaredBySource: /(^|\/)src\//,
};
