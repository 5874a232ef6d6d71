import { chmodSync, existsSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { signaturesOf } from '../../src/git/oversized.ts';
import { MAX_FILE_BYTES } from '../../src/git/snapshot-index.ts';
import { makeBranch } from '../../src/pull-request/branch.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { has } from '../support/bench.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { filesOf, filesOfTree, RecordedRun, undoRollback } from '../support/recorded-run.ts';
import { sketchRun } from '../support/sketched-run.ts';

const branch = async ({ fixture }, name = 'work') => {
  const { exitCode, stdout, stderr } = await kit(fixture, ['branch', '--json', '--', name]);
  return exitCode === 0 ? JSON.parse(stdout) : `${exitCode} ${stderr}`;
};
const subjects = ({ fixture }, range = 'work') => fixture.git('log', '--reverse', '--format=%s', range).split('\n');
const rollBack = async ({ project }, round) => applyRollback(project, await planRollback(project, round));

test("each passed round is a commit of the user's, and nothing else of theirs moves or gets in", async () => {
  const fixture = new Fixture({ shared: 'one\n', mine: 'committed\n', old: 'old\n' });
  fixture.write({ shared: 'one\nmine\n', mine: 'edited\n', 'notes.txt': 'private\n', staged: 's\n' });
  fixture.git('add', 'staged');
  const run = await RecordedRun.open(fixture);
  const waivers = [{ subject: 'a.test.js > adds: two', reason: 'asked for' }];
  await run.round('pass', { a: 'a\n', old: null }, { waivers });
  await run.round('fail', { b: 'half\n' });
  await run.record({ type: 'measured', tree: run.state.base.tree, checks: [], byproducts: ['test.log'] });
  await run.round('pass', { shared: 'one\nmine\ntwo\n', 'test.log': 'x' });
  await run.round('fail', { unverified: 'u\n' });
  const state = () => [readFileSync(fixture.path('.git/index')), fixture.read('.git/HEAD'), filesOf(fixture.repo)];
  const before = state();

  expect(await branch(run)).toMatchObject({ leftOut: ['mine', 'notes.txt', 'staged', 'test.log'], replaced: null });
  expect(state()).toEqual(before);
  expect(subjects(run)).toEqual(['Work', 'Step 1', 'Step 3']);
  expect(filesOfTree(fixture, 'work')).toEqual({
    a: 'a\n',
    b: 'half\n',
    mine: 'committed\n',
    shared: 'one\nmine\ntwo\n',
  });
  expect(fixture.git('log', '-1', '--format=%an %ce%n%(trailers)', 'work~')).toBe(
    `Test test@example.invalid\nLh-Run: ${run.id}\nLh-Round: 1\nLh-Waiver: "a.test.js > adds: two": asked for`,
  );
  expect(fixture.git('log', '-1', 'work')).toContain('changes from outside the run, in shared');
});

test('the branch grows with the run, follows rollbacks, and ends with what the final audit passed', async () => {
  const run = await RecordedRun.open({ base: 'b\n' });
  const { fixture } = run;
  expect(await branch(run)).toMatch(/^2 .*no passed round/);
  await run.round('pass', { a: '1\n' });
  const first = (await branch(run)).commits[0].id;
  fixture.write({ theirs: 't\n' });
  await run.record({ type: 'user-changes', base: await run.save('user'), paths: ['theirs'], changed: 1 });
  fixture.commit();
  await run.round('pass', { a: '2\n' });
  const grown = await branch(run);
  expect(grown).toMatchObject({ commits: [{ id: first }, { round: 2 }], moved: true, leftOut: ['theirs'] });
  expect(await branch(run)).toEqual({ ...grown, moved: false });

  await rollBack(run, 1);
  expect(await branch(run)).toMatchObject({ commits: [{ id: first }], replaced: grown.commits[1].id });
  await undoRollback(run.project);
  expect(await branch(run)).toEqual(grown);
  await rollBack(run, 0);
  await run.round('pass', { c: 'c\n' });
  await run.round('fail', { d: 'd\n' });
  const checkpoint = await run.save('final');
  const audit = { ...run.state.round.audit, failures: [], changed: 1 };
  await run.record({ type: 'final-audit', audit }, { type: 'completed', checkpoint });
  expect((await branch(run)).commits.map(({ round }) => round)).toEqual([3, null]);
  expect(subjects(run)).toEqual(['Work', 'Step 3', 'Step 4']);
  expect(filesOfTree(fixture, 'work')).toEqual({ base: 'b\n', c: 'c\n', d: 'd\n' });
});

test("no branch of the user's is written, nor one that is checked out", async () => {
  const run = await RecordedRun.open({ base: 'b\n' });
  const { fixture } = run;
  await run.round('pass', { a: '1\n' });
  for (const name of ['reused', 'seen', 'deep/er']) await branch(run, name);
  fixture.git('branch', '-f', 'reused', fixture.git('commit-tree', 'main^{tree}', '-p', 'main', '-m', 'Mine'));
  fixture.git('branch', 'copy', 'seen');
  fixture.git('worktree', 'add', '-q', join(fixture.dir, 'other'), 'seen');
  expect(await branch(run, 'seen')).toMatchObject({ moved: false });

  await run.round('pass', { a: '2\n' });
  const refs = fixture.git('for-each-ref');
  const refusals = {
    ...{ main: 'did not make', copy: 'did not make', reused: 'did not make' },
    ...{ seen: 'checked out in', deep: 'could not be written', 'a..b': 'no name', '-f': 'no name', HEAD: 'no name' },
  };
  for (const [name, words] of Object.entries(refusals))
    expect(await branch(run, name)).toMatch(RegExp(`^2 .*${words}`));
  fixture.git('config', 'user.name', '');
  expect(await branch(run, 'new')).toMatch(/^2 .*who you are/);
  expect(fixture.git('for-each-ref')).toBe(refs);
});

describe('a branch that its owner has changed', () => {
  async function changed(change) {
    const run = await RecordedRun.open({ base: 'b\n' });
    const { fixture } = run;
    await run.round('pass', { a: '1\n' });
    await run.round('pass', { b: '1\n' });
    await branch(run);
    const other = Object.assign(Object.create(fixture), { repo: join(fixture.dir, 'other') });
    fixture.git('worktree', 'add', '-q', other.repo, 'work');
    change(other);
    fixture.git('worktree', 'remove', other.repo);
    return run;
  }
  const squash = (other) => {
    other.git('reset', '-q', '--soft', 'main');
    other.git('commit', '-q', '-m', 'Both');
  };
  const writing = (files) => (other) => {
    other.write(files);
    other.commit();
  };

  test.each([
    ['squashed', squash, ['Both']],
    ['reworded', (other) => other.git('commit', '-q', '--amend', '-m', 'Better'), ['Step 1', 'Better']],
    ['added to', writing({ theirs: 't\n' }), ['Step 1', 'Step 2', 'Work']],
  ])('%s, gets later rounds on top, once', async (_, change, earlier) => {
    const run = await changed(change);
    expect(await branch(run)).toMatchObject({ moved: false });
    await run.round('pass', { a: '2\n' });
    expect(await branch(run)).toMatchObject({ moved: true, replaced: null, commits: [{}, {}, { round: 3 }] });
    expect(await branch(run)).toMatchObject({ moved: false });
    expect(subjects(run, 'main..work')).toEqual([...earlier, 'Step 3']);
    expect(filesOfTree(run.fixture, 'work')).toMatchObject({ a: '2\n', b: '1\n' });
  });

  test('follows rollbacks and their undoing with commits of their own', async () => {
    const run = await changed(squash);
    const files = async () => (await branch(run)) && Object.keys(filesOfTree(run.fixture, 'work'));
    await rollBack(run, 1);
    expect([await files(), await files()]).toEqual(Array(2).fill(['a', 'base']));
    expect(subjects(run, 'main..work')).toEqual(['Both', 'Take back round 2']);
    await rollBack(run, 0);
    await run.round('pass', { c: '1\n' });
    expect(await files()).toEqual(['base', 'c']);
    await undoRollback(run.project);
    expect(await files()).toEqual(['a', 'base']);
    await rollBack(run, 2);
    expect(await files()).toEqual(['a', 'b', 'base']);
  });

  test('is not written over where it has a version of a file that the run never had', async () => {
    const run = await changed(writing({ a: '1\nsuggested\n' }));
    await run.round('pass', { c: '1\n' });
    expect(await branch(run)).toMatchObject({ moved: true, leftOut: ['a'] });
    await run.round('pass', { a: '2\n' });
    expect(await branch(run)).toMatch(/^2 .*has changes to a that the run's files lack/);
    expect(filesOfTree(run.fixture, 'work').a).toBe('1\nsuggested\n');
  });
});

test("in the kit's own worktree the index follows, and a commit made there between rounds stays", async () => {
  const main = new Fixture({ base: 'b\n', gone: 'g\n' });
  main.git('config', 'user.name', 'Test');
  main.git('config', 'user.email', 'test@example.invalid');
  const repo = join(main.dir, 'linked');
  main.git('worktree', 'add', '-q', '-b', 'work', repo);
  const fixture = Object.assign(Object.create(main), { repo });
  const run = await RecordedRun.open(fixture);
  const update = () => makeBranch(run.project, run.id, 'work', { own: true });
  expect(await update()).toMatchObject({ commits: [], moved: false });
  await run.round('pass', { a: '1\n', gone: null });
  await update();
  expect(fixture.git('status', '--porcelain')).toBe('');

  fixture.write({ a: '1\nmine\n' });
  fixture.commit();
  await run.record({ type: 'user-changes', base: await run.save('user'), paths: ['a'], changed: 1 });
  await run.round('pass', { b: '2\n' });
  await update();
  fixture.git('update-index', '--skip-worktree', 'b');
  await run.round('pass', { b: '3\n' });
  await run.round('fail', { c: '3\n' });
  await update();
  expect(subjects(run)).toEqual(['Work', 'Step 1', 'Work', 'Step 2', 'Step 3']);
  expect(fixture.git('ls-files', '-v', 'b')).toBe('S b');
  fixture.git('update-index', '--no-skip-worktree', 'b');
  expect(fixture.git('status', '--porcelain')).toBe('?? c');
  await rollBack(run, 2);
  await update();
  expect(fixture.git('status', '--porcelain')).toBe('');
  await rollBack(run, 0);
  await update();
  expect([subjects(run).at(-1), fixture.git('status', '--porcelain')]).toEqual(['Take back rounds 1-3', '']);
});

test('where the journal does not hold the first commit, the reflog tells it, or else the dates do', async () => {
  const fixture = new Fixture();
  const start = fixture.git('rev-parse', 'HEAD');
  const run = await sketchRun(fixture);
  await run.rounds({ files: { a: 'a' } });
  const later = { GIT_COMMITTER_DATE: `${Math.ceil(Date.now() / 1000) + 5} +0000` };
  await fixture.exec(['git', 'commit', '--allow-empty', '-m', 'Meanwhile'], { env: later });
  await branch({ fixture }, 'first');
  fixture.git('reflog', 'expire', '--expire=all', '--all');
  await branch({ fixture }, 'second');
  expect(fixture.git('rev-parse', 'first~', 'second~')).toBe(`${start}\n${start}`);
});

describe('a commit holds what `git add` would make of the files', () => {
  const asGitAdds = async (run) => {
    const { leftOut } = await branch(run);
    run.fixture.git('add', '-A');
    expect(run.fixture.git('diff', '--cached', '--raw', 'work')).toBe('');
    expect(leftOut).toEqual([]);
  };

  test('line ends, modes, links, odd names, and a file that becomes a folder', async () => {
    const fixture = new Fixture({ 'dos.txt': 'a\r\n', 'unix.txt': 'a\n', 'same.txt': 'a\n', swap: 's', 'run.sh': 'x' });
    fixture.git('config', 'core.autocrlf', 'true');
    fixture.write({ 'unix.txt': null, 'same.txt': null });
    fixture.git('checkout', '.');
    const run = await RecordedRun.open(fixture);
    await run.round('pass', () => {
      fixture.write({ 'dos.txt': 'a\r\nb\r\n', 'unix.txt': 'a\r\nb\r\n', swap: null, ':(odd) "é"\n*': 'o\r\n' });
      fixture.write({ 'swap/in': 'i', '.gitattributes': '*.bin -text\n', 'x.bin': 'a\r\n' });
      writeFileSync(Buffer.from(`${fixture.repo}/\xff`, 'latin1'), 'raw');
      chmodSync(fixture.path('run.sh'), 0o755);
      symlinkSync('run.sh', fixture.path('link'));
    });
    await asGitAdds(run);
    expect(filesOfTree(fixture, 'work')).toMatchObject({ 'dos.txt': 'a\r\nb\r\n', 'unix.txt': 'a\nb\n' });
    expect(fixture.git('log', '-1', 'work')).not.toContain('outside the run');
  });

  test('a clean filter runs as the user committed it, and one that fails stops the branch', async () => {
    const fixture = new Fixture({ 'clean.sh': 'tr a-z A-Z\n', '.gitattributes': '*.up filter=up\n' });
    fixture.git('config', 'filter.up.clean', 'sh clean.sh');
    const run = await RecordedRun.open(fixture);
    const mark = join(fixture.dir, 'ran');
    const attributes = '*.up filter=up\n*.too filter=up\n';
    await run.round('pass', { 'clean.sh': `touch ${mark}\n`, 'a.up': 'a\n' });
    await run.round('pass', { '.gitattributes': attributes, 'deep/b.too': 'b\n' });
    expect(await branch(run)).toMatchObject({ leftOut: [] });
    expect(filesOfTree(fixture, 'work')).toMatchObject({ 'a.up': 'A\n', 'deep/b.too': 'B\n' });
    expect(existsSync(mark)).toBe(false);
    fixture.git('config', 'filter.up.clean', 'false');
    expect(await branch(run, 'other')).toMatch(/^2 .*clean filter for a.up failed/);
  });

  test('attributes that git reads only from the index start no filter among the audited files', async () => {
    const fixture = new Fixture({ 'clean.sh': 'cat\n' });
    fixture.git('config', 'filter.own.clean', 'sh clean.sh');
    const run = await RecordedRun.open(fixture);
    const mark = join(fixture.dir, 'ran');
    await run.round('pass', () => {
      fixture.write({ 'clean.sh': `touch ${mark}\n`, 'a/file': '1', 'b/file': '1' });
      // Git follows no such link, but reads its target as attributes once it is added.
      symlinkSync('* filter=own', fixture.path('b/.gitattributes'));
    });
    expect(await branch(run)).toMatch(/^2 .*Git cannot add the files/);
    expect(existsSync(mark)).toBe(false);
  });

  test("a filter that is told the file's name runs no agent's version of it, and never commits the old one", async () => {
    const fixture = new Fixture({ 'config.sh': '', 'a.db': '1' });
    fixture.write({ '.gitattributes': '*.sh filter=format\n*.db filter=dump\n' });
    fixture.commit();
    fixture.git('config', 'filter.format.clean', 'sh config.sh </dev/null 2>&-; echo %f; cat');
    fixture.git('config', 'filter.dump.clean', 'wc -c < %f');
    const run = await RecordedRun.open(fixture);
    const mark = join(fixture.dir, 'ran');
    await run.round('pass', { 'config.sh': `touch ${mark}\n` });
    await branch(run);
    expect(filesOfTree(fixture, 'work')['config.sh']).toBe(`config.sh\ntouch ${mark}\n`);
    expect(existsSync(mark)).toBe(false);
    await run.round('pass', { 'a.db': '123' });
    expect(await branch(run)).toMatch(/^2 .*The clean filter for a\.db failed/);
  });

  test('a filter applies also if git ignores the .gitattributes that names it', async () => {
    const fixture = new Fixture({ '.gitignore': '.gitattributes\n', 'app/.gitattributes': '*.ini filter=strip\n' });
    fixture.git('config', 'filter.strip.clean', 'grep -v password');
    const run = await RecordedRun.open(fixture);
    await run.round('pass', { 'app/db/main.ini': 'port=1\npassword=local\n' });
    expect(await branch(run)).toMatchObject({ leftOut: [] });
    expect(filesOfTree(fixture, 'work')['app/db/main.ini']).toBe('port=1\n');
  });

  test.skipIf(!has('git-lfs'))("git-lfs: a rewritten file is whole, and the user's edit is named", async () => {
    const fixture = new Fixture();
    fixture.git('lfs', 'install');
    fixture.write({ '.gitattributes': '*.bin filter=lfs -text\n', 'old.bin': 'old', 'mine.bin': '1', 'same.bin': 's' });
    fixture.commit();
    fixture.write({ 'mine.bin': '2' });
    const run = await RecordedRun.open(fixture);
    const large = 'abc'.repeat(100_000);
    await run.round('pass', { 'new.bin': 'new', 'old.bin': large });
    expect(await branch(run)).toMatchObject({ leftOut: ['mine.bin'] });
    expect(fixture.git('cat-file', '--filters', 'work:new.bin')).toBe('new');
    expect(fixture.git('cat-file', '--filters', 'work:old.bin')).toBe(large);
    fixture.git('add', '-A');
    expect(fixture.git('diff', '--cached', '--name-only', 'work')).toBe('mine.bin');
  });

  test('with no commit yet, the first round is the first commit', async () => {
    const fixture = new Fixture();
    fixture.git('checkout', '-q', '--orphan', 'fresh');
    fixture.git('reflog', 'expire', '--expire=all', '--all');
    const run = await RecordedRun.open(fixture);
    await run.round('pass', { a: 'a\n' });
    expect(await branch(run, 'fresh')).toMatch(/checked out in/);
    await asGitAdds(run);
    expect(subjects(run)).toEqual(['Step 1']);
  });
});

test('a submodule stays a submodule, and a file that the snapshots cannot hold is not deleted', async () => {
  const fixture = new Fixture({ big: 'small', 'closed/file': 'f' });
  fixture.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', new Fixture({ lib: '1' }).repo, 'sub');
  fixture.commit();
  const run = await RecordedRun.open(fixture);
  await run.start();
  fixture.write({ 'sub/lib': '2', a: 'a', closed: null });
  truncateSync(fixture.path('big'), MAX_FILE_BYTES + 1);
  const saved = await run.save('round-1');
  const nothing = { changes: [], results: [], flags: [], failures: [], byproducts: [] };
  const audit = { ...nothing, tree: saved.tree, changed: 3, oversized: { big: 'signature' }, unreadable: ['closed/'] };
  await run.record({ type: 'ended', n: 1, verdict: 'pass', reasons: [], audit, saved, strike: false });
  expect(await branch(run)).toMatchObject({ leftOut: ['big', 'closed/', 'sub'] });
  expect(fixture.git('diff', '--name-status', 'main', 'work')).toBe('A\ta');
});

test('large files and submodules are named just where they differ, even from before the run', async () => {
  const fixture = new Fixture({ same: '', edited: '' });
  for (const name of ['clean', 'dirty', 'empty']) {
    const library = new Fixture({ lib: '1', '.gitignore': 'made\n', made: 'm' });
    library.git('add', '-f', 'made');
    library.commit();
    fixture.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.repo, name);
  }
  const grow = (name, bytes) => truncateSync(fixture.path(name), MAX_FILE_BYTES + bytes);
  for (const name of ['same', 'edited']) grow(name, 1);
  fixture.git('-c', 'core.compression=0', 'add', '-A');
  fixture.commit();
  fixture.git('submodule', '-q', 'deinit', 'empty');
  fixture.write({ 'dirty/lib': '2' });
  grow('edited', 2);
  const run = await RecordedRun.open(fixture);
  await run.start();
  fixture.write({ a: 'a' });
  const saved = await run.save('round-1');
  const oversized = signaturesOf(run.project.repo, ['same', 'edited']);
  const audit = { changes: [], results: [], flags: [], failures: [], byproducts: [], tree: saved.tree, oversized };
  await run.record({ type: 'ended', n: 1, verdict: 'pass', reasons: [], audit, saved, strike: false });
  expect((await branch(run)).differences).toEqual([
    { path: 'dirty', status: 'modified', why: 'submodule' },
    { path: 'edited', status: 'modified', why: 'oversized' },
  ]);
});

test('`branch`, `status` and `report` name each difference, as the branch and the audited files are now', async () => {
  const fixture = new Fixture({ gone: 'g', old: 'moves', 'run.sh': 'x' });
  fixture.write({ gone: null });
  fixture.git('mv', 'old', 'new');
  chmodSync(fixture.path('run.sh'), 0o755);
  const run = await RecordedRun.open(fixture);
  const said = async (...args) => (await kit(fixture, args)).stdout;
  await run.round('pass', { a: '1' }, { step: `Run ${fixture.path('run.sh')} with ${fixture.home}/tool` });
  const named = 'ran with them: gone (deleted), new (new), old (deleted), run.sh (changed)';
  expect(await said('branch', 'work')).toContain(named);
  expect(await said('status')).toContain(named);
  const report = await said('report');
  expect(report).toContain('- `gone` (deleted)\n- `new` (new)\n- `old` (deleted)\n- `run.sh` (changed)');
  expect(report).toContain('Run `./run.sh` with `~/tool`');
  expect(subjects(run).at(-1)).toBe('Run ./run.sh with ~/tool');

  fixture.commit();
  fixture.git('branch', '-f', 'work', 'main');
  fixture.write({ late: 'only the final audit saw it' });
  await run.record({ type: 'user-changes', base: await run.save('user'), paths: ['late'], changed: 1 });
  await run.complete();
  const differences = [{ path: 'late', status: 'added' }];
  expect(JSON.parse(await said('status', '--json')).branch).toEqual({ name: 'work', leftOut: ['late'], differences });
  fixture.git('branch', '-D', 'work');
  expect(await said('status')).not.toContain('Not on the branch');
});

test('a file that a round stops ignoring is named and stays out, and so does one that it starts to ignore', async () => {
  const fixture = new Fixture({ '.gitignore': '.env\n', '.env': 'A=1\n' });
  fixture.write({ keys: 'mine\n' });
  const run = await RecordedRun.open(fixture);
  await run.round('pass', { '.gitignore': 'keys\n', keys: 'mine\nmore\n' });
  expect((await branch(run)).differences).toEqual([
    { path: '.env', status: 'added', why: 'ignored' },
    { path: 'keys', status: 'added' },
  ]);
  expect(filesOfTree(fixture, 'work')).toEqual({ '.gitignore': 'keys\n' });
});

describe('a file that the user hides from git', () => {
  const [SHARED, LOCAL] = ['CHANGE_ME', 'hunter2'].map(
    (word) => `host = db.example\nuser = shop\npassword = ${word}\n`,
  );
  async function hiding(flag) {
    const fixture = new Fixture({ config: SHARED, plain: 'a\n', unwanted: 'u\n' });
    fixture.git('update-index', flag, 'config', 'plain', 'unwanted');
    fixture.write({ config: LOCAL, unwanted: null });
    return RecordedRun.open(fixture);
  }

  test.each(['--skip-worktree', '--assume-unchanged'])("%s: only a round's own change is committed", async (flag) => {
    const run = await hiding(flag);
    await run.round('pass', { config: `${LOCAL}port = 1\n`, plain: 'b\n' });
    expect((await branch(run)).differences).toEqual([
      { path: 'config', status: 'modified', why: 'hidden' },
      { path: 'unwanted', status: 'deleted', why: 'hidden' },
    ]);
    expect(filesOfTree(run.fixture, 'work')).toMatchObject({ config: `${SHARED}port = 1\n`, plain: 'b\n' });
    await run.round('pass', { config: null, moved: `${LOCAL}port = 1\n` });
    await branch(run);
    // As in the kit's own worktree, where the index follows the branch.
    run.fixture.git('update-index', '--force-remove', 'config');
    await run.round('pass', { moved: `${LOCAL}port = 2\n`, copy: `${LOCAL}port = 1\n` });
    await branch(run);
    const files = { moved: `${SHARED}port = 2\n`, copy: `${SHARED}port = 1\n`, plain: 'b\n', unwanted: 'u\n' };
    expect(filesOfTree(run.fixture, 'work')).toEqual(files);
  });

  test('a change to a local line is refused by name, and the rest of the round goes in', async () => {
    const run = await hiding('--skip-worktree');
    await run.round('pass', { config: LOCAL.replaceAll(' = ', '='), a: 'a' });
    await branch(run);
    expect((await kit(run.fixture, ['branch', 'work'])).stdout).toContain("config (a round's change was refused");
    expect(filesOfTree(run.fixture, 'work')).toMatchObject({ config: SHARED, a: 'a' });
    expect(run.fixture.git('log', '-p', 'work')).not.toContain('hunter2');
  });

  test('what a sparse checkout leaves out is neither deleted, named nor written over', async () => {
    const fixture = new Fixture({ 'near/a': 'a\n', 'far/b': 'b\n', 'far/c': 'c\n' });
    fixture.git('sparse-checkout', 'set', '--sparse-index', 'near');
    const run = await RecordedRun.open(fixture);
    await run.round('pass', { 'near/a': 'A\n', 'far/new': 'n\n', 'far/c': 'appended\n' });
    expect((await branch(run)).differences).toEqual([{ path: 'far/c', status: 'modified', why: 'refused' }]);
    expect(filesOfTree(fixture, 'work')).toEqual({ 'near/a': 'A\n', 'far/b': 'b\n', 'far/c': 'c\n', 'far/new': 'n\n' });
  });
});
