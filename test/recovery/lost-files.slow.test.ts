// Files that no snapshot holds, or that it holds under another name, and that a rollback must not take.
import { mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withoutSecondNames } from '../../src/git/restore-plan.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { setAside } from '../../src/recovery/set-aside.ts';
import { insideFolder } from '../../src/system/files.ts';
import { foldsCase } from '../../src/system/folding.ts';
import { Fixture } from '../support/fixture.ts';
import { filesOf, RecordedRun, undoRollback } from '../support/recorded-run.ts';
import { scratch } from '../support/scratch.ts';

const rollBack = async ({ project }) => applyRollback(project, await planRollback(project, 0));

test("a nested repository's `info/exclude` and its user's own ignore file hold", async () => {
  const fixture = new Fixture({ a: '0' });
  fixture.git('init', '-q', 'lib');
  writeFileSync(join(fixture.dir, 'ignore'), '*.key\n');
  fixture.git('-C', 'lib', 'config', 'core.excludesFile', join(fixture.dir, 'ignore'));
  fixture.write({ 'lib/.git/info/exclude': 'notes.txt\n', 'lib/code.js': '0' });
  const run = await RecordedRun.open(fixture);
  await run.round('pass', { 'lib/code.js': '1', 'lib/notes.txt': 'mine', 'lib/a.key': 'mine', 'lib/new.js': '1' });
  await rollBack(run);
  expect(filesOf(fixture.repo)).toEqual({ a: '0', 'lib/code.js': '0', 'lib/notes.txt': 'mine', 'lib/a.key': 'mine' });
});

test('a submodule comes back whatever the rules above it ignore, and whatever has taken its place', async () => {
  const fixture = new Fixture({ '.gitignore': 'build\n' });
  fixture.git('init', '-q', 'lib');
  fixture.write({ 'lib/build/make.js': '0' });
  fixture.git('-C', 'lib', 'commit', '-q', '--allow-empty', '-m', 'Work');
  fixture.commit();
  const [run, before] = [await RecordedRun.open(fixture), filesOf(fixture.repo)];
  await run.round('pass', () => {
    fixture.write({ lib: null });
    fixture.write({ lib: 'a file' });
  });
  await rollBack(run);
  expect(filesOf(fixture.repo)).toEqual(before);
});

test('the files beside a self-ignoring .gitignore stay, though a round has deleted it', async () => {
  const run = await RecordedRun.open({ a: '0', 'data/.gitignore': '*\n!*.md\n', 'data/precious': 'mine' });
  await run.round('pass', { 'data/.gitignore': null, 'data/new.md': '1', a: '1' });
  expect((await planRollback(run.project, 0)).warnings).toContainEqual(
    expect.stringMatching(/Ignored.*data\/precious/),
  );
  await rollBack(run);
  expect(filesOf(run.fixture.repo)).toEqual({ a: '0', 'data/precious': 'mine' });
});

test.each([
  ['a rollback', rollBack],
  ['`from: verified`', ({ project, state }) => setAside(project, state, () => true)],
])('%s leaves them also in a run that was stored with copies of such rules, and no record', async (_, goBack) => {
  const run = await RecordedRun.open({ a: '0', '.venv/.gitignore': '*\n', '.venv/lib/precious': 'mine' });
  await run.round('fail', {
    '.git/lh/ignored.json': null,
    [`.git/lh/runs/${run.id}/self-ignoring/.venv/.gitignore`]: '*\n',
    '.venv/.gitignore': null,
    a: '1',
  });
  await goBack(run);
  expect(filesOf(run.fixture.repo)).toEqual({ a: '0', '.venv/lib/precious': 'mine' });
});

test("a killed rollback's staging folder goes with the next one", async () => {
  const run = await RecordedRun.open({ a: '0' });
  await run.round('pass', { a: '1' });
  run.fixture.write({ '.git/lh/restore.tmp/a': 'half' });
  await rollBack(run);
  expect([run.fixture.read('a'), run.fixture.exists('.git/lh/restore.tmp')]).toEqual(['0', false]);
});

test('a second name of a file that stays is not removed, and the old name of a renamed one is', () => {
  const removal = (path) => ({ path, status: 'deleted' });
  const rename = [removal('b.js'), { path: 'B.js', status: 'added' }];
  const target = ['Src/Foo.js', 'caf\u00e9.js', 'B.js'];
  expect(withoutSecondNames([removal('src/foo.js'), removal('cafe\u0301.js'), ...rename], target)).toEqual(rename);
});

const folds = foldsCase(new Fixture().repo);

test.skipIf(folds)('a link that differs from its target only in case is still a link', () => {
  const root = scratch();
  mkdirSync(join(root, 'real/deep'), { recursive: true });
  symlinkSync('real', join(root, 'Real'));
  for (const path of ['Real', 'Real/deep']) expect(() => insideFolder(join(root, path), () => {})).toThrow(/is a link/);
});

// These run where the scratch folder is on such a disk, which LH_TEST_SCRATCH can name.
describe.skipIf(!folds)('on a disk that folds case', () => {
  const rename = ({ fixture }, from, to) => {
    renameSync(fixture.path(from), fixture.path('between'));
    renameSync(fixture.path('between'), fixture.path(to));
  };
  const names = ({ fixture }) => readdirSync(fixture.repo, { recursive: true }).filter((name) => !name.startsWith('.'));

  test.each([
    ['a file', 'Src/Foo.js', 'Src/foo.js', ['Src', 'Src/foo.js']],
    ['a folder', 'Src', 'src', ['src', 'src/Foo.js']],
  ])('%s that was renamed by case comes back, and goes again', async (_, from, to, renamed) => {
    for (const staged of [false, true]) {
      const fixture = new Fixture(staged ? { 'Src/Foo.js': 'only' } : {});
      fixture.write({ 'Src/Foo.js': 'only' });
      const run = await RecordedRun.open(fixture);
      await run.round('pass', () => {
        rename(run, from, to);
        if (staged) fixture.git('rm', '-rq', '--cached', 'Src');
        if (staged) fixture.git('add', to);
      });
      await rollBack(run);
      expect([names(run), fixture.read('Src/Foo.js')]).toEqual([['Src', 'Src/Foo.js'], 'only']);
      await undoRollback(run.project);
      // To git, a file that it tracks keeps the name that it has in the index.
      expect([names(run), fixture.read('Src/Foo.js')]).toEqual([staged ? ['Src', 'Src/Foo.js'] : renamed, 'only']);
    }
  });
});
