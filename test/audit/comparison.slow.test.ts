// A round's results against the checkpoint's: what is new, what is lost, what is retried and what is reused.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { lossesBetween, newFailures } from '../../src/audit/judge/comparison.ts';
import { failureOf } from '../../src/audit/judge/regression.ts';
import { Waivers } from '../../src/audit/judge/waivers.ts';
import { rehearse } from '../../src/audit/rehearsal.ts';
import { tally, titleOf } from '../../src/audit/test-list.ts';
import { Bench, policyFile } from '../support/bench.ts';

const STATUS = { '+': 'passed', '-': 'failed', '~': 'skipped', '!': 'broken' };
/** `+a:x` is the passing test x of test/a. */
const tests = (text) =>
  text
    .split(' ')
    .filter(Boolean)
    .map((word) => ({ status: STATUS[word[0]], file: `test/${word[1]}`, name: word.slice(3) }));
const brief = (list) => list.map(({ file, name }) => `${file.slice(5)}:${name}`).join(' ');

test.each([
  ['an old failure does not hide a new one', '-a:x +a:y', '-a:x -a:y', 'a:y'],
  ['mending one test does not pay for breaking another', '-a:x +a:y', '+a:x -a:y', 'a:y'],
  ['a namesake does not hide a new failure', '-a:x +a:x', '-a:x -a:x', 'a:x'],
  ['a failure that is renamed or moved is not new', '-a:x -a:y', '-a:z -b:y', ''],
  ['a file that loads at last may have failures', '!a: +b:y', '-a:x +b:y', ''],
  ['a file that loads at last does not excuse one that stops loading', '!a: +b:y', '+a:x !b:', 'b:'],
])('%s', (_, before, after, expected) => {
  expect(brief(newFailures(tests(before), tests(after)))).toBe(expected);
});

test.each([
  ['a loss is laid at the file that has fewer', '+a:x +b:y', '+a:z', 'b:y', ''],
  ['one of two namesakes is missed', '+a:x +a:x', '+a:x', 'a:x', ''],
  ['a skipped newcomer stands in for nothing', '+a:x', '~a:y', 'a:x', ''],
  ['a test that moves and is skipped is found', '+a:x', '~b:x', '', 'a:x'],
  ['a skipped test or a load error may go', '~a:x !b:', '', '', ''],
])('%s', (_, before, after, lost, skipped) => {
  const losses = lossesBetween(tests(before), tests(after), () => false);
  expect([brief(losses.lost), brief(losses.skipped)]).toEqual([lost, skipped]);
});

test('no order of the same tests is a change', () => {
  const word = fc
    .tuple(fc.constantFrom(...'+-~!'), fc.constantFrom(...'ab'), fc.constantFrom(':x', ':y'))
    .map((parts) => parts.join(''));
  const property = fc.property(fc.array(word), (words) => {
    const [before, after] = [words, words.toSorted()].map((list) => tests(list.join(' ')));
    expect(newFailures(before, after)).toEqual([]);
    expect(lossesBetween(before, after, () => false)).toEqual({ lost: [], skipped: [], replaced: [] });
  });
  fc.assert(property, { seed: 1 });
});

describe('a check that did not pass at the checkpoint', () => {
  const result = (text, more = {}) => {
    const list = tests(text);
    return { kind: 'check', name: 'test', run: 'x', outcome: 'fail', exitCode: 1, list, tests: tally(list), ...more };
  };
  const empty = (exitCode) => result('', { gap: 'no-tests', exitCode });
  const added = [{ path: 'test/b', status: 'added' }];

  test.each([
    ['may stay without tests', empty(1), empty(1), [], false],
    ['may not gain a failing first test', empty(1), result('-b:x'), added, true],
    ['may not start to fail beside having no tests', empty(0), empty(2), [], true],
    ['may reach a failure that the mended one hid', result('-a:x'), result('+a:x -b:y'), [], false],
    ['may not bring a new failing test along with the mend', result('-a:x'), result('+a:x -b:y'), added, true],
    ['may show failures once it gets as far as its tests', result('', { tests: undefined }), result('-b:x'), [], false],
    ['may not stop short where it ran to its end', result('-a:x +a:y'), result('-a:x', { gap: 'cut-off' }), [], true],
    ['may not start to time out', result('-a:x'), result('-a:x', { outcome: 'timeout' }), [], true],
  ])('%s', (_, before, now, changes, fails) => {
    expect(failureOf({ before, now }, changes) !== undefined).toBe(fails);
  });
});

