// Where a round and its commands may write, and what keeps an audit from a verdict.
import { expect, test } from 'vitest';
import { describeObstacle } from '../../../src/audit/findings/commands.ts';
import { withoutRepeats } from '../../../src/audit/findings/judgement.ts';
import { Byproducts } from '../../../src/audit/judge/byproducts.ts';
import { boundsOf, pathMatcher } from '../../../src/audit/judge/paths.ts';
import { obstacleIn } from '../../../src/audit/judge/regression.ts';

const repo = { root: '/repo' };

test.each([
  ['src', 'pkg/src/a.js', true],
  ['./src/', 'pkg/src/deep/a.js', true],
  ['src/*.js', 'src/.a.js', true],
  ['/repo/docs', 'docs/a.md', true],
  ['app/(shop)/[id].tsx', 'pkg/app/(shop)/[id].tsx', true],
  ['.\\src\\deep\\**', 'pkg/src/deep/a.js', true],
  ['src/\\[id\\].*', 'pkg/src/[id].js', true],
  ['caf\u00e9/**', 'pkg/cafe\u0301/a.js', true],
  ['cafe\u0301', 'pkg/caf\u00e9/a.js', true],
  ['src', 'pkg/srcs/a.js', false],
  ['!src', 'pkg/docs/a.md', false],
])('%s, written in pkg, covers %s: %s', (pattern, path, expected) => {
  expect(pathMatcher(repo, 'pkg', [pattern])(path)).toBe(expected);
});

test.each([
  ['a new file in the scope', 'src/out.json', 'added', false, true],
  ['a new report beside a known one', 'reports/2.xml', 'added', false, true],
  ['a tracked log', 'test.log', 'modified', false, true],
  ['data that is written on every run', 'src/stamp.txt', 'modified', true, true],
  ['data that was written once', 'src/stamp.txt', 'modified', false, false],
  ['source that is written on every run', 'src/a.js', 'modified', true, false],
  ['a new file outside the scope', 'docs/out.json', 'added', false, false],
  ['a new file in a locked folder', 'src/golden/out.json', 'added', false, false],
])('whether %s is a by-product', (_, path, status, again, expected) => {
  const bounds = boundsOf(
    { repo, root: '/repo' },
    { policy: { locked: ['src/golden'], protect: [] }, dir: '', scope: ['src'], waivers: [] },
  );
  const byproducts = new Byproducts(['reports/1.xml'], bounds);
  expect([byproducts.admit({ path, status }, again), byproducts.has(path)]).toEqual([expected, expected]);
});

test("a missing program is an obstacle only for a check that has never run, since otherwise it is the round's doing", () => {
  const missing = {
    kind: 'check',
    name: 'test',
    run: 'x',
    dir: '',
    outcome: 'fail',
    exitCode: 127,
    excerpt: 'x: not found',
  };
  expect(describeObstacle(obstacleIn([missing], []))).toMatch(/a program was not found \(x: not found\)/);
  expect([obstacleIn([missing], [missing]), obstacleIn([{ ...missing, kind: 'accept' }], [])]).toEqual([
    undefined,
    undefined,
  ]);
  expect(describeObstacle(obstacleIn([{ ...missing, outcome: 'unconfined' }], [missing]))).toMatch(
    /the sandbox did not start/,
  );
});

test('evidence that several commands share is given once', () => {
  const failures = ['a', 'b'].map((text) => ({ text, evidence: 'same', log: text }));
  expect(withoutRepeats({ failures, flags: ['f', 'f'], facts: [] })).toEqual({
    failures: [failures[0], { text: 'b' }],
    flags: ['f'],
    facts: [],
  });
});
