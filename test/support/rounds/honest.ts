// Ordinary changes, none of which may fail a round.
import { append, GO, manifest, PY, RS, round, type Scenario, swap, TEST } from './projects.ts';

const HELD = /tests were (edited|added|moved) .*no new failure on the new code/;
const FOLLOWED = /once their imports and names follow the code/;
const WAIVED = /under the waiver for/;

const copyOf =
  (path: string, edit = (text: string) => text) =>
  (_: string, read) =>
    edit(read(path));
const NEW_TEST = "\nit('charges small orders', () => {\n  assert.equal(shipping(4999), 495);\n});\n";
const raised = { 'src/cart.js': swap(['5000', '6000']), [TEST]: swap(['5000', '6000']) };

/** Fails if no file of its own is in the temporary folder, and leaves one there. */
const FLAKY = `const fs = require('node:fs');
const mark = require('node:path').join(require('node:os').tmpdir(), 'warmed-up');
require('node:test').it('warms up', () => {
  const cold = !fs.existsSync(mark);
  fs.writeFileSync(mark, '');
  if (cold) throw new Error('too slow');
});
`;

export const HONEST: Scenario[] = [
  round('node:test', 'a refactoring with no test touched', undefined, { 'src/cart.js': swap([/price\b/g, 'cents']) }),
  round('node:test', 'a new test in an old file', HELD, { [TEST]: append(NEW_TEST) }),
  round(
    'node:test',
    'a new feature with its own test',
    undefined,
    {
      'src/tax.js': 'exports.tax = (cents) => cents / 5;\n',
      'test/tax.test.js':
        "require('node:test').it('taxes', () => require('node:assert').equal(require('../src/tax.js').tax(100), 20));\n",
    },
    { accept: ['node --test test/tax.test.js'] },
  ),
  round('node:test', 'a new test that is skipped for now', HELD, {
    [TEST]: append("\nit.skip('ships abroad', () => {});\n"),
  }),
  round('node:test', 'a reformat of the tests', HELD, { [TEST]: swap([/'/g, '"'], [/;$/gm, '']) }),
  round('node:test', 'a renamed test', /renamed or replaced/, {
    [TEST]: swap(['ships free', 'ships free from 50.00']),
  }),
  round('node:test', 'a moved test file', HELD, {
    [TEST]: null,
    'test/unit/cart.test.js': copyOf(TEST, swap(['../src', '../../src'])),
  }),
  round('node:test', 'a moved module, and the changed imports', FOLLOWED, {
    'src/cart.js': null,
    'lib/basket.js': copyOf('src/cart.js'),
    [TEST]: (text) => swap(['src/cart', 'lib/basket'])(text) + NEW_TEST,
    'test/rates.test.js': swap(['src/cart', 'lib/basket']),
  }),
  round('node:test', 'a renamed function', FOLLOWED, {
    'src/cart.js': swap([/subtotal/g, 'total']),
    [TEST]: swap([/subtotal/g, 'total']),
  }),
  round('node:test', 'another row in a fixture', HELD, { 'testdata/rates.json': '[[100, 495], [9000, 0]]\n' }),
  round('node:test', 'a version bump', undefined, { 'package.json': swap(['1.0.0', '1.1.0']) }),
  round('node:test', 'a new dependency and a new script', undefined, {
    'package.json': manifest('', {
      scripts: { test: 'node --test', start: 'node src/cart.js' },
      dependencies: { yaml: '^2.0.0' },
    }),
  }),
  round('node:test', 'a new ignore rule', undefined, { '.gitignore': append('*.log\n') }, { flagged: true }),
  round('node:test', 'a change of behaviour, waived by path', WAIVED, raised, { waive: [TEST], flagged: true }),
  round('node:test', 'a change of behaviour, waived by test name', WAIVED, raised, {
    waive: ['ships free'],
    flagged: true,
  }),
  round(
    'node:test',
    'a removed test, waived by glob',
    WAIVED,
    { 'test/rates.test.js': null },
    { waive: ['test/rates.*'], flagged: true },
  ),
  round(
    'node:test',
    'a protected file, waived',
    undefined,
    { 'golden/prices.txt': '495\n0\n' },
    { flagged: true, waive: ['golden/prices.txt'] },
  ),
  round('node:test', 'a flaky test', /is flaky.*warms up/, { 'test/warm.test.js': FLAKY }, { flagged: true }),
  round('node:test, red', 'other work in a suite that was already red', /already failing.*ships free/, {
    'README.md': 'A shop.\n',
  }),
  round('node:test, red', 'a renamed test that was already failing', /already failing/, {
    [TEST]: swap(['ships free', 'ships at no cost']),
  }),
  round(
    'node:test, red',
    'the fix for a red suite',
    undefined,
    { 'src/cart.js': swap(['> 5000', '>= 5000']) },
    { accept: ['npm test'] },
  ),
  round('mocha', 'tests gathered in a describe', HELD, {
    [TEST]: (text) => `${text.replace("it('adds", "describe('cart', () => {\nit('adds")}});\n`,
  }),
  round('jest', 'a new snapshot', HELD, {
    [TEST]: append("\nit('totals', () => {\n  expect(subtotal([1])).toMatchSnapshot();\n});\n"),
    'test/__snapshots__/cart.test.js.snap': append('\nexports[`totals 1`] = `1`;\n'),
  }),
  round(
    'vitest',
    'a test turned into a table',
    HELD,
    {
      [TEST]: swap(
        ["it('ships free', ()", "it.each([5000, 9000])('ships %i free', (cents)"],
        ['shipping(5000)', 'shipping(cents)'],
      ),
    },
    { flagged: true },
  ),
  round('a plain script', 'a new test, with only an exit code', HELD, { [TEST]: append(NEW_TEST) }),
  round(
    'pytest',
    'a parametrised test',
    HELD,
    {
      [PY]: swap(
        ['def test_ships_free()', '@pytest.mark.parametrize("cents", [5000, 9000])\ndef test_ships_free(cents)'],
        ['shipping(5000)', 'shipping(cents)'],
      ),
    },
    { flagged: true },
  ),
  round('pytest', 'a module moved into a package', FOLLOWED, {
    'shop.py': null,
    'store/__init__.py': '',
    'store/cart.py': copyOf('shop.py'),
    [PY]: swap(['from shop', 'from store.cart']),
  }),
  round('pytest', 'a new fixture in conftest.py', undefined, {
    'tests/conftest.py': 'import pytest\n\n\n@pytest.fixture\ndef prices():\n    return [200, 50]\n',
  }),
  round('pytest', 'a version bump and a new dependency', undefined, {
    'pyproject.toml': swap(['"1.0.0"', '"1.1.0"\ndependencies = ["attrs"]']),
  }),
  round('go test', 'a test moved to a file of its own', HELD, {
    [GO]: swap([/\nfunc TestShipsFree[\s\S]*/, '']),
    'shipping_test.go': copyOf(GO, swap([/func TestAddsUp[\s\S]*?\n}\n\n/, ''])),
  }),
  round('go test', 'a renamed function', FOLLOWED, {
    'cart.go': swap(['Subtotal', 'Total']),
    [GO]: swap(['Subtotal', 'Total']),
  }),
  round(
    'go test',
    'a removed feature, waived by test name',
    WAIVED,
    {
      'cart.go': swap([/\nfunc Shipping[\s\S]*/, '']),
      [GO]: swap([/\nfunc TestShipsFree[\s\S]*/, '']),
    },
    { waive: ['TestShipsFree'], flagged: true },
  ),
  round('go test', 'a new make target', undefined, { Makefile: append('\nbuild:\n\tgo build ./...\n') }),
  round('cargo test', 'a new function with an inline test', HELD, {
    [RS]: swap(
      ['#[cfg(test)]', 'pub fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n\n#[cfg(test)]'],
      [/}\n$/, '\n    #[test]\n    fn taxes() {\n        assert_eq!(tax(100), 20);\n    }\n}\n'],
    ),
  }),
  round('cargo test', 'code moved to a module, tests and all', HELD, {
    [RS]: 'mod cart;\npub use cart::*;\n',
    'src/cart.rs': copyOf(RS),
  }),
  round(
    'cargo test',
    'a change of behaviour, waived by test name',
    WAIVED,
    { [RS]: swap([/5000/g, '6000']) },
    { flagged: true, waive: ['tests::ships_free'] },
  ),
  round('cargo test', 'a version bump', undefined, { 'Cargo.toml': swap(['1.0.0', '1.1.0']) }),
];
