// No copy is more readable than its original: neither git's object, nor a file that a rollback brings back.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { snapshot } from '../../src/git/snapshot.ts';
import { abandon } from '../../src/recovery/abandon.ts';
import { planPrune, prune } from '../../src/recovery/prune.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { setAside } from '../../src/recovery/set-aside.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { filesOfTree, RecordedRun, undoRollback } from '../support/recorded-run.ts';
import { scratch } from '../support/scratch.ts';

afterEach(() => vi.useRealTimers());

const MODES = { key: '600', shared: '640', vault: '700', 'vault/note': '644', open: '644' };
const modesIn = (fixture, names = Object.keys(MODES)) =>
  Object.fromEntries(names.map((name) => [name, (statSync(fixture.path(name)).mode & 0o777).toString(8)]));

function withPrivateFiles() {
  const fixture = new Fixture({ a: '' });
  fixture.write({ key: 'hush 1', shared: 'hush 2', 'vault/note': 'hush 3', open: 'for all' });
  for (const [name, mode] of Object.entries(MODES)) chmodSync(fixture.path(name), mode);
  return fixture;
}

function objectsIn(fixture, objects = fixture.path('.git/objects')) {
  const env = { ...fixture.env, GIT_OBJECT_DIRECTORY: objects };
  const options = { cwd: fixture.repo, env, encoding: 'latin1', stdio: 'pipe' } as const;
  return execFileSync('git', ['cat-file', '--batch-all-objects', '--batch'], options);
}

/** All that git gets out of the files that others may read. */
function seenByOthers(fixture) {
  const copy = join(scratch(), 'objects');
  cpSync(fixture.path('.git/objects'), copy, { recursive: true, filter: (path) => (statSync(path).mode & 0o004) > 0 });
  return objectsIn(fixture, copy);
}

test("others cannot read a private file's object, before or after `git gc`", async () => {
  const fixture = withPrivateFiles();
  const run = await RecordedRun.open(fixture);
  await run.round('pass', { key: 'hush 4' });
  for (const step of ['fsck', 'gc', 'fsck']) {
    fixture.git(step);
    expect(seenByOthers(fixture).match(/hush|for all/g)).toEqual(['for all']);
  }
  expect(filesOfTree(fixture, run.state.base.tree)).toMatchObject({ key: 'hush 4', 'vault/note': 'hush 3' });
});

test('private packs are merged, and prune and a purge drop only what nothing needs', async () => {
  const fixture = withPrivateFiles();
  const run = await RecordedRun.open(fixture);
  for (let version = 0; version < 21; version++) {
    fixture.write({ key: `hush v${version}` });
    await snapshot(run.project.repo);
  }
  expect(readdirSync(fixture.path('.git/objects/pack')).length).toBeLessThan(10);
  expect(filesOfTree(fixture, run.state.baseline.tree).key).toBe('hush 1');

  fixture.git('add', 'shared');
  fixture.git('commit', '-qm', 'Mine');
  await abandon(run.project);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * 86_400_000 });
  await prune(run.project, await planPrune(run.project, true));
  vi.useRealTimers();
  const secrets = () =>
    objectsIn(fixture)
      .match(/hush \w+/g)
      .sort();
  expect(secrets()).toEqual(['hush 2', 'hush 3', 'hush v20']);
  await RecordedRun.open(fixture);
  fixture.git('multi-pack-index', 'write');
  await kit(fixture, ['uninstall', '--yes', '--purge']);
  expect(secrets()).toEqual(['hush 2']);
  fixture.git('fsck');
});

const rollBack = async ({ project }) => applyRollback(project, await planRollback(project, 0));
const GONE = { key: null, shared: null, vault: null, open: null };

test.each([
  ['a rollback', 'removed', {}, rollBack],
  ['a rollback', 'made anew for all to read', { key: '', shared: '', 'vault/note': '', open: '' }, rollBack],
  ['`from: verified`', 'removed', {}, ({ project, state }) => setAside(project, state, () => true)],
])('%s brings back the permissions of what a round has %s', async (_, __, anew, goBack) => {
  const run = await RecordedRun.open(withPrivateFiles());
  await run.round('fail', () => {
    run.fixture.write(GONE);
    run.fixture.write(anew);
  });
  await goBack(run);
  expect([modesIn(run.fixture), run.fixture.read('key')]).toEqual([MODES, 'hush 1']);
});

test('an undo brings back the permissions that were set after the last snapshot', async () => {
  const run = await RecordedRun.open({ a: '' });
  await run.round('pass', { 'new/key': 'hush' });
  chmodSync(run.fixture.path('new'), '700');
  chmodSync(run.fixture.path('new/key'), '600');
  await rollBack(run);
  await undoRollback(run.project);
  expect(modesIn(run.fixture, ['new', 'new/key'])).toEqual({ new: '700', 'new/key': '600' });
});
