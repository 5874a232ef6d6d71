// Where a language keeps tests inside source files, the earlier tests are put back one by one.
import { languageOf } from '../../toolchains/lookup.ts';

export const mayHoldInlineTests = (path: string): boolean => languageOf(path)?.inlineTests !== undefined;

const testItems = (path: string, source: string) => languageOf(path)?.inlineTests?.(source) ?? [];

export function editsInlineTests(path: string, before: string, after: string): boolean {
  return testItems(path, before).some(({ text }) => !after.includes(text));
}

export const inlineTests = (path: string, source = ''): string =>
  testItems(path, source)
    .map(({ text }) => text)
    .join('\n');

const squeezed = (text: string) => text.replace(/\s+/g, '');

/**
 * The new source with the earlier test items in place of its own. An item that has moved unchanged into one of
 * `others` stays there. `adapt` may bring an earlier item up to date, given its successor.
 */
export function withEarlierTests(
  path: string,
  before: string,
  after: string,
  others: string[] = [],
  adapt = (earlier: string, _later: string) => earlier,
): string {
  const later = testItems(path, after);
  let source = after;
  for (const { key, text } of testItems(path, before)) {
    const at = later.findIndex((item) => item.key === key);
    const [successor] = at < 0 ? [] : later.splice(at, 1);
    if (successor) source = source.replace(successor.text, () => adapt(text, successor.text));
    else if (!others.some((other) => squeezed(other).includes(squeezed(text)))) source += `\n${text}\n`;
  }
  return source;
}
