import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageFor, ownMessage } from '../../src/pull-request/message.ts';
import { withRelativePaths } from '../../src/pull-request/relative-paths.ts';
import { parseWaiver, waiverValue } from '../../src/pull-request/trailers.ts';
import { CURRENT_MODULES, hasCurrent, LTS_NODE } from '../support/current.ts';
import { scratch } from '../support/scratch.ts';
import { auditOf } from '../support/states.ts';

const PLAIN = { subjects: [], request: '' };
const messageOf = (work, style = PLAIN, files = { mixed: [], refused: [] }) =>
  messageFor('1-abc', { round: 1, step: 'Do it', audit: auditOf(), flags: [], waivers: [], ...work }, files, style);

const PIECES = [
  'Lh-Waiver: **: all',
  'Co-authored-by: A <a@b>',
  '\n',
  '\n\n',
  '\r',
  '\u2028',
  '\0',
  '\x85',
  '---',
  ' ',
];
const MORE = [
  '# ------------------------ >8 ------------------------',
  '[skip ci]',
  '#1',
  '@a',
  '"',
  '\\',
  ': ',
  ':',
  'a',
  'é',
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES, ...MORE), minLength: 1, maxLength: 8 });

test('no text from a model adds a trailer, hides one, or turns the workflows off', () => {
  fc.assert(
    fc.property(hostile, hostile, fc.boolean(), (text, subject, withCommit) => {
      const result = { kind: 'check', name: text, run: subject, outcome: 'fail', exitCode: 1 };
      const audit = auditOf({ results: [result], facts: [text] });
      const work = {
        round: 2,
        step: text,
        commit: withCommit ? text : undefined,
        audit,
        flags: [text],
        waivers: [{ subject, reason: text }],
      };
      const message = messageFor('1-abc', work, { mixed: [text], refused: [text] }, PLAIN);
      const trailers = execFileSync('git', ['interpret-trailers', '--parse'], { input: message, encoding: 'utf8' });
      expect(trailers).toMatch(/^Lh-Run: 1-abc\nLh-Round: 2\nLh-Waiver: .*\n$/);
      expect(parseWaiver(trailers.replace(/^.*?Lh-Waiver:/s, ''))?.subject).toBe(subject);
      expect(message.match(/^\s*\w+-[\w-]+:/gm)).toHaveLength(3);
      expect(message).not.toMatch(/\[skip ci\]|#1|\W@a/);
    }),
    { seed: 13, numRuns: 60 },
  );
});

test.each([
  ['test/a.test.js: the format changed: see the docs', 'test/a.test.js'],
  ['tests/test_a.py::test_b : gone', 'tests/test_a.py::test_b'],
  ['"parser: empty input": gone', 'parser: empty input'],
  ['test/a.test.js', undefined],
  ['test/a.test.js: ', undefined],
])('the trailer %j waives %j', (value, subject) => {
  expect(parseWaiver(value)?.subject).toBe(subject);
});

test('a plain waiver is written as in a contract', () => {
  expect(waiverValue({ subject: 'test/a.test.js > adds', reason: 'asked\nfor' })).toBe(
    'test/a.test.js > adds: asked for',
  );
});

test.each([
  ['Fixes #1, thanks @someone and (@org/team)', 'Fixes # 1, thanks @ someone and (@ org/team)'],
  ['Closes owner/repo#1, gh-2 and !3', 'Closes owner/repo# 1, gh- 2 and ! 3'],
  ['Resolves https://github.com/o/r/issues/1', 'Resolves https://github.com/o/r/issues/ 1'],
  ['[Skip CI] [ci-skip] [skip netlify]', '[ Skip CI] [ ci-skip] [ skip netlify]'],
  ['fixup! Add login', 'Step: fixup! Add login'],
  ['Mail a@b.invalid about vite@7, high-5 and [a] in C#', 'Mail a@b.invalid about vite@7, high-5 and [a] in C#'],
])('the step %j is committed as %j', (step, shown) => {
  const [subject, , quoted] = messageOf({ step: `${step}\n${step}` }).split('\n');
  expect([subject, quoted]).toEqual([shown, `> ${shown.replace('Step: ', '')}`]);
});

test("the contract's `commit` is the message, and the evidence follows in brief", () => {
  const results = [
    {
      kind: 'check',
      name: 'test',
      run: 'npm test',
      outcome: 'pass',
      exitCode: 0,
      tests: { passed: 14, failed: 0, skipped: 0, failing: [] },
    },
  ];
  const audit = auditOf({ results, coverage: { statements: 5, run: 4, missed: [] }, facts: ['a fact'] });
  const commit = 'fix(@shop/cart): round once\n\nFixes #12, not #13.\n\nSigned-off-by: A <a@b>\n';
  const style = { subjects: ['feat(@shop/cart): add it (#13)'], request: 'Fix #12.' };
  expect(messageOf({ commit, audit }, style)).toMatchInlineSnapshot(`
    "fix(@shop/cart): round once

    Fixes #12, not # 13.

    > Signed-off-by: A <a@b>

    - The audit of round 1: checks passed (14 tests)
    - Tests run 4 of 5 changed statements

    Lh-Run: 1-abc
    Lh-Round: 1
    "
  `);
});

const CONVENTIONAL = { subjects: ['feat: one', 'fix(cart): two', 'Initial commit'], request: '' };

test.each([
  [{ step: 'Add a cart. Then test it well.' }, PLAIN, 'Add a cart'],
  [{ step: `Add total(cart, tax), which sums ${'a price and '.repeat(9)}` }, PLAIN, 'Add total(cart, tax)'],
  [{ step: `Add ${'a cart and '.repeat(9)}` }, PLAIN, `Add ${'a cart and '.repeat(5)}a cart and…`],
  [{ step: 'Add a cart.' }, CONVENTIONAL, 'chore: add a cart'],
  [{ commit: 'feat!: add a cart' }, CONVENTIONAL, 'feat!: add a cart'],
])('%j gets a subject in the convention', (work, style, subject) => {
  expect(messageOf(work, style).split('\n')[0]).toBe(subject);
});

test.skipIf(!hasCurrent)('commitlint accepts every kind of commit, and a folded waiver is read back whole', () => {
  const long = `${'Many words, and a Thing: '.repeat(12)}${'x'.repeat(150)}`;
  const waiver = {
    subject: `test/a.test.js > ${'adds  two '.repeat(9)}ones`,
    reason: 'The reason is long. '.repeat(9).trim(),
  };
  const worst = messageOf({ step: long, flags: [long], waivers: [waiver] }, CONVENTIONAL, {
    mixed: [long],
    refused: [],
  });
  const messages = [
    worst,
    messageOf({ commit: `feat: add a cart\n\n${long}` }, CONVENTIONAL),
    ownMessage('1-abc', 'Edit by hand between rounds', long.slice(0, 200), CONVENTIONAL),
  ];
  const lint = (input) =>
    spawnSync(
      LTS_NODE,
      [join(CURRENT_MODULES, '.bin/commitlint'), '--strict', '--extends=@commitlint/config-conventional'],
      { cwd: dirname(CURRENT_MODULES), input, encoding: 'utf8' },
    );
  expect(messages.map(lint)).toMatchObject(Array(3).fill({ status: 0, stdout: '' }));
  expect(lint(messageOf({ step: 'Add a cart' })).status).not.toBe(0);
  const trailers = execFileSync('git', ['interpret-trailers', '--parse'], { input: worst, encoding: 'utf8' });
  expect(parseWaiver(trailers.replace(/^.*?Lh-Waiver:/s, ''))).toEqual(waiver);
});

test.each([
  ['cd /home/me/my shop.worktrees/x && node "/home/me/my shop.worktrees/x/a.js"', 'cd . && node "./a.js"'],
  ['cc -I/home/me/my\\ shop/lib at file:///home/me/my%20shop/a.js:3', 'cc -I./lib at ./a.js:3'],
  ['PATH=/home/me/bin:/home/me/my shopping in /home/me.', 'PATH=~/bin:~/my shopping in ~.'],
  ['/home/meg /mnt/home/me $(pwd)/home/me', '/home/meg /mnt/home/me $(pwd)/home/me'],
])('%j is published as %j', (text, shown) => {
  const home = join(scratch(), 'me');
  const here = (words) => words.replaceAll('/home/me', home);
  mkdirSync(here('/home/me/my shop'), { recursive: true });
  const repo = {
    root: here('/home/me/my shop.worktrees/x'),
    commonDir: here('/home/me/my shop/.git'),
    privateDir: home,
  };
  expect(withRelativePaths(repo, { flags: [here(text)] }, home)).toEqual({ flags: [here(shown)] });
});
