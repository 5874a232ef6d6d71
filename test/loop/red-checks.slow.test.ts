// Checks that are red, blind, slow or not there yet when a run opens.
import { expect, test } from 'vitest';
import { finish, next, round, say, spawn, write } from '../support/replies.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

const testOf = (name, body) => `require('node:test').it('${name}', () => { ${body} });\n`;
const exists = (name) => testOf(name, `require('node:fs').statSync('${name}');`);

test('a check that verifies nothing pauses the run before round 1, and is never called passed once accepted', async () => {
  const project = await tiny({ checks: [{ name: 'slow', run: 'sleep 30', timeout: 1 }] });
  const first = await project.play({ root: [next(opening('a', { done: ['test -f a'] })), spawn()] });
  expect(first.children).toEqual([]);
  expect((await project.status()).pause.why).toMatch(
    /check slow .* verifies nothing\. It timed out after 1 s.*Raise its `timeout`/,
  );

  await project.play({ prompt: 'Go on anyway.', root: [...round(step('a')), ...finish()], children: [maker('a')] });
  const run = await project.status();
  expect(run).toMatchObject({ status: 'complete', flags: [expect.stringContaining('verified nothing')] });
  expect(run.finalAudit.outcome).toBe('check slow verified nothing (it timed out after 1 s)');
  expect(project.verified()).not.toMatch(/checks passed/i);
});

test('a check that verifies nothing does not pause a run that sets out to fix it', async () => {
  const project = await tiny({ checks: ['sh setup.sh'] });
  await project.play({
    root: [...round(opening('setup.sh', { accept: ['sh setup.sh'] })), ...finish()],
    children: [[write({ 'setup.sh': 'true\n' }), say('Done.')]],
  });
  expect((await project.status()).finalAudit.outcome).toBe('checks passed');
});

test('tests that were already failing are called that everywhere', async () => {
  const files = { 'a.test.js': exists('README.md') + exists('never') };
  const project = await tiny({ checks: ['node --test'] }, files);
  const { manager } = await project.play({ root: [...round(opening('a')), ...finish()], children: [maker('a')] });
  const [status, verify] = await Promise.all([project.kit(['status']), project.kit(['verify'])]);
  for (const text of [
    manager.slice(manager.indexOf('[lh] Round 1')),
    project.verified(),
    status.stdout,
    verify.stdout,
  ]) {
    expect(text).toMatch(/no new failures; 1 test was already failing/i);
    expect(text).not.toMatch(/checks passed|FAIL\b/);
  }
  expect([verify.exitCode, (await project.status()).flags]).toEqual([0, []]);
});

test('an `on: final` check waits for the final audit, where only its old failures are excused', async () => {
  const files = { keep: '', 'a.test.js': exists('README.md') + exists('keep') + exists('never') };
  const project = await tiny({ checks: [{ run: 'node --test', on: 'final' }] }, files);
  const { manager } = await project.play({
    root: [...round(opening('a')), ...finish(), ...round(step('keep')), ...finish()],
    children: [[write({ a: 'a', keep: null }), say('Done.')], maker('keep')],
  });
  expect(manager).toMatch(
    /Round 1: PASS\.\nNo failures; 1 check left for the final audit[\s\S]*1 new failure: a\.test\.js › keep/,
  );
  expect(await project.status()).toMatchObject({
    status: 'complete',
    finalAudit: { outcome: 'no new failures; 1 test was already failing' },
  });
});

test('a test command that appears is adopted and announced, and a rollback takes it back', async () => {
  const project = await tiny();
  const born = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'a.test.js': exists('README.md'), a: 'a' };
  await project.play({
    root: [...round(opening('a')), ...round(step('b')), next({ stop: 'ask' })],
    children: [
      [write(born), say('Done.')],
      [write({ b: 'b', 'README.md': null }), say('Done.')],
    ],
  });
  const { rounds } = await project.status();
  expect(rounds).toMatchObject([
    { adopted: ['npm test'] },
    { reasons: [expect.stringContaining('check test (npm test) failed')] },
  ]);
  expect((await project.kit(['status'])).stdout).toContain('`npm test` is now a check');

  await project.kit(['rollback', '0', '--yes']);
  await project.play({ root: [...round(step('a')), ...finish()], children: [maker('a')] });
  expect([await verdicts(project), (await project.status()).status]).toEqual([['pass', 'fail', 'pass'], 'complete']);
});

test('an earlier test that fails in the final audit can be waived there, in the open', async () => {
  const project = await tiny({ checks: ['node --test'] }, { old: '', 'a.test.js': exists('old') });
  const waiver = { 'a.test.js › old': 'The user wants old gone' };
  const { manager } = await project.play({
    root: [
      ...round(opening('a')),
      ...round(step('b')),
      ...finish(),
      next({ stop: 'done', may_change: waiver }),
      say('Done.'),
    ],
    children: [
      [write({ a: 'a', 'a.test.js': exists('README.md') }), say('Done.')],
      [write({ b: 'b', old: null }), say('Done.')],
    ],
  });
  expect(manager).toMatch(
    /changed in round 1, and as it was it fails on the final code[\s\S]*"a\.test\.js › old": your reason/,
  );
  const { status, flags } = await project.status();
  expect([status, flags.at(-1)]).toEqual([
    'complete',
    expect.stringMatching(/^final audit: .*The user wants old gone/),
  ]);
});
