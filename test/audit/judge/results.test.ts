import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgementOf } from '../../../src/audit/findings/findings.ts';
import { lossesBetween, newFailures } from '../../../src/audit/judge/comparison.ts';
import { regressionIn } from '../../../src/audit/judge/regression.ts';
import { Waivers } from '../../../src/audit/judge/waivers.ts';
import { commandResults } from '../../../src/audit/stages/command-results.ts';
import { lostTests } from '../../../src/audit/stages/lost-tests.ts';
import { tally, titleOf } from '../../../src/workspace/results/tests.ts';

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
  ['fixing one test does not pay for breaking another', '-a:x +a:y', '+a:x -a:y', 'a:y'],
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

const result = (text, more = {}) => {
  const list = tests(text);
  return {
    kind: 'check',
    name: 'test',
    run: 'x',
    outcome: 'fail',
    exitCode: 1,
    excerpt: '',
    list,
    tests: tally(list),
    ...more,
  };
};
const green = (text, more = {}) => result(text, { outcome: 'pass', exitCode: 0, ...more });

describe('a check that did not pass at the checkpoint', () => {
  const empty = (exitCode) => result('', { gap: 'no-tests', exitCode });
  const added = [{ path: 'test/b', status: 'added' }];

  test.each([
    ['may stay without tests', empty(1), empty(1), [], false],
    ['may not gain a failing first test', empty(1), result('-b:x'), added, true],
    ['may not start to fail beside having no tests', empty(0), empty(2), [], true],
    ['may reach a failure that the fixed one hid', result('-a:x'), result('+a:x -b:y'), [], false],
    ['may not bring a new failing test along with the fix', result('-a:x'), result('+a:x -b:y'), added, true],
    ['may show failures once it gets as far as its tests', result('', { tests: undefined }), result('-b:x'), [], false],
    ['may not stop short where it ran to its end', result('-a:x +a:y'), result('-a:x', { gap: 'cut-off' }), [], true],
    ['may not start to time out', result('-a:x'), result('-a:x', { outcome: 'timeout' }), [], true],
  ])('%s', (_, before, now, changes, fails) => {
    expect(regressionIn({ before, now }, changes) !== undefined).toBe(fails);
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
  expect(judgementOf(waivers.newUses()).flags).toEqual(expected ? [expect.stringContaining(titleOf(covered))] : []);
});

describe('what is said of a result', () => {
  const judge = (before, now, atEnd = false) =>
    judgementOf(commandResults({ pairs: [{ before, now }], changes: [], rules: atEnd ? {} : { round: {} } }));
  const linted = (...messages) =>
    result('', {
      tests: undefined,
      errors: messages.length,
      diagnostics: {
        found: messages.map((message) => ({ tool: 'other', file: 'a.c', line: 3, message })),
        unlisted: 0,
      },
    });

  test('an old failure is a fact, and needs no attention', () => {
    expect(judge(result('-a:x +a:y'), result('-a:x +a:y'))).toEqual({
      failures: [],
      flags: [],
      facts: ['check test (x) was already failing, and still is: test/a > x'],
    });
  });

  test('a new error is named, and an old one is not', () => {
    expect(judge(linted('old'), linted('old', 'new')).failures).toMatchObject([
      { text: 'check test (x) has 1 new error: a.c:3: new' },
    ]);
  });

  test('a pass on the second try is flagged with the flaky tests', () => {
    const { flags } = judge(green('+a:x'), green('+a:x', { retried: { flaky: ['test/a > x'] } }));
    expect(flags).toEqual([expect.stringMatching(/is flaky.*test\/a > x$/)]);
  });

  test("the sandbox's refusal is flagged once more at the end, and not in each round", () => {
    const denied = result('', { tests: undefined, excerpt: 'getaddrinfo EAI_AGAIN example.org' });
    expect(judge(denied, denied).flags).toEqual([]);
    expect(judge(denied, denied, true).flags).toEqual([
      expect.stringContaining('met the sandbox'),
      expect.stringContaining('verified nothing'),
    ]);
  });
});

describe('tests that run no more', () => {
  const judge = (pairs, { waive = [], guarded = [], measured = true, regressed = [] } = {}) => {
    const waivers = new Waivers({ root: '/repo' }).add(
      '',
      waive.map((subject) => ({ subject, reason: 'asked for' })),
    );
    return judgementOf(
      lostTests({ tests: { pairs, guarded, files: [], waivers }, rules: { base: { measured } }, regressed }),
    );
  };
  const pair = (before, now) => ({ before: green(before), now: green(now) });

  test('fail the round, with the waiver that would allow it', () => {
    expect(judge([pair('+a:x +a:y +b:z', '+a:x ~b:z')]).failures).toMatchObject([
      { text: expect.stringMatching(/fewer tests.*test\/a > y$/), waiver: 'test/a', tests: ['test/a > y'] },
      { text: expect.stringMatching(/now skipped: test\/b > z$/), waiver: 'test/b' },
    ]);
  });

  test.each([
    ['are waived', [pair('+a:x +a:y', '+a:x')], { waive: ['y'] }],
    ['have moved to another check', [pair('+a:x +a:y', '+a:x'), pair('+b:z', '+b:z +b:y')], {}],
    ['were removed by the user', [pair('+a:x +a:y', '+a:x')], { measured: false }],
    ['belong to a check that fails anyway', [pair('+a:x +a:y', '+a:x')], { regressed: [{ kind: 'check' }] }],
  ])('are no loss if they %s', (_, pairs, facts) => {
    expect(judge(pairs, facts).failures).toEqual([]);
  });

  test('count too where only an earlier accept ran them', () => {
    const { failures } = judge([{ now: green('+a:x', { kind: 'accept' }) }], { guarded: [green('+a:x +a:y')] });
    expect(failures).toMatchObject([{ text: expect.stringMatching(/^earlier `accept` commands run fewer/) }]);
  });
});
