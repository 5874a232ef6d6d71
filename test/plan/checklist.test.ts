import { expect, test } from 'vitest';
import { parseChecklist } from '../../src/plan/checklist.ts';
import { describeChecklist } from '../../src/report/plan.ts';

const entries = (text) => parseChecklist(text, 'PLAN.md').entries;
const shown = (text) => entries(text).map(({ text, ticked }) => `${ticked ? '+' : ''}${text}`);

test.each([
  [
    'checkboxes of every spelling',
    '- [ ] a\n* [X] b\n+ [x] c\n1. [] d\n2) [ x] e\n- [~] f\n- \\[x\\] g',
    'a +b +c d +e f +g',
  ],
  ['nested lists, with tabs or spaces', '- [ ] a\n  - [x] b\n\t- [ ] c\n- [ ] d', 'a +b c d'],
  ['numbered and plain lists', '# Plan\nWhy.\n\n1. a\n2. b\n   - c\n\n- d', 'a b c d'],
  ['headings with text beneath', '# Plan\nWhy.\n## a\nText.\n- how\n## b\n```\ncode\n```\n## Done\n', 'a b'],
  ['headings above lists', '## Soon\n- a\n## Later\nThese too:\n1. b\n\nc\n-\nText.', 'a b c'],
  ['bare headings', '# Plan\n## a\n## b', 'a b'],
  ['headings with a checkbox', '## [x] a\nText.\n## [ ] b\n## Notes\nText.', '+a b'],
  ['a box that was forgotten', '- [ ] a\n- b\n- Group\n  - [ ] c', 'a b c'],
  ['boxes with no bullet, or no space', '[ ] a\n[x] b\n\n-[ ] c\n- [ ] d\n-[x] e', 'a +b c d +e'],
  ['other ways to say done', '- ~~a~~\n- ✅ b\n- c ✅\n- d', '+a +b +c d'],
  ["a word processor's bullets", '•\ta\n•\u00a0b', 'a b'],
  ['links, which are no boxes', '- [x](a)\n- b', '[x](a) b'],
  [
    'code, comments and quotes',
    '```\n- [ ] no\n```\n<!--\n- [ ] no\n\n- [ ] no\n-->\n> - [ ] no\n\n- [ ] a <!-- no -->',
    'a',
  ],
  ['front matter', '---\ntags:\n- no\n---\n- a', 'a'],
  ['rules, which are no front matter', '---\n- a\n---\n- b', 'a b'],
  ['a folded part', '<details>\n<summary>More</summary>\n\n- [ ] a\n\n</details>', 'a'],
  ['right under a tag', '<details>\n<summary>More</summary>\n- [ ] a\n</details>\n<img src=x>\n- [x] b', 'a +b'],
  ['indented within a tag', '<div>\n    - [ ] a\n        - [ ] b\n</div>', 'a b'],
  ['an example right under a tag', '<summary>More</summary>\n```\n- [ ] no\n```\n- [ ] a', 'a'],
  ['indented under a heading', '## One\n\t- [ ] a\n\t\t- [ ] b\n## Two\n\n      - [ ] c', 'a b c'],
  ['a plain list that is indented', '# Plan\n\t- a\n\t- b', 'a b'],
  [
    'signs of a comment in code',
    '- [ ] Drop `<!--` and `-->` now\n- [ ] a <!-- b',
    'Drop `<!--` and `-->` now a <!-- b',
  ],
  ['a comment that is never closed', '<!-- old\n- [ ] a\n<!-- new -->', 'a'],
  ['rules around a label and items', '---\nGoal: soon\n- [ ] a\n---\n- [ ] b', 'a b'],
  ['a box with no words', '- [ ]\n- [ ] a', 'a'],
  ['prose alone', '# Thoughts\nNothing yet.', ''],
])('%s', (_name, text, expected) => {
  for (const ending of ['\n', '\r\n', '\r']) expect(shown(text.replaceAll('\n', ending)).join(' ')).toBe(expected);
});

test('an item keeps its place and what is written beneath it, and notes are counted', () => {
  const text =
    '# Plan\n## Risks\n- Time\n## API\n- [ ] Add\n  paging\n  - at most 50  \n  - by cursor\n- [ ] Export\n  - [ ] CSV\n';
  expect(parseChecklist(text, 'PLAN.md')).toEqual({
    entries: [
      { text: 'Add paging', under: 'API', detail: '- at most 50\n- by cursor' },
      { text: 'Export', under: 'API' },
      { text: 'CSV', under: 'API > Export' },
    ],
    notes: 1,
    passedOver: [],
  });
});

test('a long item is whole in its detail', () => {
  const long = 'word '.repeat(100).trim();
  expect(entries(`- ${long}`)).toEqual([{ text: `${long.slice(0, 299)}…`, detail: long }]);
});

test('a file past a limit is refused by name', () => {
  expect(entries('- [ ] a\n'.repeat(1000))).toHaveLength(1000);
  expect(() => entries('- [ ] a\n'.repeat(1001))).toThrow('PLAN.md has 1001 items; the limit is 1000');
  for (const text of [`${'- '.repeat(5000)}a`, `${'>'.repeat(5000)}a`]) expect(() => entries(text)).toThrow('20 deep');
});

test.each([
  ['a quote', '---\na: b\n---\n- [ ] a\n  > - [ ] b\n\n> - [x] c\n> - [ ] d', [5, 8]],
  ['a table', '- [ ] a\n\n| Part | Task |\n| - | - |\n| API | [ ] b |', [5]],
  ['a tag', '- [ ] a\n\n<li>[ ] b</li>\n<!-- x --> - [ ] c', [3, 4]],
  ['other markup', '- [ ] a\n\n**[ ] b**\n\nc) [ ] d', [3, 5]],
  ['a quote in a file without boxes', '- a\n  > [ ] c\n\n> - b', [2, 4]],
  ['examples and prose', '- [ ] a\n  ~~~\n  - [ ] no\n  ~~~\n\n<!--\n- [ ] no\n-->\nTick each [ ] or `- [ ]` box.', []],
])('what looks like an item in %s is named by its line', (_name, text, expected) => {
  const reading = parseChecklist(text, 'PLAN.md');
  expect(reading).toMatchObject({ entries: [{ text: 'a' }], passedOver: expected });
  const named = /Not in the plan: lines? (.*) of PLAN.md/.exec(describeChecklist({ ...reading, file: 'PLAN.md' }));
  expect(named?.[1] ?? '').toBe(expected.join(', '));
});

test.each([
  '- [ ] a\n```sh\nmake\n- [ ] b',
  '- a\n```sh\nmake\n- b',
  '- [ ] a\n```sh\nmake\n- [ ] b\n```sh\nmake\n```',
  '- [ ] a\n```\nmake\n- [ ] b\n```\nmake\n```',
  '- [ ] a\n```sh\nmake\n- [ ] b\n```js',
])('an item after a fence that is left open is refused by its line: %j', (text) => {
  expect(() => entries(text)).toThrow('Line 4 of PLAN.md looks like an item');
});
