import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { keep } from '../../src/git/checkpoints.ts';
import { diskPath } from '../../src/git/raw-paths.ts';
import { findRepository } from '../../src/git/repository.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { MAX_FILE_BYTES } from '../../src/git/snapshot-index.ts';
import { changesBetween, contestedPaths } from '../../src/git/trees.ts';
import { program, subjectToPermissions } from '../support/child.ts';
import { type Files, Fixture } from '../support/fixture.ts';
import { filesOf, filesOfTree } from '../support/recorded-run.ts';

afterEach(() => vi.unstubAllEnvs());

async function setUp(files: Files = {}, prepare = (_: Fixture) => {}) {
  const fixture = new Fixture(files);
  prepare(fixture);
  const repo = await findRepository(fixture.repo);
  const take = async (base?) => (await snapshot(repo, base)).tree;
  const saved = async (base?) => filesOfTree(fixture, await take(base));
  return { fixture, repo, take, saved };
}

const startAnew = (fixture, ...flags) => {
  fixture.write({ '.git': null });
  fixture.git('init', '-q', ...flags);
};

describe('where `git add -A` into a private index goes wrong', () => {
  test("a nested repository's filter, hooks and monitor do not run", async () => {
    const { fixture, saved } = await setUp();
    const mark = join(fixture.dir, 'ran');
    fixture.write({ 'inner/a': '1' });
    fixture.git('-C', 'inner', 'init', '-q');
    fixture.git('-C', 'inner', 'add', 'a');
    fixture.git('-C', 'inner', 'commit', '-qm', 'a');
    fixture.git('add', 'inner');
    for (const key of ['filter.x.clean', 'core.fsmonitor'])
      fixture.git('-C', 'inner', 'config', key, `touch ${mark}; cat`);
    fixture.write({ 'inner/.gitattributes': '* filter=x\n', 'inner/a': '2' });
    expect(await saved()).toEqual({ 'inner/.gitattributes': '* filter=x\n', 'inner/a': '2' });
    expect(existsSync(mark)).toBe(false);
    fixture.git('status');
    expect(existsSync(mark)).toBe(true);
  });

  test('a .gitignore that is emptied lets in nothing that the base ignored', async () => {
    const { fixture, take, saved } = await setUp({
      '.gitignore': '.env\nout/\n',
      'a/.gitignore': '*.key\n',
      '.env': 's',
      'a/:x.key': 's',
    });
    const base = await take();
    fixture.write({ '.gitignore': '', 'a/.gitignore': null, 'out/deep/x': 's', new: 'n' });
    expect(await saved(base)).toEqual({ '.gitignore': '', new: 'n' });
    expect(Object.keys(await saved(await take(base)))).toEqual(['.env', '.gitignore', 'a/:x.key', 'new', 'out/deep/x']);
    expect(await saved(base)).toEqual({ '.gitignore': '', new: 'n' });
  });

  test('a new .gitignore shows as a change, and hides no file of the base', async () => {
    const { fixture, repo, take } = await setUp();
    fixture.write({ 'src/a.js': '1' });
    const base = await take();
    fixture.write({ 'src/.gitignore': '*.js\n', 'src/a.js': '2' });
    expect(await changesBetween(repo, base, await take(base))).toEqual([
      { path: 'src/.gitignore', status: 'added' },
      { path: 'src/a.js', status: 'modified' },
    ]);
  });

  test('autocrlf, text=auto, ident, encodings and filters change no byte', async () => {
    const { fixture, saved } = await setUp();
    fixture.git('config', 'core.autocrlf', 'true');
    fixture.git('config', 'filter.x.clean', 'tr a-z A-Z');
    const attributes = '* text=auto ident filter=x\n*.w working-tree-encoding=UTF-16\n';
    fixture.write({ '.gitattributes': attributes, dos: 'a\r\nb\n$Id: x $', 'a.w': Buffer.from('\ufeffa', 'utf16le') });
    expect(await saved()).toEqual(filesOf(fixture.repo));
  });

  test('edits of the same size within a second are seen, also backdated or under assume-unchanged', async () => {
    const { fixture, saved } = await setUp({ a: '0', b: '0', c: '0' });
    fixture.git('update-index', '--assume-unchanged', 'a');
    fixture.git('update-index', '--skip-worktree', 'b');
    for (const digit of '12345') {
      fixture.write({ a: digit, b: digit, c: digit });
      utimesSync(fixture.path('c'), 1e9, 1e9);
      expect(await saved()).toEqual({ a: digit, b: digit, c: digit });
    }
  });

  test('a tracked file is in though it is ignored, and out once it is tracked no longer', async () => {
    const { fixture, saved } = await setUp({ '.gitignore': '*.log\n', 'a.log': 'a' });
    expect(await saved()).not.toHaveProperty(['a.log']);
    fixture.git('add', '-f', 'a.log');
    expect(await saved()).toHaveProperty(['a.log'], 'a');
    fixture.git('rm', '-q', '--cached', 'a.log');
    expect(await saved()).not.toHaveProperty(['a.log']);
  });

  test('edits in a submodule, and in a nested repository with no commit, are seen', async () => {
    const { fixture, take, saved } = await setUp();
    fixture.git(
      '-c',
      'protocol.file.allow=always',
      'submodule',
      'add',
      '-q',
      new Fixture({ a: '1', '.gitignore': 'o\n' }).repo,
      'sub',
    );
    const base = await take();
    fixture.git('init', '-q', 'sub/empty');
    fixture.write({ 'sub/a': '2', 'sub/o': 'ignored', 'sub/empty/b': 'b' });
    const { 'sub/o': _, ...visible } = filesOf(fixture.repo);
    expect(await saved(base)).toEqual(visible);
  });

  test('a huge file is reported and never read, and is back in once it shrinks', async () => {
    const { fixture, repo, saved } = await setUp({ grows: 'g', new: '' });
    await saved();
    truncateSync(fixture.path('grows'), MAX_FILE_BYTES + 1);
    fixture.write({ huge: '' });
    truncateSync(fixture.path('huge'), 1024 ** 3);
    for (const _ of ['found', 'remembered']) expect((await snapshot(repo)).oversized.sort()).toEqual(['grows', 'huge']);
    expect(await saved()).toEqual({ new: '' });
    fixture.write({ grows: 'small', huge: null });
    expect(await saved()).toEqual({ grows: 'small', new: '' });
  });

  test("`git gc --prune=now` takes no checkpoint, not even another worktree's", async () => {
    const { fixture } = await setUp({ a: '1' });
    fixture.git('worktree', 'add', '-q', '../linked');
    fixture.write({ '../linked/a': '2' });
    const linked = await findRepository(fixture.path('../linked'));
    const { commit } = await keep(linked, (await snapshot(linked)).tree, { run: '1-abc', label: 'baseline' });
    fixture.git('gc', '-q', '--prune=now');
    expect(fixture.git('show', `${commit}:a`)).toBe('2');
  });

  test("it needs no identity, fires no hook of the user's, and leaves the real index alone, even inside a git hook", async () => {
    const { fixture, repo, take } = await setUp({ a: '1' });
    fixture.git('config', 'user.useConfigOnly', 'true');
    for (const hook of ['reference-transaction', 'post-index-change']) {
      writeFileSync(fixture.path(`.git/hooks/${hook}`), `#!/bin/sh\ntouch ${fixture.dir}/ran\nexit 1\n`, {
        mode: 0o755,
      });
    }
    utimesSync(fixture.path('a'), 1e9, 1e9);
    fixture.write({ b: '2' });
    const index = readFileSync(fixture.path('.git/index'));
    vi.stubEnv('HOME', fixture.dir);
    vi.stubEnv('GIT_INDEX_FILE', fixture.path('.git/index'));
    const { commit } = await keep(repo, await take(await take()), { run: '1-abc', label: 'baseline' });
    expect(fixture.git('for-each-ref', '--format=%(objectname)', 'refs/lh')).toBe(commit);
    expect(readFileSync(fixture.path('.git/index'))).toEqual(index);
    expect(existsSync(join(fixture.dir, 'ran'))).toBe(false);
  });
});

