// What git ignored stays out of git's objects, through real rounds with no host and no sandbox.

import { execFileSync } from 'node:child_process';
import { renameSync, symlinkSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { parseContract } from '../../src/config/contract.ts';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { audit, open, seal, start } from '../../src/loop/round.ts';
import { handle } from '../../src/loop/session/dispatch.ts';
import { endTurn } from '../../src/loop/session/turn-end.ts';
import { verify } from '../../src/loop/verify.ts';
import { findProject } from '../../src/project/project.ts';
import { abandon } from '../../src/recovery/abandon.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { identify } from '../../src/system/liveness.ts';
import { Fixture } from '../support/fixture.ts';
import { policyFile } from '../support/recorded-run.ts';

const SECRET = 'TOKEN=hush\n';
const unconfined = (argv) => argv;

async function story(files, prepare = (_: Fixture) => {}) {
  const fixture = new Fixture({ 'AGENTS.md': policyFile('{ review: never, repairs: 0 }'), ...files });
  prepare(fixture);
  const project = await findProject(fixture.repo);
  const turn = { session: 's', id: 't', dir: '', host: identify(process.pid) };
  const session = {
    mayWrite: () => () => true,
    project,
    turn,
    unattended: false,
    sandbox: () => unconfined,
    objective: () => undefined,
  };
  const state = () => project.store.latest();
  const change = (work) => (typeof work === 'function' ? work() : fixture.write(work));
  let n = 0;
  return {
    ...{ fixture, project, state },
    /** Gives the round's audit. Each round also adds a file of its own. */
    async round(work = {}, ...waived) {
      const name = `e${++n}`;
      const first = state()?.status === 'open' ? {} : { goal: 'Work', done: [{ run: 'true' }] };
      const may_change = Object.fromEntries(waived.map((subject) => [subject, 'Asked for']));
      const contract = parseContract(JSON.stringify({ ...first, step: name, accept: [{ judge: 'Done' }], may_change }));
      const { run } = await open(session, contract);
      await seal(session, run, contract, name);
      await start(session, run, { agent: name, transcript: null, caches: [] });
      fixture.write({ [name]: name });
      change(work);
      await audit(session, run, name, 'Done.');
      expect(state().round).toMatchObject({ agent: name, verdict: 'pass' });
      return state().round.audit;
    },
    /** The user works between two turns. */
    async user(work) {
      await endTurn(project, 's');
      change(work);
      const event = { kind: 'prompt', hook: 'prompt', session: 's', agent: null, transcript: null };
      await handle(project, CODEX, { ...event, turn: `t${n}`, text: 'Go on' });
    },
    rollBack: async (round) => applyRollback(project, await planRollback(project, round)),
    checkpoint: () => fixture.git('ls-tree', '-r', '--name-only', state().base.tree).split('\n'),
    hasLeaked: () =>
      execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], { cwd: fixture.repo }).includes(SECRET),
  };
}

const ENV = { '.gitignore': '.env*\n', '.env': SECRET };
const nested = (fixture) => {
  fixture.git('init', '-q', 'lib');
  fixture.write({ 'lib/.git/info/exclude': 'key\n', 'lib/key': SECRET });
};

test.each([
  ['removes .gitignore', '.env', ENV, { '.gitignore': null }],
  ['negates the rule further down', 'a/.env', { ...ENV, 'a/.env': SECRET }, { 'a/.gitignore': '!.env\n' }],
  ['removes a .gitignore that ignores itself', 'v/k', { 'v/.gitignore': '*', 'v/k': SECRET }, { 'v/.gitignore': null }],
  ['negates info/exclude', 'k', {}, { '.gitignore': '!k' }, (f) => f.write({ '.git/info/exclude': 'k', k: SECRET })],
  ["removes a nested repository's .git", 'lib/key', {}, { 'lib/.git': null }, nested],
  ['cuts the rules off with git init', 'a/.env', { ...ENV, 'a/.env': SECRET }, (f) => f.git('init', '-q', 'a')],
  [
    'moves the folder from under the rule',
    'conf/k',
    { '.gitignore': '/config/k', 'config/k': SECRET },
    (f) => renameSync(f.path('config'), f.path('conf')),
  ],
])(
  'a round that %s exposes a file to no later round, and no rollback deletes it',
  async (_, path, files, work, more) => {
    const run = await story(files, more);
    const { withheld, flags } = await run.round(
      typeof work === 'function' ? () => work(run.fixture) : work,
      ...['.gitignore', 'v/.gitignore', 'config'],
    );
    expect(withheld).toEqual([path]);
    expect(flags).toContainEqual(expect.stringContaining(`git no longer ignores ${path}:`));
    expect((await run.round({}, '**', '*', '.', 'a', 'conf', 'lib', `${path}*`)).withheld).toEqual([path]);
    await run.rollBack(1);
    expect((await verify(run.project, run.state(), unconfined)).audit.withheld).toEqual([path]);
    await run.rollBack(0);
    expect([run.hasLeaked(), run.fixture.read(path)]).toEqual([false, SECRET]);
  },
);

