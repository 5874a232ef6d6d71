import { execFileSync, spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportText } from '../../src/pull-request/report.ts';
import { inert } from '../../src/report/markdown.ts';
import { callEnding, reportAfter } from '../support/reports.ts';
import { auditOf, checkpointOf, contractOf, opening, starting } from '../support/states.ts';

const result = (more = {}) => ({ kind: 'check', name: 'test', run: 'npm test', outcome: 'pass', exitCode: 0, ...more });

/** Each of `rounds` is `{ contract, audit, verdict }`. */
function runOf(rounds, { request = 'Do it', last = [], why = '', opened = {} } = {}) {
  const played = rounds.flatMap(({ contract, audit: found, verdict = 'pass' }, at) => {
    const audit = auditOf({ tree: `tree-${at}`, results: [result()], ...found });
    const reasons = audit.failures.map(({ text }) => text);
    const ended = { type: 'ended', n: at + 1, verdict, reasons, audit, saved: checkpointOf(audit.tree) };
    return [...starting({ ...contractOf(), ...contract }), ended];
  });
  return reportAfter({ ...opening(), request, ...opened }, played, last, why ? callEnding(why) : []);
}

const completing = (tree, more) => [
  { type: 'final-audit', audit: auditOf({ tree, ...more }) },
  { type: 'completed', checkpoint: checkpointOf(tree) },
];

/** A run in which each text that the kit did not write is `text`. */
function runSaying(text, rounds, completes, why = '') {
  const results = [
    result({ name: text, run: text, outcome: 'fail', exitCode: 1 }),
    result({ kind: 'accept', run: text }),
  ];
  const audit = { results, flags: [text], facts: [text] };
  const contract = { step: text, waivers: [{ subject: text, reason: text }], done: [{ type: 'judge', text }] };
  const passed = Array.from({ length: rounds }, () => ({ contract, audit }));
  const failed = { contract, verdict: 'fail', audit: { failures: [{ text }] } };
  const said = passed.flatMap((_, at) => [
    { type: 'said', text },
    { type: 'noted', id: `n${at}`, text },
  ]);
  const end = completes ? completing('end', audit) : [{ type: 'paused', pause: { cause: 'ask', why: text } }];
  const reading = { type: 'used', turn: 't', role: 'manager', round: 1, by: { agent: text, model: text } };
  return runOf([...passed, failed], {
    request: text,
    why,
    last: [...said, { ...reading, tokens: 0, seconds: 0 }, ...end],
  });
}

test('a complete run tells what was asked, waived, flagged, verified and spent', () => {
  const waivers = [{ subject: 'test/old.test.js', reason: 'The old format is gone' }];
  const accept = result({ kind: 'accept', name: 'r1.1', run: 'node check.js' });
  const used = { type: 'used', turn: 't', role: 'executor', round: 1, tokens: 12_000, seconds: 300 };
  const rounds = [
    {
      contract: { step: 'Drop `parseOld`, as in #12', waivers },
      audit: { results: [accept, result()], flags: ['look'] },
    },
    { verdict: 'fail' },
  ];
  const results = [accept, result({ tests: { passed: 3, failed: 0, skipped: 0 } })];
  expect(reportText(runOf(rounds, { last: [used, ...completing('tree-0', { results })] }))).toMatchInlineSnapshot(`
    "## The goal

    ### What changed

    - Drop \`parseOld\`, as in \`#12\`

    ### Request

    \`\`\`text
    Do it
    \`\`\`

    Complete: checks passed after 2 rounds.

    ## To look at

    ### Flags

    - Round 1: look

    <details>
    <summary>The evidence</summary>

    ### Final audit

    - check test: \`npm test\` passed (3 tests)
    - 1 accept command of the rounds passed again
    - No model reviewed the whole.

    ### Passed rounds

    - **Round 1:** Drop \`parseOld\`, as in \`#12\`
      - accept r1.1: \`node check.js\` passed (exit code only)
      - Outcome: checks passed

    ### Waivers

    - Round 1: \`test/old.test.js\`: The old format is gone

    ### Who worked

    - Manager: Codex
    - Executor: Codex

    ### Cost

    - 2 rounds: 1 passed, 1 did not pass
    - 12,000 tokens, 5 min (tokens of executors 12,000)

    From lh-codex-kit's record of run \`1-a\`. Hooks ran the commands; a model wrote the steps and the reasons.

    </details>"
  `);
});

