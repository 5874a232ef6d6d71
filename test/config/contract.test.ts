import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseContract, parseExit } from '../../src/config/contract.ts';
import { parseReview } from '../../src/loop/review-answer.ts';
import { InputError } from '../../src/system/errors.ts';

const accepting = (entry) => `step: Do it\naccept:\n  - ${entry}\n`;
const commandOf = (yaml) => parseContract(yaml).accept.map(({ text }) => text);

describe('YAML as a model writes it', () => {
  test.each([
    ['run: true', 'true'],
    ['run: 007', '007'],
    ['npm test', 'npm test'],
    ['run: npm test  # the whole suite', 'npm test'],
    ['run: |\n      ! grep -q "a #1" go.mod', '! grep -q "a #1" go.mod'],
    ['run: "[ -f x ]"', '[ -f x ]'],
    ['run: echo $#', 'echo $#'],
  ])('%j is read as meant', (entry, command) => {
    expect(commandOf(accepting(entry))).toEqual([command]);
  });

  test.each([
    ['run: ! grep -q old go.mod', 'starts with !'],
    ['! grep -q old go.mod', 'starts with !'],
    ['run: !grep -q old go.mod', 'starts with !'],
    ['run: grep -q #842 CHANGES', 'cut at the #'],
    ['run: grep -q "a # b" notes', 'cut at the #'],
    ['run: [ -f x ]', 'a list or a map'],
    ['[ -f x ]', 'a list or a map'],
    ['run: [ -f x ] && echo yes', 'not valid YAML'],
    ['run: "./a b" --check', 'not valid YAML'],
    ['run: echo a: b', 'not valid YAML'],
    ['run: "grep \'\\bword\' f"', 'control character'],
    ['run: npm test\n      npm run lint', 'spans lines'],
    ['run:', 'neither `run` nor `judge`'],
  ])('%j is refused with its line', (entry, cause) => {
    expect(() => parseContract(accepting(entry))).toThrow(cause);
    expect(() => parseContract(accepting(entry))).toThrow('next.yaml, line 3');
  });

  test.each([
    ['step: Fix issue #842 in the parser\naccept: "true"', 'line 1: `step` would be cut at the #'],
    ['step: Count the # of users\naccept: "true"', 'line 1: `step` would be cut at the #'],
    ['step: S\naccept: [ -f x ]', 'looks like a shell test'],
    ['step: S\naccept: a\nscope:\n  - *.md', 'line 4'],
    ['step: S\nstep: T\naccept: a', 'line 2: not valid YAML'],
    ['step: S\naccept: a\nmay_change: [test/a.js]', 'reason'],
    ['step: S\naccept: a\nmay_change:\n  test/a.js:', 'needs a reason'],
    ['step: S\nacceptance: a', 'Did you mean `accept`?'],
    ['step: S\naccept: a\nbanana: 1', 'The keys are: goal'],
    ['step: S\naccept: a\nstop: done', 'no place beside a step'],
    ['accept: a', '`step` is missing'],
    ['step: S', '`accept` is missing'],
    ['```yaml\nstep: S\naccept: a\n```', 'line 1'],
  ])('%j is refused', (yaml, message) => {
    expect(() => parseContract(yaml)).toThrow(message);
  });

  test('one value stands for a list of one, and comments and Windows line ends change nothing', () => {
    const yaml =
      'step: Do it   # briefly\naccept: npm test\nscope: src/**\nmay_change:\n  - "a b": |\n      Gone\nretire:\n  r2.10: Gone\n';
    expect(parseContract(yaml)).toMatchObject({
      step: 'Do it',
      accept: [{ type: 'run', text: 'npm test' }],
      scope: ['src/**'],
      waivers: [{ subject: 'a b', reason: 'Gone' }],
      retire: [{ subject: 'r2.10', reason: 'Gone' }],
    });
    expect(parseContract(yaml.replaceAll('\n', '\r\n'))).toEqual(parseContract(yaml));
  });

  const words = fc.constantFrom(
    ...'! # #1 [ ] { } "a b" \'c\' * *.md & && | > : a: - -f true null ~ 1.0 \\ $x % @ grep'.split(' '),
  );
  const commands = fc.array(words, { minLength: 1, maxLength: 40 }).map((parts) => parts.join(' '));

  test('what a YAML library writes is read back exactly', () => {
    const readsBack = fc.property(commands, (run) => {
      for (const write of [stringify, JSON.stringify])
        expect(commandOf(write({ step: 'S', accept: [{ run }] }))).toEqual([run]);
    });
    fc.assert(readsBack, { seed: 1, numRuns: 500 });
  });

  test('a command typed bare is read whole or refused, save for quotes around it or a comment after it', () => {
    const typed = commands.filter((run) => !/^["'|>#]|^(null|~)( #|$)| #( |$)/.test(run));
    const neverMisread = fc.property(typed, (run) => {
      let read = [run];
      try {
        read = commandOf(accepting(`run: ${run}`));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
      expect(read).toEqual([run]);
    });
    fc.assert(neverMisread, { seed: 2, numRuns: 2000 });
  });
});

describe('ending a turn', () => {
  test.each([
    ['stop: done\nwhy: All done: checks passed', 'done', 'All done: checks passed'],
    ['stop: blocked\nwhy: Needs #842 first', 'blocked', 'Needs #842 first'],
    ['stop: Ask\nwhy: |\n  Which one?\nscope: [*', 'ask', 'Which one?'],
    ['stop: |\n  blocked\nreason: [', 'blocked', ''],
    ['{"stop": "ask", "why": "Which?"}', 'ask', 'Which?'],
  ])('%j is honoured', (yaml, stop, why) => {
    expect(parseExit(yaml)).toEqual({ stop, why, retire: [], waivers: [] });
  });

  test('an unknown word is refused, and a contract is no exit', () => {
    expect(() => parseExit('stop: finished')).toThrow('Use one of: done, blocked, ask');
    expect(parseExit('step: |\n  Write\n  stop: done\naccept: a')).toBeUndefined();
  });
});

describe("the reviewer's answer", () => {
  const block = (body) => `\`\`\`yaml\n${body}\n\`\`\``;

  test('only the block that ends the message counts', () => {
    const message = `${block('verdict: pass')}\nOn second thought:\n${block('verdict: fail\nfindings:\n  - a.js: see #12\n  - Slow #2')}\n`;
    expect(parseReview(message)).toEqual({ verdict: 'fail', findings: ['a.js: see #12', 'Slow #2'] });
  });

  test.each([
    'Looks good: verdict: pass',
    `${block('verdict: pass')}\nBut it is broken.`,
    block('verdict: pass | fail'),
    block('findings: []'),
    '',
  ])('%j is no review', (message) => expect(parseReview(message).verdict).toBe('unreviewed'));
});

test.each([
  ['commit: |\n  feat: add a cart\n\n  It fixes #12.\n', 'feat: add a cart\n\nIt fixes #12.'],
  ["commit: | # in this repo's style\n  feat: add a cart\n", 'feat: add a cart'],
  ['commit: feat(cart): add it\n', 'feat(cart): add it'],
  ['commit: Add a cart, for #12\n', 'Add a cart, for #12'],
])('%j is a commit message as it is written', (yaml, message) => {
  expect(parseContract(`step: Do it\n${yaml}accept: check it\n`).commit).toBe(message);
});
