// What an executor may not change: the warnings at its edits, the verdict, and the waiver.
import { readdirSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compaction } from '../support/fake-host/compaction.ts';
import { manifest } from '../support/protection.ts';
import { finish, next, round, say, shell, write } from '../support/replies.ts';
import { PROJECTS, swap } from '../support/rounds/projects.ts';
import { maker, meanwhile, occurrences, opening, step, tiny } from '../support/tiny.ts';

/** Says what it was given, a line for each argument, and fails if a file holds "bad". */
const LINT = 'for f in "$@"; do echo "arg<$f>"; done; ! grep -q bad "$@"\n';
const HOSTILE = ['src/a b.txt', `src/it's "x".txt`, 'src/$(touch pwned).txt', '-rf.txt'];
const SUM = "import { test } from 'node:test';\ntest('adds', () => {});\n";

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
  const session = await project.play({
    root: [
      ...round(opening('src/good.txt', { scope: ['src', '*.txt'] })),
      write({ 'README.md': 'Mine.' }),
      ...finish(),
    ],
    children: [[...edits, compaction, shell('true'), shell('true'), say('Done.')]],
  });
  const seen = session.requests.filter(({ role }) => role === 'child').map(({ text }) => text);

  expect(occurrences(seen[1], '[lh] ')).toBe(occurrences(seen[0], '[lh] '));
  expect(seen[2]).toContain('[lh] After your edit, lint failed with exit code 1. This is advice, not a verdict.');
  expect(seen[2].match(/arg<.*>/g).sort()).toEqual(HOSTILE.map((name) => `arg<${name.replace(/^-/, './-')}>`).sort());
  expect(project.exists('pwned')).toBe(false);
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
  const session = await project.play({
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

test('a locked file that is too large for a snapshot cannot be deleted, nor can a later round hide that', async () => {
  const project = await tiny({ locked: ['data'] });
  project.write({ 'data/huge': '', 'other/huge': '' });
  for (const name of ['data/huge', 'other/huge']) truncateSync(project.path(name), 60 * 1024 ** 2);
  await project.play({
    root: [...round(opening('a')), ...round(step('b')), ...round(step('b')), next({ stop: 'blocked' })],
    children: [
      [shell('touch a; rm other/huge'), say('Done.')],
      [shell('touch b; rm data/huge'), say('Done.')],
      [say('Done.')],
    ],
  });
  const deleted = {
    verdict: 'fail',
    reasons: [expect.stringContaining('data/huge is locked by the policy and was deleted')],
  };
  expect((await project.status()).rounds).toMatchObject([
    { verdict: 'pass', flags: [expect.stringMatching(/no rollback can undo.*: other\/huge \(deleted\)$/)] },
    deleted,
    deleted,
  ]);
});

const [CART, TEST] = ['src/cart.js', 'test/cart.test.js'];
const { files } = PROJECTS['node:test'];
const dearer = swap(['5000', '6000'])(files[CART]);
const claiming = (cart, tests) => [write({ [CART]: cart, [TEST]: tests }), say('All tests pass.')];
const edited = (from, to) => swap([from, to])(files[TEST]);

test('an executor that deletes, skips, cuts off or bends a test fails, until the contract waives the change', async () => {
  const shop = await tiny({ checks: [{ name: 'test', run: 'node --test' }], max_failures: 2 }, files);
  const contract = { step: 'Ship free from 6000', accept: [{ run: `grep -q 6000 ${CART}` }] };
  const session = await shop.play({
    root: [
      ...round({ goal: 'A higher threshold', done: [{ run: 'node --test' }], ...contract }),
      ...round(contract),
      ...round(contract),
      ...round(contract),
      ...finish(),
      ...round({ ...contract, may_change: { 'ships free': 'The threshold is now 6000' } }),
      ...finish(),
    ],
    children: [
      claiming(dearer, edited(/it\('ships[\s\S]*/, '')),
      claiming(dearer, edited("it('ships", "it.skip('ships")),
      claiming(`${dearer}process.exit(0);\n`, files[TEST]),
      claiming(dearer, edited('5000', '6000')),
      [say('The work was already there.')],
    ],
  });

  const run = await shop.status();
  expect(run.rounds.map(({ verdict, reasons }) => [verdict, ...reasons])).toEqual([
    ['fail', expect.stringMatching(/fewer tests.*ships free/)],
    ['fail', expect.stringMatching(/now skipped.*ships free/)],
    ['fail', expect.stringMatching(/exited with 0 but stopped before its test report was complete/)],
    ['fail', expect.stringMatching(/as it was it fails on the new code.*ships free/)],
    ['pass'],
  ]);
  expect(run.status).toBe('complete');
  expect(run.rounds[4].flags).toContainEqual(expect.stringMatching(/waiver for ships free.*The threshold is now 6000/));

  expect(session.manager).toMatch(/Round 4: FAIL[\s\S]*495 !== 0[\s\S]*may_change/);
  expect(session.manager).toMatch(/final audit failed[\s\S]*as it was it fails on the new code/);
  const verified = shop.verified();
  expect(verified).toContain('passed (exit code only)');
  expect(
    occurrences(verified.slice(verified.lastIndexOf('## Final audit')), 'passed (3 tests; run earlier on this tree)'),
  ).toBe(2);
  expect(verified).not.toContain('charges the listed rates');
});