test('it never says that the checks passed while one was red or left out, and an unfinished run says what is not done', () => {
  const red = { results: [result({ outcome: 'fail', exitCode: 1, tests: { passed: 1, failed: 2, skipped: 0 } })] };
  const complete = reportText(runOf([{ audit: red }], { last: completing('tree-0', red) }));
  expect(complete).toMatch(/^Complete: no new failures; 2 tests were already failing/m);
  const rounds = [{ audit: { deferred: 1 } }, { verdict: 'fail', audit: { failures: [{ text: 'it broke' }] } }];
  const unfinished = reportText(runOf(rounds, { why: 'the time ran out' }));
  expect(unfinished).toMatch(/^NOT complete: the time ran out.*Not done.*Round 2 FAIL.*it broke.*d1, not verified/s);
  expect(complete + unfinished).not.toMatch(/checks passed/i);
});

test.each(['@a ', '`', '𝒜'])('a long run full of %j fits in a pull request', (unit) => {
  for (const completes of [true, false]) {
    const text = reportText(runSaying(unit.repeat(2000), 80, completes, unit.repeat(2001)));
    expect(Buffer.byteLength(text)).toBeLessThan(65_536);
    expect(text).toMatch(/more did not fit here.*## Cost/s);
  }
});

test('ordinary words stay as they are', () => {
  const text = "Don't re-read the file (it's 1.5 MB), a > b. Größe: 大きい!";
  expect(inert(text)).toBe(text);
});

test('a call, and the scope of a commit, keep their brackets together', () => {
  const text = 'feat(cart)!: call total(), add(a, b) and (also sum(x))';
  expect(inert(text)).toBe(text);
  expect(inert('fix(ui/list): call to_text(x).')).toBe('`fix(ui/list)`: call `to_text(x)`.');
});

const ACTIVE = [
  '@octocat',
  'Fixes #12',
  'closes GH-12',
  'a/b#12',
  'https://a.invalid/b',
  'www.a.invalid',
  'a@b.invalid',
];
const MARKS = [
  '`',
  '``',
  '```',
  '\n',
  '\n\n',
  ' ',
  '\\',
  '*',
  '_',
  '~~',
  '[x](y)',
  '![',
  ']',
  '<img src=x>',
  '<!--',
  '# ',
];
const MORE = [
  '- [ ] ',
  '1. ',
  '> ',
  '|',
  '&#64;a',
  '[^1]',
  ':tada:',
  '$x$',
  'deadbeef',
  '\0',
  '\u202e',
  '(',
  ')',
  '"',
  'a',
];

test.skipIf(spawnSync('cmark-gfm', ['--version']).status !== 0)("cmark-gfm: others' text stays text", () => {
  const extensions = ['footnotes', 'table', 'strikethrough', 'autolink', 'tasklist'].flatMap((name) => ['-e', name]);
  const outsideCode = (run) =>
    execFileSync('cmark-gfm', ['--unsafe', ...extensions], { input: reportText(run), encoding: 'utf8' })
      .replace(/<pre>.*?<\/pre>/gs, '<pre>')
      .replace(/<code>.*?<\/code>/gs, '');
  const tagsOf = (html) => html.match(/<[^>]*>/g);
  const usual = [false, true].map((completes) => tagsOf(outsideCode(runSaying('word', 1, completes))));
  const hostile = fc.string({ unit: fc.constantFrom(...ACTIVE, ...MARKS, ...MORE), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(hostile, fc.boolean(), (text, completes) => {
      const html = outsideCode(runSaying(text, 1, completes));
      expect(tagsOf(html)).toEqual(usual[Number(completes)]);
      expect(html).not.toMatch(/[@#$`]|GH-\d|:\/\/|:tada:|deadbeef/);
    }),
    { seed: 13, numRuns: 60 },
  );
});

test("a plan outside the repository is named without the user's folders", () => {
  const file = '/home/me/shop/PLAN.md';
  const opened = { plan: { file, items: [], ids: 0 } };
  const text = reportText(runOf([], { request: `Work through the plan in ${file}.`, opened }));
  expect(text).toContain('Work through the plan in PLAN.md.');
  expect(text).not.toContain('/home/me');
});
