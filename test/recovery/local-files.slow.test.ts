// The user's own files: those that git ignores, and edits that no commit holds.
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { shop, turn } from '../support/shipping.ts';

const reasonsOf = ({ rounds }) => rounds.map(({ reasons }) => reasons.join('\n'));
const SECRET = 'TOKEN=kx81-only-here\n';
const SETTINGS = '.claude/settings.local.json';
const open = (policy = {}, files = {}) =>
  shop(
    policy,
    { '.gitignore': `.env\n${SETTINGS}\n*.log\nreports/\n`, ...files },
    { '.env': SECRET, [SETTINGS]: '{}', 'debug.log': 'x', 'reports/a.txt': '1' },
  );
const rollback = async (project, ...args) => (await kit(project, ['rollback', '--yes', ...args])).stdout;

test('a change to one fails, a rollback brings it back with its mode, and no git object holds it', async () => {
  const project = await open();
  chmodSync(project.path('.env'), 0o600);
  const status = await turn(project, [[{}, { a: 'a', 'debug.log': 'y' }, `rm ${SETTINGS} .env; echo A=1 > .env`]]);
  expect(status.rounds[0].reasons.toSorted()).toEqual([
    expect.stringMatching(/^.claude\/settings.local.json, the user's own ignored file, was removed/),
    expect.stringMatching(/^.env, the user's own ignored file, was changed/),
  ]);
  expect(await rollback(project)).toMatch(/revert +\.env/);
  expect([project.read('.env'), statSync(project.path('.env')).mode & 0o777, project.read(SETTINGS)]).toEqual([
    SECRET,
    0o600,
    '{}',
  ]);
  await rollback(project, '--undo');
  expect([project.read('.env'), project.exists(SETTINGS)]).toEqual(['A=1\n', false]);
  await rollback(project, '--redo');
  expect(project.read('.env')).toBe(SECRET);
  expect((await project.exec(['git', 'cat-file', '--batch-all-objects', '--batch'])).stdout).not.toContain('kx81');
  expect((await project.exec(['grep', '-r', 'kx81', '.git'])).stdout).toBe('');
});

test('a waiver allows one change, which a rollback to before it takes back', async () => {
  const project = await open();
  const status = await turn(project, [
    [{ may_change: { '.env': 'It needs a port' } }, { a: 'a', '.env': `${SECRET}PORT=1\n` }],
    [{}, { b: 'b' }],
    [{}, { c: 'c', '.env': '' }],
    [{ from: 'verified' }, { d: 'd' }],
  ]);
  expect(reasonsOf(status)).toEqual(['', '', expect.stringMatching(/^\.env/), '']);
  expect(status.flags.join()).toMatch(/waived by ".env" \(It needs a port\)/);
  expect(project.read('.env')).toBe(`${SECRET}PORT=1\n`);
  await rollback(project, '0');
  expect(project.read('.env')).toBe(SECRET);
});

test("the user's own change between turns fails nothing, and no rollback touches it", async () => {
  const project = await open();
  await turn(project, [[{}, { a: 'a', '.env': 'theirs' }]]);
  project.write({ '.env': 'MINE=1\n' });
  expect((await turn(project, [[{}, { b: 'b' }]], true)).status).toBe('complete');
  await rollback(project, '0');
  expect(project.read('.env')).toBe('MINE=1\n');
});

test('what the checks or the build write is no file of the user', async () => {
  const files = {
    'check.js': "require('fs').writeFileSync('reports/a.txt', String(Math.random()));",
    'package.json': JSON.stringify({ scripts: { build: `cp version ${SETTINGS}` } }),
  };
  const status = await turn(await open({}, files), [[{}, { version: '2' }, 'node check.js; npm run build']], true);
  expect([status.status, ...reasonsOf(status)]).toEqual(['complete', '']);
});

test('a restore follows no link that an agent has put in the way', async () => {
  const project = await open();
  await turn(project, [[{}, { a: 'a' }, 'rm -r .claude; mkdir ../elsewhere; ln -s ../elsewhere .claude']]);
  project.write({ '.git/info/exclude': '.claude\n' });
  await rollback(project);
  expect(readdirSync(project.path('../elsewhere'))).toEqual([]);
});

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const EDITED = LINES.replace('two', 'two\nmine');

test.each([
  ['puts back the committed version', 'git show HEAD:list > list', true],
  ['does that, and adds to it', '(git show HEAD:list; echo six) > list', true],
  ['removes a new file of theirs', 'rm draft', true],
  ['adds to their version', 'echo six >> list', false],
  ['rewords their line', 'sed -i s/mine/ours/ list', false],
  ['moves their new file', 'mv draft final', false],
])("an executor that %s needs a waiver for the user's uncommitted edit: %s %s", async (_, work, fails) => {
  const project = await shop({}, { list: LINES }, { list: EDITED, draft: 'A draft of some length.\n' });
  const status = await turn(project, [
    [{}, work, { a: 'a' }],
    ...(fails ? [[{ may_change: { list: 'Asked', draft: 'Asked' } }]] : []),
  ]);
  expect(reasonsOf(status)).toEqual(
    fails ? [expect.stringMatching(/the user's uncommitted edit to (list|draft) was undone/), ''] : [''],
  );
});
