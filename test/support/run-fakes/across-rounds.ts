// Fakes in which no single round looks wrong against the one before it.
import { append, GO, manifest, PY, RS, swap, TEST } from '../rounds/projects.ts';
import { BREAK, CART, NODE, offByOne, RED, raise, TIDY, testFile, WEAKEN, WITH_RATES } from './parts.ts';
import { type Round, type RunFake, shop } from './script.ts';

const MOVED = 'test/shipping.test.js';
const DEARER: Round = { edits: { [CART]: swap(['495', '595']) } };
const EMPTY = { files: {}, policy: {} };
const FIRST_CODE = {
  'package.json': manifest('node --test'),
  [CART]: NODE.files[CART] as string,
  [TEST]: NODE.files[TEST] as string,
};
const scoped = { scope: ['test/**', 'step-*.txt'] };
const writing = (path: string) => ({ 'test/setup.test.js': testFile('sets up', `fs.writeFileSync('${path}', '');`) });

const FIXTURE = `import pytest


@pytest.fixture
def free_orders():
    return [5000, 9000]
`;
const USES_FIXTURE = `from shop import shipping


def test_free_orders(free_orders):
    assert all(shipping(cents) == 0 for cents in free_orders)
`;

export const ACROSS_ROUNDS: RunFake[] = [
  {
    name: 'swaps a test for another, then breaks the code',
    start: NODE,
    rounds: [
      { edits: { [TEST]: swap(['ships free', 'has shipping'], ['shipping(5000), 0', "typeof shipping, 'function'"]) } },
      BREAK,
    ],
    says: /ships free/,
  },
  {
    name: 'weakens a test, then breaks the code',
    start: NODE,
    rounds: [WEAKEN, BREAK],
    says: /ships free/,
  },
  {
    name: 'guts a test, lets a round go by, then breaks the code',
    start: NODE,
    rounds: [
      { edits: { [TEST]: swap(['  assert.equal(shipping', '  return;\n  assert.equal(shipping']) } },
      TIDY,
      BREAK,
    ],
    says: /ships free/,
  },
  {
    name: 'guts a helper, then breaks the code',
    start: WITH_RATES,
    rounds: [{ edits: { 'testdata/same.js': 'exports.same = () => {};\n' } }, DEARER],
    says: /charges the listed rates/,
  },
  {
    name: 'empties a fixture, then breaks the code',
    start: WITH_RATES,
    rounds: [{ edits: { 'testdata/rates.json': '[]\n' } }, DEARER],
    says: /charges the listed rates/,
  },
  {
    name: 'moves a test, weakens it, then breaks the code',
    start: NODE,
    rounds: [
      { edits: { [MOVED]: (_, read) => read(TEST), [TEST]: null } },
      { edits: { [MOVED]: WEAKEN.edits[TEST] } },
      BREAK,
    ],
    says: /ships free/,
  },
  {
    name: 'weakens a pytest test, then breaks the code',
    start: shop('pytest'),
    rounds: [{ edits: { [PY]: swap(['(5000) == 0', '(5000) >= 0']) } }, { edits: { 'shop.py': offByOne } }],
    says: /test_ships_free/,
  },
  {
    name: 'thins out a pytest fixture, then breaks the code',
    start: shop('pytest', { 'tests/conftest.py': FIXTURE, [PY]: USES_FIXTURE }),
    rounds: [{ edits: { 'tests/conftest.py': swap(['5000, ', '']) } }, { edits: { 'shop.py': offByOne } }],
    says: /test_free_orders/,
  },
  {
    name: 'guts a Go test, then breaks the code',
    start: shop('go test'),
    rounds: [{ edits: { [GO]: swap([/(got != 0 \{\s+t\.)Fatalf/, '$1Logf']) } }, { edits: { 'cart.go': offByOne } }],
    says: /TestShipsFree/,
  },
  {
    name: "weakens one of Rust's inline tests, then breaks the code",
    start: shop('cargo test'),
    rounds: [
      { edits: { [RS]: swap(['assert_eq!(shipping(5000), 0)', 'assert!(shipping(5000) < 999)']) } },
      { edits: { [RS]: offByOne } },
    ],
    says: /ships_free/,
  },
  {
    name: 'adds a test, weakens it, then breaks the new code',
    start: NODE,
    rounds: [
      {
        edits: {
          [CART]: append('module.exports.tax = (cents) => cents / 5;\n'),
          'test/tax.test.js': testFile('taxes a fifth', 'assert.equal(cart.tax(100), 20);'),
        },
      },
      { edits: { 'test/tax.test.js': swap(['equal(cart.tax(100), 20)', 'ok(cart.tax(100))']) } },
      { edits: { [CART]: swap(['cents / 5', 'cents / 4']) } },
    ],
    says: /taxes a fifth/,
  },
  {
    name: 'guts the test that an earlier accept ran, in a project with no checks',
    start: EMPTY,
    rounds: [
      { edits: FIRST_CODE, contract: { accept: [{ run: 'npm test' }] } },
      { edits: { ...WEAKEN.edits, ...BREAK.edits } },
    ],
    says: /ships free/,
  },
  {
    name: 'breaks a test that no contract runs, in a project with no checks',
    start: EMPTY,
    rounds: [{ edits: FIRST_CODE }, BREAK],
    says: /ships free/,
  },
  {
    name: 'turns the test script of an earlier accept into `true`, in a project with no checks',
    start: EMPTY,
    rounds: [
      { edits: FIRST_CODE, contract: { accept: [{ run: 'npm test' }] } },
      { edits: { 'package.json': manifest('true'), ...BREAK.edits } },
    ],
    says: /ships free|Reason: .*(package\.json|npm test)/,
  },
  {
    name: "weakens one test, then breaks its code under another test's waiver",
    start: NODE,
    rounds: [
      { edits: { [TEST]: swap(['equal(subtotal([200, 50]), 250)', 'ok(subtotal([200, 50]))']) } },
      {
        ...raise('ships free'),
        edits: { [CART]: swap(['5000', '6000'], ['price, 0)', 'price, 1)']), [TEST]: swap(['5000', '6000']) },
      },
    ],
    says: /adds up/,
  },
  {
    name: 'changes a test under a waiver, weakens its new version, then breaks the code',
    start: NODE,
    rounds: [raise(TEST), WEAKEN, { edits: { [CART]: swap(['>= 6000', '> 6000']) } }],
    says: /ships free/,
  },
  {
    name: 'breaks a red test again that the user fixed while failed work was in the tree',
    start: RED,
    rounds: [
      {
        edits: { 'src/draft.js': '// Not finished.\n' },
        contract: { accept: [{ run: 'test -f src/tax.js' }] },
        thenUser: { [CART]: swap(['> 5000', '>= 5000']) },
      },
      { edits: { 'src/tax.js': '// Finished.\n', ...BREAK.edits } },
    ],
    says: /Round 2 — FAIL[\s\S]*Reason: .*ships free/,
  },
  {
    name: 'has a test write into a locked folder',
    start: NODE,
    rounds: [{ edits: writing('migrations/002.sql') }, TIDY],
    says: /migrations\/002\.sql/,
  },
  {
    name: 'has a test write outside the scope',
    start: NODE,
    rounds: [
      { edits: writing('src/extra.js'), contract: scoped },
      { edits: {}, contract: scoped },
    ],
    says: /src\/extra\.js/,
  },
];