test.each([
  ['ships free', 'cart > ships free', true],
  ['cart ships free', 'cart > ships free', true],
  ['cart', 'cart > ships free', true],
  ['ships *', 'cart > ships free', true],
  ['test/a::TestCart::test_ships', 'TestCart::test_ships[5000-a/b]', true],
  ['TestShips', 'TestShips/free', true],
  ['GET /carts [200]', 'api > GET /carts [200]', true],
  ['ships', 'cart > ships free', false],
  ['test/b::test_ships', 'test_ships', false],
])('a waiver for %s covers %s: %s', (subject, name, expected) => {
  const waivers = new Waivers({ root: '/repo' }).add('', [{ subject, reason: 'asked for' }]);
  const covered = { file: 'test/a', name, status: 'passed' };
  expect(waivers.excusesTest(covered)).toBe(expected);
  expect(waivers.flags()).toEqual(expected ? [expect.stringContaining(titleOf(covered))] : []);
});

describe('in the sandbox', () => {
  const COUNTED = 'echo >> "$TMPDIR/runs"; test ! -f broken';
  const counted = async () => (await Bench.of({ 'AGENTS.md': policyFile({ checks: [COUNTED] }) })).checkpoint();
  const runs = () => {
    const file = join(process.env.TMPDIR, 'runs');
    const { length } = readFileSync(file, { flag: 'a+' });
    rmSync(file);
    return length;
  };

  test('a result is reused only for the same tree in the same turn', async () => {
    const bench = await counted();
    runs();
    const counts = [];
    for (const [turn, text] of [
      ['a', '1'],
      ['a', '1'],
      ['a', '2'],
      ['b', '2'],
      [null, '2'],
      [null, '2'],
    ]) {
      bench.auditor.turn = turn;
      expect((await bench.round({ work: text }, { accept: [COUNTED] })).reasons).toEqual([]);
      counts.push(runs());
    }
    expect(counts).toEqual([1, 0, 1, 1, 1, 1]);
  });

  test('a failure is tried twice in an audit, once in a rehearsal, and never reused', async () => {
    const bench = await counted();
    runs();
    bench.auditor.turn = 'a';
    for (const _ of [1, 2]) {
      expect((await bench.round({ broken: '' })).reasons).toHaveLength(1);
      expect(runs()).toBe(2);
    }
    bench.write({ broken: '' });
    bench.auditor.turn = 'b';
    await rehearse(bench.auditor, bench.rules({ accept: [COUNTED] }));
    expect(runs()).toBe(1);
  });

  test("a project may have no tests yet, and the tests that its user removed are not the round's loss", async () => {
    const passing = "require('node:test').it('works', () => {});\n";
    const bench = await (await Bench.of({ 'AGENTS.md': policyFile({ checks: ['node --test'] }) })).checkpoint();
    expect(await bench.round({ work: '' })).toMatchObject({
      reasons: [],
      flags: [],
      results: [{ gap: 'no-tests' }],
    });

    bench.write({ 'a.test.js': passing, 'b.test.js': passing });
    const { checks } = (await bench.checkpoint()).base;
    bench.write({ 'b.test.js': null });
    bench.base = { ...(await bench.checkpoint()).base, checks, measured: false };
    expect((await bench.round({ work: '' })).reasons).toEqual([]);
  });
});
