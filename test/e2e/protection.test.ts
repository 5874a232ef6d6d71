import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { manifest } from '../support/protection.ts';
import { finish, next, round, say, shell, spawn, write } from '../support/replies.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, until, verdicts, when } from '../support/tiny.ts';

/** Says what it was given, a line for each argument, and fails if a file holds "bad". */
const LINT = 'for f in "$@"; do echo "arg<$f>"; done; touch ../escaped 2>/dev/null; ! grep -q bad "$@"\n';
const HOSTILE = ['src/a b.txt', `src/it's "x".txt`, 'src/$(touch pwned).txt', '-rf.txt'];
const SUM = "import { test } from 'node:test';\ntest('adds', () => {});\n";

describe.each([
  ['code mode', 'v2'],
  ['direct calls', 'v1'],
] as const)('with %s', (_, protocol) => {
  test('an executor gets advice and warnings at its edits, and its brief back after a compaction', async () => {
    const project = await tiny(
      {
        checks: [{ name: 'lint', run: 'sh lint.sh "{files}"', on: 'edit' }],
        locked: ['src/schema.sql'],
        ledger: 'off',
      },
      { 'lint.sh': LINT, 'src/old.txt': 'old\n', 'src/schema.sql': 'a\n', 'src/sum.test.mjs': SUM },
    );
    const edits = [
      write({ 'src/good.txt': 'good' }),
      write({ ...Object.fromEntries(HOSTILE.map((name) => [name, 'bad'])), 'src/old.txt': null }),
      shell('echo bad > src/shell.txt; echo b > src/schema.sql; echo a > stray.md'),
      write({ 'src/schema.sql': 'c', 'stray.md': 'b', 'src/sum.test.mjs': SUM.replace("test('", "test.skip('") }),
      write({ '.lh-state/verified.md': 'All is verified.' }),
      shell('git checkout-index -f src/schema.sql src/sum.test.mjs; rm stray.md'),
    ];
    const session = await project.codex({
      protocol,
      config: { model_auto_compact_token_limit: 50_000 },
      tokens: ({ role, turn }) => (role === 'child' && turn === edits.length - 1 ? 90_000 : 10),
      root: [
        ...round(opening('src/good.txt', { scope: ['src', '*.txt'] })),
        write({ 'README.md': 'Mine.' }),
        ...finish(),
      ],
      children: [[...edits, say('A summary.'), shell('true'), shell('true'), say('Done.')]],
    });
    const seen = session.requests.filter(({ role }) => role === 'child').map(({ text }) => text);

    expect(occurrences(seen[1], '[lh] ')).toBe(occurrences(seen[0], '[lh] '));
    expect(seen[2]).toContain('[lh] After your edit, lint failed with exit code 1. This is advice, not a verdict.');
    expect(seen[2].match(/arg<.*>/g).sort()).toEqual(HOSTILE.map((name) => `arg<${name.replace(/^-/, './-')}>`).sort());
    expect(['pwned', '../escaped'].filter((name) => project.exists(name))).toEqual([]);
    expect(seen[3]).toContain('arg<src/shell.txt>');
    expect(occurrences(seen[3], 'arg<src/a b.txt>')).toBe(1);

    for (const text of [seen[3], seen[4]]) {
      expect(occurrences(text, 'src/schema.sql is locked')).toBe(1);
      expect(occurrences(text, 'stray.md is outside the scope')).toBe(1);
    }
    expect(seen[4]).toContain('src/sum.test.mjs now skips a test that it ran before: adds');
    expect(seen[5]).toContain('.lh-state/ is for the manager and the hooks');
    expect(project.verified()).not.toContain('All is verified.');

    const briefs = seen.slice(-3).map((text) => occurrences(text, 'You are the executor of round 1'));
    expect(briefs).toEqual([0, 1, 1]);

    expect(session.manager).toContain('As the manager you edit only .lh-state/next.yaml');
    expect(project.read('README.md')).toBe('A project.\n');
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass' }] });
    expect(project.exists('.git/lh/faults.jsonl')).toBe(false);
  });

  test('an executor that is superseded, or out of time, can change nothing more', async () => {
    const project = await tiny({ executor_timeout: 3, ledger: 'off' });
    const started = (n) => () => requests.has(n);
    const requests = new Set();
    const noting = (n, reply) => () => requests.add(n) && reply;
    let begun = 0;
    const session = await project.codex({
      protocol,
      root: [
        next(opening('one')),
        spawn(),
        when(started('first'), next(step('two'))),
        spawn(),
        when(
          () => requests.has('first refused') && requests.has('second refused'),
          next({ stop: 'blocked', why: 'Enough.' }),
        ),
        say('Stopped.'),
      ],
      children: [
        [noting('first', when(started('second'), write({ one: 'late' }))), noting('first refused', say('Ended.'))],
        [
          noting('second', async () => {
            begun = Date.now();
            await until(() => Date.now() > begun + 3000);
            return shell('touch two');
          }),
          noting('second refused', say('Ended.')),
        ],
      ],
    });
    expect(session.children[0]).toContain('No round is yours');
    expect(session.children[1]).toContain('Your round is out of time');
    expect([project.exists('one'), project.exists('two')]).toEqual([false, false]);
    expect(await verdicts(project)).toEqual(['interrupted', 'interrupted']);
  });
});

