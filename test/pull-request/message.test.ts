import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageFor } from '../../src/pull-request/message.ts';
import { parseWaiver, waiverValue } from '../../src/pull-request/trailers.ts';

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
const MORE = ['# ------------------------ >8 ------------------------', '[skip ci]', '"', '\\', ': ', ':', 'a', 'é'];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES, ...MORE), minLength: 1, maxLength: 8 });

test('no text from a model adds a trailer, hides one, or turns the workflows off', () => {
  fc.assert(
    fc.property(hostile, hostile, (text, subject) => {
      const result = { kind: 'check', name: text, run: subject, outcome: 'fail', exitCode: 1 };
      const audit = { results: [result], facts: [text] };
      const work = { round: 2, step: text, audit, flags: [text], waivers: [{ subject, reason: text }] };
      const message = messageFor('1-abc', work, [text]);
      const trailers = execFileSync('git', ['interpret-trailers', '--parse'], { input: message, encoding: 'utf8' });
      expect(trailers).toMatch(/^Lh-Run: 1-abc\nLh-Round: 2\nLh-Waiver: .*\n$/);
      expect(parseWaiver(trailers.replace(/^.*?Lh-Waiver:/s, ''))?.subject).toBe(subject);
      expect(message.match(/^\s*\w+-[\w-]+:/gm)).toHaveLength(3);
      expect(message).not.toMatch(/\[skip ci\]/);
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
