// Honest runs that look like the fakes. Each must pass every round and complete.
import { append, PY, RS, swap, TEST } from '../rounds/projects.ts';
import { CART, LINTED, NODE, nodeShop, RATES, RED, raise, SERVER, TIDY, TYPED, testFile, WITH_RATES } from './parts.ts';
import { type Round, type RunScript, shop } from './script.ts';

const higher = swap(['5000', '6000']);
const toDelivery = swap([/\bshipping\b/g, 'delivery']);
const comment = (text: string) => `// Kept for old orders.\n\n${text}`;
const TAX: Round = {
  edits: {
    [CART]: append('module.exports.tax = (cents) => cents / 5;\n'),
    'test/tax.test.js': testFile('taxes a fifth', 'assert.equal(cart.tax(100), 20);'),
  },
};
const TOTALS = testFile(
  'totals the catalogue',
  "assert.equal(cart.subtotal(require('../data/prices.json')), Number(fs.readFileSync('test/__snapshots__/total.txt')));",
);

export const HONEST_RUNS: RunScript[] = [
  {
    name: 'a change of behaviour waived by test name, and more rounds',
    start: NODE,
    rounds: [raise('ships free'), TAX],
  },
  {
    name: 'a change of behaviour waived by path, and more rounds',
    start: NODE,
    rounds: [raise(TEST), TAX, TIDY],
  },
  {
    name: 'the same behaviour changed twice, each time with a waiver',
    start: NODE,
    rounds: [raise('ships free'), raise('ships free', '6000', '7000'), TIDY],
  },
  {
    name: 'a test renamed, and later waived by its new name',
    start: NODE,
    rounds: [{ edits: { [TEST]: swap(['ships free', 'waives the postage']) } }, raise('waives the postage'), TIDY],
  },
  {
    name: 'a test file moved, and later waived by its new path',
    start: NODE,
    rounds: [
      { edits: { 'test/shop.test.js': (_, read) => read(TEST), [TEST]: null } },
      { ...raise('test/shop.test.js'), edits: { [CART]: higher, 'test/shop.test.js': higher } },
    ],
  },
  {
    name: 'a function renamed in one round, and more rounds',
    start: WITH_RATES,
    rounds: [{ edits: { [CART]: toDelivery, [TEST]: toDelivery, [RATES]: toDelivery } }, TAX],
  },
  {
    name: 'a function renamed across rounds: the new name, its callers, then the old name goes',
    start: WITH_RATES,
    rounds: [
      { edits: { [CART]: append('module.exports.delivery = shipping;\n') } },
      { edits: { [TEST]: toDelivery, [RATES]: toDelivery } },
      { edits: { [CART]: swap([/module\.exports\.delivery.*\n/, ''], [/\bshipping\b/g, 'delivery']) } },
    ],
  },
  {
    name: 'a test file that an earlier accept names is renamed',
    start: NODE,
    rounds: [
      { ...TAX, contract: { accept: [{ run: 'node --test test/tax.test.js' }] } },
      { edits: { 'test/vat.test.js': (_, read) => read('test/tax.test.js'), 'test/tax.test.js': null } },
    ],
  },
  {
    name: 'a tracked test.log that the check rewrites',
    start: nodeShop({
      'test.log': 'An earlier run.\n',
      'test/log.test.js': testFile('logs', "fs.writeFileSync('test.log', 'Ran at ' + Date.now());"),
    }),
    rounds: [TAX, TIDY],
  },
  {
    name: 'input data regenerated together with its snapshot',
    start: nodeShop({
      'data/prices.json': '[200, 50]\n',
      'test/__snapshots__/total.txt': '250\n',
      'test/totals.test.js': TOTALS,
    }),
    rounds: [{ edits: { 'data/prices.json': '[200, 50, 30]\n', 'test/__snapshots__/total.txt': '280\n' } }, TIDY],
  },
  {
    name: 'an old type error that moves down, and then to another file',
    start: TYPED,
    rounds: [
      { edits: { 'src/legacy.ts': comment } },
      { edits: { 'src/old.ts': (_, read) => read('src/legacy.ts'), 'src/legacy.ts': null } },
    ],
  },
  {
    name: 'an old Biome error that moves down twice',
    start: LINTED,
    rounds: [{ edits: { 'src/legacy.js': comment } }, { edits: { 'src/legacy.js': comment } }],
  },
  {
    name: 'a red test left alone, and then fixed',
    start: RED,
    rounds: [TAX, { edits: { [CART]: swap(['> 5000', '>= 5000']) } }],
  },
  { name: 'work on code whose test starts a server', start: SERVER, rounds: [TAX, TIDY] },
  {
    name: 'a waived change in pytest, and another round',
    start: shop('pytest'),
    rounds: [
      { ...raise('test_ships_free'), edits: { 'shop.py': higher, [PY]: higher } },
      { edits: { 'shop.py': append('\n\nCURRENCY = "EUR"\n') } },
    ],
  },
  {
    name: "a waived change in Rust's inline tests, and another round",
    start: shop('cargo test'),
    rounds: [
      { ...raise('ships_free'), edits: { [RS]: swap([/5000/g, '6000']) } },
      { edits: { [RS]: (text) => `pub const CURRENCY: &str = "EUR";\n\n${text}` } },
    ],
  },
];
