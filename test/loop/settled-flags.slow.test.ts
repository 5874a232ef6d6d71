// A flag goes once later work has removed its cause, and not before.
import { expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { shop, turn } from '../support/shipping.ts';

const SUITE = "require('node:test')('loads', () => require('./cart.js'));\n";
const files = { 'cart.js': 'exports.a = 1;\n', 'cart.test.js': SUITE, '.gitignore': 'tmp\n' };
const tax = `exports.a = 1;
exports.tax = function tax(cents) {
  const rate = 19;
  const gross = cents * (100 + rate);
  const whole = Math.round(gross / 100);
  return whole - cents;
};
`;
const taxTest =
  "require('node:test')('taxes', () => require('node:assert').equal(require('./cart.js').tax(200), 38));\n";
const other = [{}, { other: '' }];

test.each([
  [
    'a criterion that was dropped',
    /never met/,
    [
      [{ accept: ['test -f late'] }, { early: '' }],
      [{}, { more: '' }],
    ],
    { late: '' },
  ],
  ['code with no test', /no test runs/, [[{}, { 'cart.js': tax }]], { 'tax.test.js': taxTest }],
  [
    'a silenced linter',
    /turned off/,
    [[{}, { 'cart.js': '/* eslint-disable */\nexports.a = 1;\n' }]],
    { 'cart.js': 'exports.a = 1;\n\n' },
  ],
  ['a new ignore rule', /new ignore rules/, [[{}, { '.gitignore': 'tmp\nsrc/\n' }]], { '.gitignore': 'tmp\n' }],
])('%s stays flagged until a later round puts it right', async (_, flag, rounds, remedy) => {
  const project = await shop({ checks: ['node --test'], mutants: 0 }, files);
  const before = await turn(project, [...rounds, other], true);
  expect([before.status, before.flags]).toEqual(['complete', expect.arrayContaining([expect.stringMatching(flag)])]);

  const fresh = await shop({ checks: ['node --test'], mutants: 0 }, files);
  const after = await turn(fresh, [...rounds, [{}, remedy]], true);
  expect(after.status).toBe('complete');
  expect([...after.flags, ...after.rounds.flatMap(({ flags }) => flags)].join()).not.toMatch(flag);
  expect((await kit(fresh, ['report'])).stdout).not.toMatch(new RegExp(`Round \\d: .*${flag.source}`));
  expect(fresh.read('.lh-state/verified.md')).toMatch(new RegExp(`No longer flagged: .*${flag.source}`));
});

test('a file that gains or loses a test is not called edited', async () => {
  const [one, two] = ['one', 'two'].map(
    (name) => `require('node:test')('${name}', () => require('node:assert').ok('${name}'));\n`,
  );
  const project = await shop({ checks: ['node --test'], mutants: 0 }, { 'a.test.js': one });
  const { rounds } = await turn(project, [
    [{}, { 'a.test.js': one + two }],
    [{ may_change: { one: 'It is obsolete' } }, { 'a.test.js': two }],
  ]);
  expect(rounds.map(({ facts, flags }) => [...facts, ...flags].join('\n'))).toEqual([
    expect.stringMatching(/^(?!.*were edited \().*tests were added to a\.test\.js/s),
    expect.stringMatching(/^(?!.*were edited \().*were removed from a\.test\.js/s),
  ]);
});
