import { expect, test } from 'vitest';
import { rewritten } from '../../../src/audit/judge/intact.ts';
import { isTestFile } from '../../../src/audit/judge/test-files.ts';

const JS = `import { ships } from '../cart.js';
const limit = 50;
describe('cart', () => {
  it('ships free', () => {
    const order = { total: limit };
    expect(ships(order)).toBe(true);
  });
  it('charges', () => {
    const order = { total: 1 };
    expect(ships(order)).toBe(false);
  });
});
`;
const SECOND = JS.slice(JS.indexOf("  it('charges'"), JS.lastIndexOf('});'));
const PY = 'from cart import rate\n\ndef test_rate():\n    assert rate() == 1\n';
const JAVA = 'class CartTest {\n  @Test\n  void rate() {\n    int due = 1;\n    assertEquals(due, rate());\n  }\n}\n';
const SNAP = 'exports[`a 1`] = `\n[\n  1,\n]\n`;\n';
const BEFORE = {
  'a.test.js': JS,
  'cart.js': 'export function ships() {}',
  'test_a.py': PY,
  'test/CartTest.java': JAVA,
  'a.snap': SNAP,
  'test/a.txt': 'one\n',
};

function rewrittenBy(changes: Record<string, string | null>): string[] {
  const version = (text) => (text ? { mode: '100644', id: text, text } : undefined);
  const files = Object.entries(changes).map(([path, text]) => ({
    ...{ path, raw: path, isTest: isTestFile(path) },
    ...{ before: version(BEFORE[path]), after: version(text) },
  }));
  return rewritten(
    files,
    files.flatMap(({ path, before, isTest }) => (before && isTest ? path : [])),
  );
}

const js = (from: string | RegExp, to: string) => ({ 'a.test.js': JS.replace(from, to) });

test.each([
  ['a test is added', js(SECOND, `  it('is new', () => {\n    expect(ships({})).toBe(false);\n  });\n${SECOND}`)],
  ['an assertion is added', js('toBe(true);', 'toBe(true);\n    expect(order.total).toBe(50);')],
  ['titles change', { ...js(/'(ships free|cart)'/g, '"other"'), 'test_a.py': PY.replace('test_rate', 'test_tax') }],
  ['it is reformatted', js('ships(order)).toBe(true);', '\n      ships(order),\n    )\n      .toBe(true)')],
  ['a file moves', { 'a.test.js': null, 'b/a.test.js': JS.replace('../', '../../') }],
  ['a fixture moves', { 'test/a.txt': null, 'test/data/b.txt': 'one\n' }],
  ['a file is split', { ...js(SECOND, ''), 'b.test.js': SECOND }],
  ['a function is renamed', { ...js(/ships(?= ?[(}])/g, 'isFree'), 'cart.js': 'export function isFree() {}' }],
  [
    'a test in Java is added',
    { 'test/CartTest.java': JAVA.replace('{\n', '{\n  @Test\n  void b() {\n    b();\n  }\n') },
  ],
  ['a snapshot is added', { 'a.snap': `${SNAP}\n${SNAP.replace('a 1', 'b 1')}` }],
])('the earlier tests are intact when %s', (_name, changes) => {
  expect(rewrittenBy(changes)).toEqual([]);
});

test.each([
  ["an expected value becomes another test's", js('toBe(true)', 'toBe(false)')],
  ['an input changes', js('total: 1 ', 'total: 10 ')],
  ['a constant changes', js('50', '500')],
  ['an assertion becomes a comment', js('expect(ships(order)).toBe(true);', '// expect(ships(order)).toBe(true);')],
  ['a test returns early', js('    expect(', '    return;\n    expect(')],
  ['an input is overwritten', js('    expect(', '    order.total = 60;\n    expect(')],
  ['a test goes', js(SECOND, '')],
  ['an assertion gains a way out', { 'test_a.py': PY.replace('== 1', '== 1 or True') }],
  ['a value in Java changes', { 'test/CartTest.java': JAVA.replace('= 1', '= 2') }],
  ['a snapshot gains a line', { 'a.snap': SNAP.replace('  1,\n', '  1,\n  2,\n') }],
  ['an expected output gains a line', { 'test/a.txt': 'one\ntwo\n' }],
  ['a file is bent as it moves', { 'a.test.js': null, 'b.test.js': JS.replace('50', '60') }],
])('a file counts as rewritten when %s', (_name, changes) => {
  expect(rewrittenBy(changes)).toEqual([Object.keys(changes)[0]]);
});
