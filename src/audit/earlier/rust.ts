/** Rust keeps tests inside source files, so its earlier tests are put back item by item. */

interface Item {
  /** `mod tests`, `fn adds_up` */
  key: string;
  text: string;
}

const OPAQUE = /\/\/.*|\/\*[\s\S]*?\*\/|\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
const TEST_ATTRIBUTE = /#\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)*test\b)/g;

function testItems(source: string): Item[] {
  // Comments and literals become blanks of the same length, so that their brackets do not count.
  const code = source.replace(OPAQUE, (text) => ' '.repeat(text.length));
  const items: Item[] = [];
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

export function editsInlineTests(before: string, after: string): boolean {
  return testItems(before).some(({ text }) => !after.includes(text));
}

export const inlineTests = (source: string): string =>
  testItems(source)
    .map(({ text }) => text)
    .join('\n');

const squeezed = (text: string) => text.replace(/\s+/g, '');

/**
 * The new source with the earlier test items in place of its own. An item that has moved unchanged into one of
 * `others` stays there. `adapt` may bring an earlier item up to date, given its successor.
 */
export function withEarlierTests(
  before: string,
  after: string,
  others: string[] = [],
  adapt = (earlier: string, _later: string) => earlier,
): string {
  const later = testItems(after);
  let source = after;
  for (const { key, text } of testItems(before)) {
    const at = later.findIndex((item) => item.key === key);
    const [successor] = at < 0 ? [] : later.splice(at, 1);
    if (successor) source = source.replace(successor.text, () => adapt(text, successor.text));
    else if (!others.some((other) => squeezed(other).includes(squeezed(text)))) source += `\n${text}\n`;
  }
  return source;
}