describe('odd trees', () => {
  test('a link is saved as a link, and nothing behind one is', async () => {
    const { fixture, saved } = await setUp({ 'src/a': 'a', pipe: 'p' });
    await saved();
    fixture.write({ src: null, pipe: null, '../outside/a': 'secret' });
    symlinkSync('../outside', fixture.path('src'));
    symlinkSync('nowhere', fixture.path('dangling'));
    execFileSync('mkfifo', [fixture.path('pipe')]);
    expect(await saved()).toEqual({ dangling: '-> nowhere', src: '-> ../outside' });
  });

  test('odd names are saved as they are, and those that git refuses are reported', async () => {
    const { fixture, repo, take, saved } = await setUp({ '.gitignore': '*.log\n' });
    const base = await take();
    const names = ['-rf', ':(top)x', '*', 'new\nline', 'tab\t"q"', 'back\\slash', ' ', 'git~1', 'caf\xe9', 'caf\xe8'];
    for (const name of names) writeFileSync(diskPath(fixture.repo, name), name);
    fixture.write({ 'é/日本語': 'u' });
    const files = filesOf(fixture.repo);
    fixture.write({ '.GIT/x': 'x', '.lh-state/next.yaml': 'n' });
    symlinkSync('x', fixture.path('.gitmodules'));
    expect(await saved(base)).toEqual(files);
    expect((await snapshot(repo, base)).unreadable.sort()).toEqual(['.GIT/x', '.gitmodules']);
  });

  test('a file becomes a folder and a folder a file', async () => {
    const { fixture, take, saved } = await setUp({ a: 'file', 'b/c/d': 'deep' });
    const base = await take();
    fixture.write({ a: null, b: null });
    fixture.write({ 'a/x': 'x', b: 'file' });
    expect(await saved(base)).toEqual({ 'a/x': 'x', b: 'file' });
    fixture.write({ a: null, b: null });
    fixture.write({ a: 'again', 'b/c/d': 'again' });
    expect(await saved(base)).toEqual({ a: 'again', 'b/c/d': 'again' });
  });

  test('what may not be read is reported and left out, and does not pass for unchanged', async () => {
    const { fixture, saved } = await setUp({ a: 'a', locked: 'l', 'shut/b': 'b', 'blind/c': 'c' });
    await saved();
    const modes = { locked: 0, shut: 0, blind: 0o300 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(fixture.path(name), mode);
    const taker = program(`import { findRepository } from './src/git/repository.ts';
      import { snapshot } from './src/git/snapshot.ts';
      console.log(JSON.stringify(await snapshot(await findRepository(process.cwd()))));`);
    const { stdout, stderr } = await fixture.exec(subjectToPermissions(taker));
    for (const name of Object.keys(modes)) chmodSync(fixture.path(name), 0o700);
    expect(stderr).toBe('');
    const { tree, unreadable } = JSON.parse(stdout);
    expect(unreadable.sort()).toEqual(['blind/', 'locked', 'shut/', 'shut/b']);
    expect(filesOfTree(fixture, tree)).toEqual({ a: 'a', 'blind/c': 'c' });
    expect(await saved()).toEqual(filesOf(fixture.repo));
  });

  test('a sparse checkout gives the files that are there', async () => {
    const { fixture, take, saved } = await setUp({ 'in/a': 'a', 'out/b': 'b' });
    fixture.git('sparse-checkout', 'set', '--sparse-index', 'in');
    const base = await take();
    expect(await take(base)).toBe(base);
    fixture.write({ 'out/new': 'n' });
    expect(await saved(base)).toEqual({ 'in/a': 'a', 'out/new': 'n' });
    fixture.git('sparse-checkout', 'disable');
    expect(await saved(base)).toEqual({ 'in/a': 'a', 'out/b': 'b', 'out/new': 'n' });
  });

  test('a merge conflict gives the file as it stands', async () => {
    const { fixture, take, saved } = await setUp({ a: '0' });
    const base = await take();
    for (const branch of ['x', 'y']) {
      fixture.git('checkout', '-q', '-b', branch, 'main');
      fixture.write({ a: branch });
      fixture.commit();
    }
    expect(() => fixture.git('merge', 'x')).toThrow();
    expect((await saved(base)).a).toContain('<<<<<<<');
  });

  test.each([
    ['with no commit', [], 40],
    ['with SHA-256 objects', ['--object-format=sha256'], 64],
  ])('a repository %s has checkpoints too', async (_, flags, length) => {
    const { fixture, repo, take } = await setUp({}, (made) => startAnew(made, ...flags));
    const empty = await take();
    fixture.write({ a: 'a' });
    const { commit } = await keep(repo, await take(empty), { run: '1-abc', label: 'round-1' });
    expect([commit.length, fixture.git('show', `${commit}:a`)]).toEqual([length, 'a']);
  });
});

describe('faults', () => {
  test('files that come, grow and go meanwhile fail no snapshot, and leave no trace in the next', async () => {
    const { fixture, take, saved } = await setUp({ steady: 's', 'churn/0': '' });
    const base = await take();
    const churn = `const fs = require('fs'); let n = 0;
      setInterval(() => { n += 1; fs.rmSync('churn/' + (n % 7), { force: true }); fs.appendFileSync('churn/' + (n % 5), 'x') }, 8)`;
    const writer = fixture.exec([process.execPath, '-e', churn]);
    try {
      for (const trees = new Set(); trees.size < 12; ) trees.add(await take(base));
    } finally {
      writer.kill();
      await writer;
    }
    expect(await saved(base)).toEqual(filesOf(fixture.repo));
  });

  test.each([
    ['a damaged index', (dir) => truncateSync(join(dir, 'index'), 20)],
    ['a lock that a killed git left', (dir) => writeFileSync(join(dir, 'index.lock'), '')],
    ['a damaged memo', (dir) => appendFileSync(join(dir, 'memo.json'), '{')],
    ['a damaged config', (dir) => writeFileSync(join(dir, 'config'), '[')],
    ['a lost folder', (dir) => rmSync(dir, { recursive: true })],
  ])('the shadow recovers from %s', async (_, harm) => {
    const { fixture, repo, take, saved } = await setUp({ a: '1' });
    const base = await take();
    harm(join(repo.privateDir, 'shadow'));
    fixture.write({ a: '2', b: 'b' });
    expect(await saved(base)).toEqual({ a: '2', b: 'b' });
  });

  test('blobs that `git gc --prune=now` took from under the shadow index are stored again', async () => {
    const { fixture, take, saved } = await setUp();
    fixture.write({ 'deep/unreferenced': 'u' });
    const tree = await take();
    fixture.git('gc', '-q', '--prune=now');
    expect(() => fixture.git('cat-file', '-e', tree)).toThrow();
    expect(await saved()).toEqual({ 'deep/unreferenced': 'u' });
  });

  test('snapshots at the same moment agree', async () => {
    const { fixture, take } = await setUp({ a: '1' });
    fixture.write({ b: '2' });
    expect(new Set(await Promise.all([take(), take(), take()])).size).toBe(1);
  });
});

test("a user's edit is contested only if unverified work is under it and it did not undo that work", async () => {
  const { fixture, repo, take } = await setUp({ both: '0', reverted: '0', theirs: '0', mine: '0' });
  const base = await take();
  fixture.write({ both: '1', reverted: '1', theirs: '1' });
  const left = await take();
  fixture.write({ both: '2', reverted: '0', mine: '2' });
  expect(await contestedPaths(repo, left, await take(), base)).toEqual(['both']);
});
