import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageFor } from '../../src/pull-request/message.ts';
import { withRelativePaths } from '../../src/pull-request/relative-paths.ts';
import { parseWaiver, waiverValue } from '../../src/pull-request/trailers.ts';
import { scratch } from '../support/scratch.ts';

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
    fc.property(hostile, hostile, (text, subject) => {
      const result = { kind: 'check', name: text, run: subject, outcome: 'fail', exitCode: 1 };
      const audit = { results: [result], facts: [text] };
      const work = { round: 2, step: text, audit, flags: [text], waivers: [{ subject, reason: text }] };
      const message = messageFor('1-abc', work, { mixed: [text], refused: [text] });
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
  const work = { round: 1, step: `${step}\n${step}`, audit: { results: [] }, flags: [], waivers: [] };
  const [subject, , , quoted] = messageFor('1-abc', work, { mixed: [], refused: [] }).split('\n');
  expect([subject, quoted]).toEqual([shown, `> ${shown.replace('Step: ', '')}`]);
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
