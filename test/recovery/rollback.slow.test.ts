import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPolicy, requirePolicy } from '../../src/config/policy.ts';
import { MAX_FILE_BYTES } from '../../src/git/snapshot-index.ts';
import { finalCriteria } from '../../src/journal/state.ts';
import { applyRollback, planRollback, planUndo } from '../../src/recovery/rollback.ts';
import { filesOf, policyFile, RecordedRun, undoRollback } from '../support/recorded-run.ts';

const rollBack = async ({ project }, round?) => applyRollback(project, await planRollback(project, round));
const files = ({ fixture }) => filesOf(fixture.repo);
const ids = (run) => finalCriteria(run.state).map(({ id }) => id);
const takenBack = (run) =>
  run.project.store.history(run.id).rounds.flatMap((round) => (round.rolledBack ? round.n : []));

describe('files', () => {
  test('bytes and the executable bit come back, and the index, HEAD and the stash stay', async () => {
    const run = await RecordedRun.open({
      '.gitattributes': '* text=auto eol=lf\n',
      'dos.txt': 'a\r\nb\n',
      'run.sh': 'x',
      key: 'k',
    });
    const { fixture } = run;
    fixture.write({ key: 'stashed' });
    fixture.git('stash');
    await run.round('pass', () => {
      fixture.write({ 'dos.txt': 'c\r\nd\n', 'data.bin': Buffer.from([0, 255, 13, 10]) });
      chmodSync(fixture.path('run.sh'), 0o755);
      chmodSync(fixture.path('key'), 0o600);
    });
    const verified = files(run);
    await run.round('fail', () => {
      fixture.write({ 'dos.txt': null, 'data.bin': 'text', 'new/deep/file': 'n', key: 'other' });
      chmodSync(fixture.path('run.sh'), 0o644);
    });
    fixture.git('add', 'new');
    const failed = files(run);
    const gitState = () => [readFileSync(fixture.path('.git/index')), fixture.git('rev-parse', 'HEAD', 'stash')];
    const before = gitState();

    const { saved } = await rollBack(run);
    expect(files(run)).toEqual(verified);
    expect(fixture.exists('new')).toBe(false);
    expect(statSync(fixture.path('key')).mode & 0o777).toBe(0o600);
    fixture.git('gc', '-q', '--prune=now');
    expect(fixture.git('show', `${saved}:new/deep/file`)).toBe('n');
    await undoRollback(run.project);
    expect(files(run)).toEqual(failed);
    expect(gitState()).toEqual(before);
  });

  test('a round that rewrites .gitignore costs no ignored file and hides no change', async () => {
    const run = await RecordedRun.open({ '.gitignore': '.env\n', '.env': 'secret' });
    await run.round('pass', { 'notes.txt': 'good', 'gone.txt': 'g' });
    await run.round('fail', {
      '.gitignore': '*.txt\nout/\n',
      'notes.txt': 'bad',
      'gone.txt': null,
      'out/x': 'o',
      '.env': 'new',
    });
    const failed = files(run);
    const { warnings } = await rollBack(run);
    expect(files(run)).toEqual({
      '.gitignore': '.env\n',
      '.env': 'new',
      'notes.txt': 'good',
      'gone.txt': 'g',
      'out/x': 'o',
    });
    expect(warnings.join()).toContain('out/x');
    await undoRollback(run.project);
    expect(files(run)).toEqual(failed);
  });

  test.each([0, undefined])(
    'a secret that a passed round stopped ignoring survives a rollback to %s',
    async (round) => {
      const run = await RecordedRun.open({ '.gitignore': '.env\n', '.env': 'secret' });
      await run.round('pass', { '.gitignore': '' });
      await run.round('fail', { a: 'a' });
      expect((await planRollback(run.project, round)).warnings.join()).toContain('left as they are: .env');
      await rollBack(run, round);
      expect(files(run)).toEqual({ '.gitignore': round === 0 ? '.env\n' : '', '.env': 'secret' });
    },
  );

  test('an ignored or oversized file is not written over, nor is one in a folder or in place of a folder', async () => {
    const run = await RecordedRun.open({ config: 'c', cache: 'c', 'out/a': 'a', big: 'small', other: 'o' });
    await run.round('pass', {
      config: null,
      cache: null,
      out: null,
      other: 'changed',
      '.gitignore': 'config\ncache\nout\n',
    });
    run.fixture.commit();
    run.fixture.write({ config: 'mine', 'cache/x': 'mine', out: 'mine' });
    truncateSync(run.fixture.path('big'), MAX_FILE_BYTES + 1);
    const plan = await planRollback(run.project, 0);
    expect(plan.warnings.join()).toContain('in the way: big, cache, config, out/a');
    await applyRollback(run.project, plan);
    expect(['config', 'cache/x', 'out', 'other'].map((name) => run.fixture.read(name))).toEqual([
      'mine',
      'mine',
      'mine',
      'o',
    ]);
    expect(statSync(run.fixture.path('big')).size).toBe(MAX_FILE_BYTES + 1);
  });

  test('nothing is written through a symbolic or a hard link', async () => {
    const run = await RecordedRun.open({ 'src/a': 'a', b: 'b', c: 'c' });
    const { fixture } = run;
    const outside = join(fixture.dir, 'outside');
    mkdirSync(outside);
    for (const name of ['a', 'b', 'c']) writeFileSync(join(outside, name), 'theirs');
    await run.round('fail', () => {
      fixture.write({ src: null, b: null, c: null });
      symlinkSync(outside, fixture.path('src'));
      symlinkSync(join(outside, 'b'), fixture.path('b'));
      linkSync(join(outside, 'c'), fixture.path('c'));
      symlinkSync(join(outside, 'a'), fixture.path('.lh-restoring'));
    });
    await rollBack(run);
    expect(files(run)).toEqual({ 'src/a': 'a', b: 'b', c: 'c' });
    expect(filesOf(outside)).toEqual({ a: 'theirs', b: 'theirs', c: 'theirs' });
  });

  test('a plan is refused once the tree has moved, and while a round is live', async () => {
    const run = await RecordedRun.open({ a: '1' });
    await run.round('fail', { a: '2' });
    const plan = JSON.parse(JSON.stringify(await planRollback(run.project)));
    expect(plan).toMatchObject({ target: "the run's baseline", changes: [{ path: 'a', status: 'modified' }] });
    run.fixture.write({ unseen: 'x' });
    await expect(applyRollback(run.project, plan)).rejects.toThrow('has moved since the preview');
    await run.start();
    await expect(planRollback(run.project)).rejects.toThrow('Round 2 is running');
    expect(files(run)).toEqual({ a: '2', unseen: 'x' });
    expect(readdirSync(run.project.repo.privateDir).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  });
});

describe('the run', () => {
  test('rolled-back rounds stop counting, what they retired is back, and undo and redo move that too', async () => {
    const run = await RecordedRun.open({ a: '0' });
    await run.round('pass', { a: '1' });
    await run.round(
      'pass',
      { a: '2' },
      { retire: [{ subject: 'r1.1', reason: 'obsolete' }], done: [{ type: 'run', text: 'more' }] },
    );
    await run.round('fail', { a: '3' });
    const { criteria, verified, passes, base, flags } = run.state;
    const record = run.project.store.memory(run.id);
    await expect(planRollback(run.project, 3)).rejects.toThrow(
      'Round 3 did not pass, so it has no checkpoint. Choose rounds 1-2, or 0',
    );
    await expect(planRollback(run.project, 4)).rejects.toThrow('no round 4');
    await expect(planUndo(run.project)).rejects.toThrow('no rollback to undo');

    await rollBack(run, 1);
    expect(run.state).toMatchObject({ passes: 1, verified: [{ n: 1 }], flags: [], undelivered: ['rollback'] });
    expect([ids(run), takenBack(run)]).toEqual([
      ['d1', 'r1.1', 'd2'],
      [2, 3],
    ]);
    expect(run.fixture.verified().startsWith(record)).toBe(true);
    expect(run.fixture.verified().slice(record.length)).toMatch(
      /## Rolled back .*no longer verified: rounds 2-3.*in force again: r1\.1/s,
    );

    expect((await undoRollback(run.project)).wayBack).toContain('--redo');
    expect(run.state).toMatchObject({ criteria, verified, passes, base, flags });
    expect([ids(run), takenBack(run), files(run)]).toEqual([['d1', 'd2', 'r2.1', 'r3.1'], [], { a: '3' }]);
    await expect(planUndo(run.project)).rejects.toThrow('no rollback to undo');
    await applyRollback(run.project, await planUndo(run.project, 'redo'));
    expect([takenBack(run), files(run)]).toEqual([[2, 3], { a: '1' }]);

    await rollBack(run, 2);
    expect([run.state.passes, takenBack(run), files(run)]).toEqual([2, [3], { a: '2' }]);
    expect((await planRollback(run.project)).empty).toBe(true);
  });

  test('an undo keeps unrelated edits, but takes back rounds that ran on the restored tree', async () => {
    const run = await RecordedRun.open({ a: '0' });
    await run.round('pass', { a: '1' });
    await run.endTurn();
    await rollBack(run, 0);
    run.fixture.write({ mine: 'm' });
    await undoRollback(run.project);
    expect(files(run)).toEqual({ a: '1', mine: 'm' });

    expect((await planRollback(run.project, 0)).yours).toEqual(['mine']);
    await rollBack(run, 0);
    await run.round('pass', { b: '2' });
    await undoRollback(run.project);
    expect([files(run), ids(run), takenBack(run)]).toEqual([{ a: '1', mine: 'm' }, ['d1', 'r1.1'], [2]]);
  });

  test('a complete run is complete only on its audited tree, and not after new words', async () => {
    const run = await RecordedRun.open({ a: '0' });
    await run.round('pass', { a: '1' });
    await run.complete();
    run.fixture.write({ a: 'stray' });
    expect((await planRollback(run.project)).yours).toEqual(['a']);
    await rollBack(run);
    expect([run.state.status, files(run)]).toEqual(['complete', { a: '1' }]);

    await rollBack(run, 0);
    expect(run.state).toMatchObject({ status: 'open', passes: 0, finalAudit: null });
    expect(run.fixture.verified()).toContain('The run is no longer complete');
    await undoRollback(run.project);
    expect(run.state).toMatchObject({ status: 'complete', passes: 1 });

    await rollBack(run, 0);
    await run.record({ type: 'said', text: 'Also do this' });
    await undoRollback(run.project);
    expect(run.state).toMatchObject({ status: 'open', passes: 1, finalAudit: null });
  });

  test("an upgrade of the kit stays, and an agent's edit of the kit does not", async () => {
    const run = await RecordedRun.open({ a: '0', '.codex/lh/kit.bundle': 'old', '.codex/lh/loop.bundle': 'same' });
    run.fixture.write({ '.codex/lh/kit.bundle': 'new', '.codex/lh/cli': 'new' });
    await run.record({ type: 'user-changes', base: await run.save('user'), paths: [], changed: 2 });
    await run.round('fail', { a: '1', '.codex/lh/loop.bundle': 'forged' });
    await run.endTurn();
    const before = files(run);
    await rollBack(run, 0);
    expect(files(run)).toEqual({ ...before, a: '0', '.codex/lh/loop.bundle': 'same' });
    await undoRollback(run.project);
    expect(files(run)).toEqual(before);
  });

  test("the user's changes stay in the last checkpoint, are named before an earlier one, and take their policy along", async () => {
    const run = await RecordedRun.open({ a: '0', 'AGENTS.md': policyFile('repairs: 1') });
    await run.round('pass', { a: '1' });
    run.fixture.write({ mine: 'm', 'AGENTS.md': policyFile('repairs: 2') });
    await run.record(
      { type: 'user-changes', base: await run.save('user'), paths: ['mine'], changed: 2 },
      { type: 'policy-changed', policy: requirePolicy(readPolicy(run.project.root)), keys: ['repairs'] },
    );
    await run.round('fail', { a: '2', 'AGENTS.md': policyFile('repairs: 3') });
    await run.endTurn();
    expect((await planRollback(run.project)).warnings).toEqual([]);
    await rollBack(run);
    expect(files(run)).toMatchObject({ a: '1', mine: 'm' });
    await undoRollback(run.project);
    expect(run.state.policy.repairs).toBe(2);

    expect((await planRollback(run.project, 1)).warnings).toEqual([
      'This takes back your own changes to: AGENTS.md, mine',
    ]);
    await rollBack(run, 1);
    expect([run.state.policy.repairs, existsSync(run.fixture.path('mine'))]).toEqual([1, false]);
  });

  test("keeping the user's changes carries over those that hold no rolled-back work, and they stay the user's", async () => {
    const run = await RecordedRun.open({ a: '0', b: '0' });
    await run.round('pass', { a: '1' });
    run.fixture.write({ b: 'mine' });
    await run.record({ type: 'user-changes', base: await run.save('user'), paths: ['b'], changed: 1 });
    await run.round('fail', { b: 'mine and theirs', c: 'theirs' });
    await run.endTurn();
    run.fixture.write({ c: 'theirs and mine', d: 'mine' });
    const plan = await planRollback(run.project, 0, true);
    expect(plan.yours).toEqual(['c']);
    await applyRollback(run.project, plan);
    expect(files(run)).toEqual({ a: '0', b: 'mine', d: 'mine' });
    expect(run.state).toMatchObject({
      base: run.state.baseline,
      left: { tree: run.state.baseline.tree },
      userEdited: [],
    });
  });

  test('a rollback in the middle of a turn does not make what follows pass for the user’s', async () => {
    const run = await RecordedRun.open({ a: '0' });
    await run.round('fail', { a: '1' });
    await rollBack(run);
    expect(run.state.left).toBeNull();
  });
});
