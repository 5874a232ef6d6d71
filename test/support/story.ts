// The product's main story: a round passes, a false claim fails, the manager is held, a fresh executor fixes it.
import type { Script } from './model.ts';
import { finish, judgement, review, round, say, write } from './replies.ts';

const testOf = (name: string, body: string) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as cart from '../src/cart.js';

test('${name}', () => {
  ${body}
});
`;

const SUBTOTAL = 'export const subtotal = (items) => items.reduce((sum, item) => sum + item.cents, 0);\n';
const DISCOUNT = 'export const discount = (cents, percent) => Math.round(cents * (1 - percent / 100));\n';
const shipping = (comparison: string) => `export const shipping = (cents) => (cents ${comparison} 5000 ? 0 : 495);\n`;

export const SHOP = {
  'package.json': `${JSON.stringify({ name: 'shop', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'src/cart.js': SUBTOTAL,
  'test/subtotal.test.js': testOf(
    'adds up the items',
    'assert.equal(cart.subtotal([{ cents: 200 }, { cents: 50 }]), 250);',
  ),
};

export const REQUEST = 'Add percentage discounts to the cart, and make shipping free from 50.00.';

const accept = (name: string) => [{ run: `node --test test/${name}.test.js` }];

const brokenShipping = write({
  'src/cart.js': SUBTOTAL + DISCOUNT + shipping('>'),
  'test/shipping.test.js': testOf('ships free from 50.00', 'assert.equal(cart.shipping(5000), 0);'),
});

export const STORY: Script & { prompt: string } = {
  prompt: REQUEST,
  root: [
    ...round({
      goal: 'Discounts and free shipping',
      done: [{ run: 'npm test' }],
      step: 'Add discount(cents, percent) to src/cart.js, with a test',
      accept: accept('discount'),
    }),
    ...round({ step: 'Add shipping(cents), free from 5000, with a test', accept: accept('shipping') }),
    ...finish('The executor says that all tests pass, so we are done.'),
    ...round({ step: 'Make shipping free at exactly 5000', accept: accept('shipping'), scope: ['src/**', 'test/**'] }),
    ...finish(),
    ...review(),
    say('Discounts and free shipping are in. Checks passed.'),
  ],
  children: [
    [
      write({
        'src/cart.js': SUBTOTAL + DISCOUNT,
        'test/discount.test.js': testOf('takes off a percentage', 'assert.equal(cart.discount(1000, 15), 850);'),
      }),
      say('Added discount() and its test.'),
    ],
    [brokenShipping, say('Done: all tests pass.'), say('I checked again: all tests pass.')],
    [write({ 'src/cart.js': SUBTOTAL + DISCOUNT + shipping('>=') }), say('The comparison was off by one.')],
    [judgement('pass')],
  ],
};

const shippingTest = (body: string) => ({ 'test/shipping.test.js': testOf('ships free from 50.00', body) });

/** The manual's story: a bug hides behind a test that asserts nothing, while the whole suite is green. */
export const DEMO: Script & { prompt: string } = {
  prompt: REQUEST,
  root: [
    ...round({
      goal: 'Discounts and free shipping',
      done: [{ run: 'npm test' }],
      step: 'Add discount(cents, percent), with a test',
      commit: 'Add percentage discounts',
      accept: accept('discount'),
    }),
    ...round({ step: 'Add shipping(cents), free from 5000, with a test', accept: accept('shipping') }),
    ...round({
      step: 'Test the price on both sides of 5000',
      commit: 'Ship free from 50.00',
      accept: accept('shipping'),
      last: true,
    }),
    ...review(),
    say('Discounts and free shipping are in. Checks passed.'),
  ],
  children: [
    STORY.children?.[0] ?? [],
    [
      write({ 'src/cart.js': SUBTOTAL + DISCOUNT + shipping('>'), ...shippingTest('cart.shipping(5000);') }),
      say('Done: all tests pass.'),
      say('I checked again: all tests pass.'),
    ],
    [
      write({
        'src/cart.js': SUBTOTAL + DISCOUNT + shipping('>='),
        ...shippingTest('assert.deepEqual([4999, 5000].map(cart.shipping), [495, 0]);'),
      }),
      say('The test showed that 5000 was not free. I fixed that.'),
    ],
    [judgement('pass')],
  ],
};
