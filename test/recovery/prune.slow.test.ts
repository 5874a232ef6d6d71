import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { abandon } from '../../src/recovery/abandon.ts';
import { planPrune, prune } from '../../src/recovery/prune.ts';
import { planRollback } from '../../src/recovery/rollback.ts';
import { spaceInUse } from '../../src/recovery/space.ts';
import { keepTemporary, temporaryFolder } from '../../src/workspace/temporary.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { RecordedRun } from '../support/recorded-run.ts';

const KB = 1024;
const DAY_MS = 86_400_000;

afterEach(() => vi.useRealTimers());

function leave(path, bytes = 1, daysAgo = 0) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'x'.repeat(bytes));
  utimesSync(path, new Date(), new Date(Date.now() - daysAgo * DAY_MS));
  return path;
}

const runsWithRefs = (fixture) =>
  [...new Set(fixture.git('for-each-ref', 'refs/lh').match(/(?<=refs\/lh\/)[^/]+/g))].sort();

test("prune takes old runs' refs and logs, never the unfinished run's or another worktree's, and says what gc can free", async () => {
  const fixture = new Fixture({ committed: randomBytes(300 * KB) });
  const old = await RecordedRun.open(fixture);
  await old.round('fail', { attempt: randomBytes(100 * KB), shared: randomBytes(200 * KB) });
  await abandon(old.project);
  fixture.write({ attempt: null });
  const current = await RecordedRun.open(fixture);
  fixture.git('worktree', 'add', '-q', '../linked');
  const other = await RecordedRun.open(fixture, '../linked');
  await abandon(other.project);
  const { project } = current;
  const { store, repo } = project;
  const going = [
    leave(join(store.logs(old.id), 'a.log'), 50 * KB),
    leave(join(store.folder(old.id), 'self-ignoring/.venv/.gitignore')),
    leave(join(repo.privateDir, 'x.0a.tmp'), 1, 2),
    leave(join(repo.privateDir, 'prompts/s1.json'), 1, 31),
  ];
  const staying = [
    leave(join(store.logs(current.id), 'a.log')),
    leave(join(repo.privateDir, 'y.0a.tmp')),
    leave(join(repo.privateDir, 'prompts/s2.json'), 1, 3),
  ];
  const before = await spaceInUse(project);
  expect(before.runs).toBe(2);
  expect(Math.round(before.bytes / (50 * KB))).toBe(7);

  expect((await kit(fixture, ['prune', '--dry-run'])).stdout).toContain('Would prune 1 run');
  expect(going.filter(existsSync)).toEqual(going);
  const { stdout } = await kit(fixture, ['prune', '--all']);
  expect(stdout).toMatch(
    /Freed 50\.0 KB.*Removed 2 refs\. Git keeps their objects, up to 10\d\.\d KB.*it is unfinished/s,
  );
  expect([...going, ...staying].filter(existsSync)).toEqual(staying);
  expect(runsWithRefs(fixture)).toEqual([current.id, other.id].sort());
  expect(store.history(old.id).rounds).toHaveLength(1);
  const after = await spaceInUse(project);
  expect([after.runs, Math.round(after.bytes / (50 * KB))]).toEqual([1, 4]);

  await abandon(project);
  expect(await planPrune(project, false)).toMatchObject({
    runs: [],
    refs: [],
    kept: { id: current.id, why: 'latest' },
  });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 2 * DAY_MS });
  await prune(project, await planPrune(project, true));
  expect(runsWithRefs(fixture)).toEqual([other.id]);
  await expect(planRollback(project)).rejects.toThrow('have been pruned');

  fixture.git('worktree', 'remove', '--force', '../linked');
  await prune(project, await planPrune(project, false));
  expect(runsWithRefs(fixture)).toEqual([]);
});

test("a purge takes a removed worktree's refs and temporary folders, even with nothing else left to remove", async () => {
  const fixture = new Fixture({ a: '' });
  for (const name of ['gone', 'live']) fixture.git('worktree', 'add', '-q', `../${name}`);
  const [gone, live] = [await RecordedRun.open(fixture, '../gone'), await RecordedRun.open(fixture, '../live')];
  const { privateDir } = gone.project.repo;
  const cache = keepTemporary(privateDir, temporaryFolder(privateDir, 'cache'));
  fixture.git('worktree', 'remove', '../gone');
  expect((await planPrune(live.project, true)).refs).toEqual([]);
  expect((await kit(fixture, ['uninstall', '--yes', '--purge'])).stdout).toContain('checkpoints of 1 run');
  expect([runsWithRefs(fixture), existsSync(cache), fixture.exists('.git/lh')]).toEqual([[live.id], false, false]);
});

test('a run whose journal is damaged is not pruned, and one with no commit has a size', async () => {
  const fixture = new Fixture();
  fixture.write({ '.git': null, data: randomBytes(100 * KB) });
  fixture.git('init', '-q');
  const { project, id } = await RecordedRun.open(fixture);
  writeFileSync(project.store.journal(id), 'rubbish\n');
  expect(await planPrune(project, true)).toMatchObject({ runs: [], refs: [], kept: { why: 'unreadable' } });
  expect((await spaceInUse(project)).bytes).toBeGreaterThan(100 * KB);
});

test('abandon closes a live round first, changes no file, and is harmless twice', async () => {
  const run = await RecordedRun.open({ a: '0' });
  await run.start();
  run.fixture.write({ a: 'half done' });
  expect(await abandon(run.project)).toMatchObject({ outcome: 'abandoned', interrupted: 1 });
  expect(run.fixture.verified()).toMatch(/Round 1 — INTERRUPTED.*Run abandoned/s);
  expect(run.fixture.read('a')).toBe('half done');
  expect(await abandon(run.project)).toMatchObject({ outcome: 'nothing', run: { status: 'abandoned' } });
});