test('a file that a round stages stays out until it is committed', async () => {
  const run = await story(ENV);
  expect((await run.round(() => run.fixture.git('add', '-f', '.env'))).withheld).toEqual(['.env']);
  await run.round();
  expect(run.checkpoint()).not.toContain('.env');
  run.fixture.git('commit', '-qm', 'Mine');
  await run.round();
  expect(run.checkpoint()).toContain('.env');
});

test('a staged file whose folder has become a link is gone, and stops no snapshot', async () => {
  const run = await story(ENV);
  const { withheld } = await run.round(() => {
    run.fixture.write({ '.gitignore': '', '.env': null, 'a/.env': '' });
    run.fixture.git('add', 'a');
    run.fixture.write({ a: null });
    symlinkSync('.', run.fixture.path('a'));
  }, '.env');
  expect([withheld, run.checkpoint().includes('a')]).toEqual([undefined, true]);
});

test('a new run takes in nothing that the last one withheld, and all that it let in', async () => {
  const run = await story({ '.gitignore': '.env\nlib/\n', '.env': SECRET, 'lib/a.js': '' });
  await run.round({ '.gitignore': null }, 'lib');
  await abandon(run.project);
  run.fixture.write({ '.env': `${SECRET}A=1` });
  expect((await run.round({ 'lib/b.js': '' })).withheld).toEqual(['.env']);
  expect(run.checkpoint()).toEqual(['AGENTS.md', 'e1', 'e2', 'lib/a.js', 'lib/b.js']);
  expect(run.hasLeaked()).toBe(false);
});

test('a rule that the manager removes just before the run opens still holds', async () => {
  const run = await story(ENV);
  await run.user({});
  await setTimeout(20);
  run.fixture.write({ '.gitignore': '' });
  expect([(await run.round()).withheld, run.hasLeaked()]).toEqual([['.env'], false]);
});

test('a waiver that names a file lets it in, and a rollback still leaves it', async () => {
  const run = await story({ ...ENV, '.env.test': 'A=1', '.env.ci': SECRET, '.gitignore': '.env*\n' });
  const { withheld, flags } = await run.round({ '.gitignore': '.env.ci\n' }, './.env.test', '.env.ci');
  expect(withheld).toEqual(['.env']);
  expect(flags).toContain('waived by "./.env.test" (Asked for): git ignored .env.test until now');
  expect([run.checkpoint().includes('.env.test'), run.hasLeaked()]).toEqual([true, false]);
  await run.rollBack(0);
  expect(run.fixture.read('.env.test')).toBe('A=1');
  expect((await run.round({ '.gitignore': '' })).withheld).toEqual(['.env', '.env.ci', '.env.test']);
});

describe('a file that is made later', () => {
  test('is withheld by a rule that the run began with, unless a `!` rule names it', async () => {
    const run = await story({ '.gitignore': '.env*\n' });
    await run.round({ '.gitignore': '!.env.example\n', '.env.example': 'TOKEN=' });
    await run.user({ '.env.local': SECRET });
    expect((await run.round()).withheld).toEqual(['.env.local']);
    expect([run.checkpoint().includes('.env.example'), run.hasLeaked()]).toEqual([true, false]);
  });

  test('is withheld by a rule of an earlier round, and a large folder is named once', async () => {
    const run = await story({});
    await run.round({ '.gitignore': '.env\nout/\n' });
    await run.user({ '.env': SECRET });
    const built = Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`out/js/${at}`, SECRET]));
    await run.round({ '.gitignore': '', ...built });
    expect((await run.round()).withheld).toEqual(['.env', 'out/']);
    expect(run.hasLeaked()).toBe(false);
  });
});

describe("the user's own edit of .gitignore", () => {
  const files = { '.gitignore': '.env\nlib/\n', '.env': SECRET, 'lib/a.js': '' };

  test('lets in what it exposes, as their change, and nothing that a round exposed', async () => {
    const run = await story(files);
    await run.round({ '.gitignore': 'lib/\n' });
    await run.user({ '.gitignore': '*.tmp\n' });
    expect(run.checkpoint()).toContain('lib/a.js');
    const { changes, withheld } = await run.round({ 'lib/b.js': '' });
    expect([changes.map(({ path }) => path), withheld]).toEqual([['e2', 'lib/b.js'], ['.env']]);
    expect(run.hasLeaked()).toBe(false);
  });

  test('counts between two runs too', async () => {
    const run = await story(files);
    await run.round();
    await endTurn(run.project, 's');
    await abandon(run.project);
    run.fixture.write({ '.gitignore': '.env\n' });
    expect((await run.round()).withheld).toBeUndefined();
    expect(run.checkpoint()).toContain('lib/a.js');
  });
});
