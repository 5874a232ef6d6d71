import { chmodSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitsOf } from '../bench/replay/history.ts';
import { replay } from '../bench/replay/replay.ts';
import { Fixture } from '../support/fixture.ts';

const price = (cents: number) => ({ 'packages/price/index.js': `exports.price = ${cents};\n` });

const priceTest = (cents: number) => ({
  'test/price.test.js': `const { test } = require('node:test');
test('has its price', () => require('node:assert').equal(require('price').price, ${cents}));
`,
});

const LOGO = Uint8Array.of(0, 255, 13, 10);

/** A workspace, linked by its absolute path: a clone that kept the link would test the original's last commit. */
function history(): Fixture {
  const original = new Fixture({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    '.gitignore': 'node_modules\n',
    'AGENTS.md': 'Be brief.\n',
    'old/notes.txt': 'Notes.\n',
    'run.sh': 'true\n',
    ...price(5),
    ...priceTest(5),
  });
  mkdirSync(original.path('node_modules'));
  symlinkSync(original.path('packages/price'), original.path('node_modules/price'));
  chmodSync(original.path('run.sh'), 0o755);
  const commits = [
    { ...price(6), ...priceTest(6) },
    price(7),
    { ...price(6), 'logo.png': LOGO, old: null, 'AGENTS.md': 'Be kind.\n' },
  ];
  for (const files of commits) {
    original.write(files);
    original.commit();
  }
  return original;
}

test('a replay waives what is offered, starts afresh after a red commit, and leaves the original alone', async () => {
  const original = history();
  const index = readFileSync(original.path('.git/index'));
  const plan = {
    repo: original.repo,
    commits: commitsOf(original.repo, 'HEAD', 10),
    checks: ['node --test'],
    quick: true,
  };

  const { clone, commits, runs } = await replay(plan);

  expect(commits.map(({ rounds }) => rounds.map(({ verdict }) => verdict))).toEqual([
    ['fail', 'pass'],
    ['fail'],
    ['pass'],
  ]);
  expect(commits.map((row) => row.class)).toEqual([
    'right FAIL: behaviour changed',
    'right FAIL: red',
    expect.stringMatching(/ pass$/),
  ]);
  expect(commits.map(({ accept }) => accept)).toEqual([
    ['node --test test/price.test.js'],
    ['node --test'],
    ['node --test'],
  ]);
  expect(runs).toMatchObject([
    { passes: 1, final: { complete: true, reviewed: true } },
    { passes: 1, final: { complete: true, reviewed: true }, baseline: commits[1]?.id },
  ]);

  expect(realpathSync(join(clone, 'node_modules/price'))).toBe(join(clone, 'packages/price'));
  expect([...readFileSync(join(clone, 'logo.png'))]).toEqual([...LOGO]);
  expect(statSync(join(clone, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(statSync(join(clone, 'old'), { throwIfNoEntry: false })).toBeUndefined();
  expect(readFileSync(join(clone, 'AGENTS.md'), 'utf8')).toMatch(/^Be kind\.\n.*lh-policy/s);

  expect(readFileSync(original.path('.git/index'))).toEqual(index);
  expect(original.git('status', '--short', '--ignored')).toBe('!! node_modules/');
  expect(original.exists('.git/lh')).toBe(false);
});
