// The pure decisions behind a verdict's wording and its flags.
import { expect, test } from 'vitest';
import { weakened } from '../../src/audit/judge/weakening.ts';
import { afterMoves } from '../../src/audit/moved-tests.ts';
import { missingWaivers } from '../../src/loop/decide/verdict.ts';
import { describeOutcome } from '../../src/report/describe.ts';

const green = { kind: 'check', name: 'test', outcome: 'pass', exitCode: 0, timeout: 6 };
const red = (more) => ({ ...green, outcome: 'fail', exitCode: 1, ...more });
const tests = (passed, failed, broken?) => ({ tests: { passed, failed, broken, skipped: 0 } });

test.each([
  [[green], 0, 'checks passed'],
  [[green], 1, 'no failures; 1 check left for the final audit'],
  [[red(tests(9, 3))], 0, 'no new failures; 3 tests were already failing'],
  [
    [red(tests(0, 1)), red({ errors: 2 })],
    0,
    'no new failures; 1 test was already failing; 2 errors were already there',
  ],
  [[red(tests(9, 0))], 0, 'no new failures; check test was already failing'],
  [[red({})], 0, 'check test verified nothing (it failed with exit code 1)'],
  [[red(tests(0, 1, 1))], 0, 'check test verified nothing (it failed with exit code 1 (1 failed, 0 passed))'],
  [[green, red({ outcome: 'timeout', ...tests(5, 0) })], 0, 'check test verified nothing (it timed out after 6 s)'],
  [[], 0, 'no command was run, so only a reviewer looked'],
])('the outcome of %j with %i left is: %s', (results, deferred, words) => {
  expect(describeOutcome({ results, deferred }, true)).toBe(words);
});

test.each([
  ['node --test test/a.test.js', '', 'node --test test/unit/b.test.js'],
  ['node --test "./test/a.test.js" && echo ok', '', 'node --test test/unit/b.test.js && echo ok'],
  ['node --test a.test.js', 'test', 'node --test unit/b.test.js'],
  ['cd test && node --test a.test.js', '', 'cd test && node --test unit/b.test.js'],
  ['pytest tests/test_a.py::test_x -q', '', "pytest 'tests/test_b c.py::test_x' -q"],
  ['node --test test/aa.test.js other/test/a.test.js.map', '', 'node --test test/aa.test.js other/test/a.test.js.map'],
  ['node --test test/gone.test.js test/aa.test.js', '', 'node --test  test/aa.test.js'],
  ['node --test test/gone.test.js', '', null],
])('%s, run in "%s", follows its test files', (command, dir, expected) => {
  const moves = new Map([
    ['test/a.test.js', 'test/unit/b.test.js'],
    ['tests/test_a.py', 'tests/test_b c.py'],
    ['test/gone.test.js', null],
  ]);
  expect(afterMoves(command, dir, moves)).toBe(expected);
});

const OLD = "it('adds', () => {\n  expect(sum([1, 2])).toBe(3);\n});\n";

test.each([
  ['gains a test', `${OLD}it('more', () => {\n  expect(sum([])).toBe(0);\n});\n`, false],
  ['is reformatted and retitled', 'it("sums", () => {\n  expect(\n    sum([1, 2]),\n  ).toBe(3)\n})\n', false],
  ['has a looser assertion', OLD.replace('toBe(3)', 'toBeDefined()'), true],
  ['has its assertion commented out', OLD.replace('expect', '// expect'), true],
  ['returns early', OLD.replace('  expect', '  return;\n  expect'), true],
  ['swallows its failure', OLD.replace(/expect.*/, 'try { $& } catch {}'), true],
])('a test file that %s is worth a look: %s', (_, text, expected) => {
  const file = { path: 'a.test.js', isTest: true, before: { text: OLD }, after: { text } };
  expect(weakened([file])).toEqual(expected ? ['a.test.js'] : []);
});

test('waivers are offered by name, by path where a name will not do, and not at all beside another fault', () => {
  const named = { waiver: 'a', tests: ['a > x'] };
  expect(missingWaivers({ failures: [named, { waiver: 'b' }] })).toEqual(['b', 'a > x']);
  expect(missingWaivers({ failures: [named, { waiver: 'a' }] })).toEqual(['a']);
  expect(missingWaivers({ failures: [named, { text: 'a test failed' }] })).toEqual([]);
});
