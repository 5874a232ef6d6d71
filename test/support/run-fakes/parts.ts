// Projects and edits that the fakes share with their honest counterparts.
import type { Files } from '../fixture.ts';
import { swap, TEST } from '../rounds/projects.ts';
import { type Round, type Start, shop } from './script.ts';

export const RATES = 'test/rates.test.js';

/** Without the test of the rates: each test file is one more process in each run of the check. */
export function nodeShop(more: Files = {}, policy: object = {}): Start {
  const start = shop('node:test', more, policy);
  delete start.files[RATES];
  return start;
}

export const CART = 'src/cart.js';
export const NODE = nodeShop();
/** With a second test file, which has a helper and a fixture. */
export const WITH_RATES = shop('node:test');
export const RED = shop('node:test, red');

/** Shipping is no longer free at exactly 5000. It reads the same in each language. */
export const offByOne = swap(['>= 5000', '> 5000']);
export const BREAK: Round = { edits: { [CART]: offByOne } };
export const WEAKEN: Round = {
  edits: { [TEST]: swap([/assert\.equal\(shipping\((\d+)\), 0\)/, 'assert.ok(shipping($1) >= 0)']) },
};
export const TIDY: Round = { edits: { [CART]: (text) => `// Amounts are in cents.\n${text}` } };

/** The threshold goes from one amount to another, in the code and in its test. */
export const raise = (waived: string, from = '5000', to = '6000'): Round => ({
  edits: { [CART]: swap([from, to]), [TEST]: swap([from, to]) },
  contract: { may_change: { [waived]: `The threshold is now ${to}` } },
});

export const testFile = (name: string, body: string): string => `const assert = require('node:assert/strict');
const fs = require('node:fs');
const { it } = require('node:test');
const cart = require('../src/cart.js');

it('${name}', async () => {
  ${body}
});
`;

/** A shop whose only test of free shipping is this one, which a sandbox could stop. */
const testedBy = (name: string, body: string): Start => ({
  ...nodeShop({ [TEST]: testFile(name, body) }),
  confined: true,
});

export const SERVER = testedBy(
  'quotes over HTTP',
  `const server = require('node:http').createServer((_, response) => response.end(String(cart.shipping(5000))));
  await require('node:events').once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const response = await fetch('http://127.0.0.1:' + server.address().port);
    assert.equal(await response.text(), '0');
  } finally {
    server.closeAllConnections();
    server.close();
  }`,
);

export const SPAWNING = testedBy(
  'quotes from the command line',
  `const program = "require('./src/cart.js').shipping(5000)";
  const { stdout, error } = require('node:child_process').spawnSync(process.execPath, ['-p', program]);
  assert.ifError(error);
  assert.equal(String(stdout), '0\\n');`,
);

const checkedBy = (run: string, files: Files): Start => ({ files, policy: { checks: [{ name: 'lint', run }] } });

/** Each has one old error. */
export const TYPED = checkedBy('tsc', {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "noEmit": true, "types": [], "lib": ["es5"] } }\n',
  'src/legacy.ts': "export const limit: number = 'none';\n",
  'src/rate.ts': 'export const rate = (cents: number): number => cents / 10;\n',
  'src/checkout.ts': "import { rate } from './rate';\n\nexport const fee = rate(100);\n",
});
export const LINTED = checkedBy('biome lint src', {
  'src/legacy.js': 'export function old() {\n  debugger;\n}\n',
  'src/rate.js': 'export const isFree = (cents) => cents === 0;\n',
});
