import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { appendJournal, readJournal } from '../../src/journal/file.ts';
import { RunStore } from '../../src/project/store.ts';
import { abandon } from '../../src/recovery/abandon.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { withLock } from '../../src/system/lock.ts';
import { program } from '../support/child.ts';
import { RecordedRun } from '../support/recorded-run.ts';
import { until } from '../support/tiny.ts';

const said = (text) => ({ type: 'said' as const, text });

async function setUp() {
  const run = await RecordedRun.open({ a: '0' });
  for (const text of ['one', 'two']) await run.record(said(text));
  const { privateDir } = run.project.repo;
  const path = run.project.store.journal(run.id);
  const rewrite = (change) => writeFileSync(path, change(readFileSync(path, 'utf8')));
  return { run, path, privateDir, rewrite, words: () => new RunStore(privateDir).latest()?.followUps };
}

const withStore = (source) =>
  program(`import { RunStore } from './src/project/store.ts';
    const store = new RunStore('.git/lh'), id = store.latestId(), word = process.argv[2];
    ${source}`);

describe('a write that is cut short', () => {
  test('at any byte costs that line alone, and the next write repairs the file', async () => {
    const { run, path, words } = await setUp();
    const whole = readFileSync(path);
    const start = whole.lastIndexOf(10, -2) + 1;
    for (let length = start; length <= whole.length; length += 1) {
      writeFileSync(path, whole.subarray(0, length));
      expect(words()).toEqual(length < whole.length - 1 ? ['one'] : ['one', 'two']);
    }
    for (const length of [start + 9, whole.length - 1]) {
      writeFileSync(path, whole.subarray(0, length));
      const before = words() as string[];
      await run.record(said('next'));
      expect(run.project.store.history(run.id).run.followUps).toEqual([...before, 'next']);
    }
  });

  test('by a power cut, with zeros before its end, is dropped too', async () => {
    const { run, path } = await setUp();
    appendFileSync(path, `${'\0'.repeat(300)}"sum":"0123456789ab"}\n`);
    await run.record(said('next'));
    expect(run.project.store.history(run.id).run.followUps).toEqual(['one', 'two', 'next']);
  });

  test('by a full disk leaves the journal as it was, and says so', async () => {
    const { run, path, words } = await setUp();
    const before = readFileSync(path);
    const writer = withStore(`await store.record(id, { type: 'said', text: 'x'.repeat(5000) });`);
    const { stderr } = await run.fixture.exec(['prlimit', `--fsize=${before.length + 100}`, ...writer]);
    expect(stderr).toMatch(/journal could not be written \(EFBIG.*not on record/);
    expect(readFileSync(path)).toEqual(before);
    await run.record(said('next'));
    expect(words()).toEqual(['one', 'two', 'next']);
  });

  test('between the journal and the files made from it is caught up with, and then saved', async () => {
    const { run, path, privateDir, words } = await setUp();
    appendJournal(
      path,
      readJournal(path, () => {}),
      [{ ...said('three'), at: '2026-01-01T00:00:00.000Z' }],
    );
    const copy = join(run.project.store.folder(run.id), 'verified.md');
    appendFileSync(copy, '\n## The user ad');
    const store = new RunStore(privateDir);
    const memory = await store.locked(() => store.memory(run.id));
    expect([words(), readFileSync(copy, 'utf8')]).toEqual([['one', 'two', 'three'], memory]);
    rmSync(copy);
    expect(new RunStore(privateDir).memory(run.id)).toBe(memory);
  });

  test('in the files made from the journal loses nothing', async () => {
    const { run, privateDir, words } = await setUp();
    const memory = run.project.store.memory(run.id);
    for (const name of ['verified.md', 'state.json']) {
      const file = join(run.project.store.folder(run.id), name);
      truncateSync(file, statSync(file).size - 5);
      expect([words(), new RunStore(privateDir).memory(run.id)]).toEqual([['one', 'two'], memory]);
    }
  });
});

describe('several writers', () => {
  test('each decide on the state that the last left, though all find a killed holder at once', async () => {
    const { run, privateDir, words } = await setUp();
    const holder = run.fixture.exec(
      withStore(`await store.locked(() => new Promise(() => setInterval(() => {}, 1000)));`),
    );
    await until(() => existsSync(join(privateDir, 'journal.lock')));
    await expect(withLock(join(privateDir, 'journal'), () => {}, 50)).rejects.toThrow(
      `Process ${holder.pid} still holds`,
    );
    const writer = withStore(`(await import('node:fs')).writeFileSync('../ready' + word, '');
      for (let n = 0; n < 15; n += 1) await store.update(id, (run) => ({ events: [{ type: 'said', text: String(run.followUps.length) }] }));`);
    const names = ['a', 'b', 'c', 'd'];
    const writers = names.map((name) => run.fixture.exec([...writer, name]));
    await until(() => names.every((name) => run.fixture.exists(`../ready${name}`)));
    holder.kill('SIGKILL');
    expect((await Promise.all(writers)).map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
    expect(words()?.slice(2)).toEqual(Array.from({ length: 60 }, (_, n) => String(n + 2)));
    expect(new RunStore(privateDir).memory(run.id).match(/The user added/g)).toHaveLength(62);
  });

  test("one that is behind cannot cut off another's line", async () => {
    const { run, path, words } = await setUp();
    const position = readJournal(path, () => {});
    await run.record(said('theirs'));
    expect(() => appendJournal(path, position, [{ ...said('late'), at: '' }])).toThrow('nothing was recorded');
    expect(words()).toEqual(['one', 'two', 'theirs']);
  });
});

describe('a journal that cannot be read', () => {
  const withLines = (change) => (text) => change(text.split('\n')).join('\n');

  test('names the line and is never written to', async () => {
    const { run, path, rewrite } = await setUp();
    const whole = readFileSync(path, 'utf8');
    const harms: [(text: string) => string, string][] = [
      [(text) => text.replace('"one"', '"owe"'), 'damaged at line 3'],
      [(text) => text.replace('"two"', '"too"'), 'damaged at line 4'],
      [withLines((rows) => rows.toSpliced(2, 1)), 'damaged at line 3'],
      [withLines((rows) => rows.toSpliced(2, 0, '\0\0\0')), 'damaged at line 3'],
      [() => '', 'damaged at line 1'],
      [(text) => text.replace(/"version":\d+/, '"version":99'), 'has format 99'],
    ];
    for (const [harm, message] of harms) {
      rewrite(() => harm(whole));
      await expect(run.record(said('more'))).rejects.toThrow(message);
      expect(readFileSync(path, 'utf8')).toBe(harm(whole));
    }
    await expect(abandon(run.project)).rejects.toThrow('has format 99');
    expect(existsSync(run.project.store.damagedJournal(run.id))).toBe(false);
  });

  test('holds no PASS that no audit earned, even with a good checksum', async () => {
    const { run, path, words } = await setUp();
    await run.start();
    const forged = { type: 'ended' as const, n: 1, verdict: 'pass' as const, reasons: [], strike: false, at: '' };
    appendJournal(
      path,
      readJournal(path, () => {}),
      [forged],
    );
    expect(words).toThrow('line 6: a PASS needs its audit');
    expect(await abandon(run.project)).toMatchObject({
      run: { status: 'abandoned', passes: 0, round: { verdict: 'interrupted' } },
    });
  });

  test('of an earlier run gets advice that repairs that run, and leaves the latest alone', async () => {
    const { run, rewrite } = await setUp();
    await run.round('pass', { a: '1' });
    await run.complete();
    const later = await RecordedRun.open(run.fixture);
    rewrite((text) => `${text}nonsense\n`);
    const { stderr } = await run.fixture.kit(['log', '--run', '1']);
    const advised = /`node \S+ (.*?)`/.exec(stderr)[1].split(' ');
    expect((await run.fixture.kit(advised)).stdout).toContain('1 verified round');
    expect((await run.fixture.kit(['log', '--run', '1'])).stdout).toContain('Round 1 — PASS');
    expect((await run.fixture.kit(advised)).stdout).toContain('Nothing to abandon');
    expect(later.state).toMatchObject({ id: later.id, status: 'open' });
  });

  test('is set aside by abandon, and the rounds before the damage can still be rolled back to', async () => {
    const { run, path, rewrite } = await setUp();
    await run.round('pass', { a: '1' });
    await run.round('pass', { a: '2' });
    rewrite((text) => text.replace('Step 2', 'Step X'));
    const damaged = readFileSync(path);
    expect(await abandon(run.project)).toMatchObject({ outcome: 'set-aside', run: { status: 'abandoned', passes: 1 } });
    expect(readFileSync(run.project.store.damagedJournal(run.id))).toEqual(damaged);
    expect(run.fixture.verified()).toMatch(/Round 1 — PASS.*Run abandoned.*journal was damaged/s);
    await applyRollback(run.project, await planRollback(run.project));
    expect([run.fixture.read('a'), run.state.status]).toEqual(['1', 'abandoned']);

    rewrite(() => 'rubbish');
    expect(await abandon(run.project)).toMatchObject({ outcome: 'set-aside', run: null });
    expect(readFileSync(run.project.store.damagedJournal(run.id))).toEqual(damaged);
    expect((await RecordedRun.open(run.fixture)).state).toMatchObject({
      id: expect.stringMatching(/^2-/),
      status: 'open',
    });
  });
});