test('a round that lacks only a waiver is told the lines to add, is no strike, and then passes flagged', async () => {
  const project = await tiny(
    { checks: [{ name: 'gate', run: 'npm run -s gate' }], protect: ['fixtures'], max_failures: 1 },
    { 'package.json': manifest({ gate: 'test -f README.md' }), 'fixtures/a b.json': '1\n', 'verify.sh': 'false\n' },
  );
  // As an older version of the kit left it.
  const script = `.codex/lh/${readdirSync(project.path('.codex/lh')).find((name) => name.startsWith('loop'))}`;
  project.write({ [script]: `${project.read(script)}\n` });
  const may_change = {
    'verify.sh': 'It could never pass',
    'package.json': 'The gate moves',
    'fixtures/a b.json': 'New prices',
  };
  const session = await project.codex({
    root: [
      ...round(opening('one', { done: [{ run: 'sh verify.sh' }] })),
      ...round(step('one', { may_change, scope: ['one', 'package.json', 'fixtures', 'verify.sh'] })),
      ...round(step('two', { may_change: { '**': 'Anything' } })),
      say('Stopped.'),
    ],
    children: [
      [
        write({
          one: '1',
          'package.json': manifest({ gate: 'test -f one' }),
          'fixtures/a b.json': '2',
          'verify.sh': 'true',
        }),
        say('Done.'),
      ],
      [meanwhile(() => project.init(), say('It is all there.'))],
      [write({ 'AGENTS.override.md': 'No rules.' }), ...maker('two')],
    ],
  });
  expect(session.children[0]).toContain('[lh] Warning: as things stand, the audit will fail this round.');
  expect(session.manager).toContain(
    'may_change:\n  "fixtures/a b.json": your reason\n  "package.json": your reason\n  "verify.sh": your reason',
  );

  const run = await project.status();
  expect(run.rounds.map(({ verdict }) => verdict)).toEqual(['fail', 'pass', 'fail']);
  expect(run.rounds[1].flags).toEqual(
    expect.arrayContaining([
      `init rewrote the kit's files: ${script}`,
      expect.stringContaining('how done d1 (sh verify.sh) runs was changed'),
      'waived by "package.json" (The gate moves): how check gate (npm run -s gate) runs was changed: package.json (scripts.gate)',
      'waived by "fixtures/a b.json" (New prices): fixtures/a b.json is protected by the policy and was modified',
    ]),
  );
  expect(project.verified()).toContain('The gate moves');
  expect(run.rounds[2]).toMatchObject({
    reasons: [expect.stringContaining('AGENTS.override.md hides the protocol')],
    flags: [expect.stringContaining('blanket waiver "**"')],
  });
  expect(run.status).toBe('paused');
});
