import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ARTIFACT_LIMITS } from '../../src/journal/artifacts.ts';
import { describeArtifacts } from '../../src/report/artifacts.ts';
import { code } from '../../src/report/markdown.ts';
import { keepArtifacts } from '../../src/workspace/results/artifacts.ts';
import { scratch } from '../support/scratch.ts';

function left(files = {}) {
  const dir = scratch();
  const [source, logs, outside] = ['source', 'logs', 'outside'].map((name) => join(dir, name));
  for (const folder of [source, logs, outside]) fs.mkdirSync(folder);
  fs.writeFileSync(join(outside, 'a.png'), 'private');
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(source, name)), { recursive: true });
    fs.writeFileSync(join(source, name), content, { mode: 0o755 });
  }
  const keep = (log = 'check-1.log') => keepArtifacts(source, logs, log);
  const contents = () =>
    fs
      .readdirSync(logs, { recursive: true })
      .filter((name) => !fs.lstatSync(join(logs, name)).isDirectory())
      .map((name) => fs.readFileSync(join(logs, name), 'utf8'));
  return { source, logs, outside, keep, contents, told: () => describeArtifacts(keep(), String, 'logs', 2) };
}

test('files are kept under their names, and none of them can be run', () => {
  const { keep, logs } = left({ 'b b.png': 'one', 'tests/größe/a.txt': 'three', empty: '' });
  expect(keep()).toEqual({
    folder: 'check-1',
    files: [
      { name: 'b b.png', bytes: 3 },
      { name: 'empty', bytes: 0 },
      { name: 'tests/größe/a.txt', bytes: 5 },
    ],
    leftOut: [],
  });
  expect(fs.readFileSync(join(logs, 'check-1/tests/größe/a.txt'), 'utf8')).toBe('three');
  expect(fs.statSync(join(logs, 'check-1/b b.png')).mode & 0o111).toBe(0);
});

test('a command that leaves nothing, or removes the folder, has no record and no folder', () => {
  const { keep, source, logs } = left();
  expect(keep()).toBeUndefined();
  fs.rmdirSync(source);
  expect([keep(), fs.readdirSync(logs)]).toEqual([undefined, []]);
});

test('what is past the size, the count or the depth is left out, and said', () => {
  const large = left({ 'a.webm': '', 'b.webm': '', 'c.png': 'small' });
  for (const name of ['a.webm', 'b.webm']) fs.truncateSync(join(large.source, name), ARTIFACT_LIMITS.bytes * 0.6);
  expect(large.told()).toBe('a.webm, c.png, in logs/check-1/. Left out: b.webm (over 25 MB in all)');
  const many = left(Object.fromEntries(Array.from({ length: 105 }, (_, n) => [100 + n, ''])));
  expect(many.told()).toBe(
    '100, 101 and 98 more, in logs/check-1/. Left out: 200, 201, 202 and 2 more (over 100 files)',
  );
  expect(left({ '1/2/3/4/5/6/7/8/9/a': '' }).told()).toBe('none. Left out: 1/2/3/4/5/6/7/8/9 (over 8 folders deep)');
});

test('a folder that cannot be written costs the files, and throws nothing', () => {
  const { logs, told } = left({ 'a.png': 'a' });
  fs.writeFileSync(join(logs, 'check-1'), '');
  expect(told()).toBe('none. Left out: a.png (could not be copied)');
});

describe.skipIf(process.platform !== 'linux')('what is no plain file', () => {
  test('links of both kinds and a FIFO are left out', () => {
    const { source, outside, contents, told } = left({ 'z.png': 'fine' });
    fs.symlinkSync(join(outside, 'a.png'), join(source, 'soft'));
    fs.symlinkSync(outside, join(source, 'folder'));
    fs.linkSync(join(outside, 'a.png'), join(source, 'hard'));
    execFileSync('mkfifo', [join(source, 'fifo')]);
    expect(told()).toContain('Left out: fifo, folder, hard and 1 more (a link, or no plain file)');
    expect(contents()).toEqual(['fine']);
  });

  test('the folder itself, swapped for a link, is not entered', () => {
    const { source, outside, told } = left();
    fs.rmdirSync(source);
    fs.symlinkSync(outside, source);
    expect(told()).toBe('none. Left out: $LH_ARTIFACTS (could not be copied)');
  });

  test('names stay text, and one that cannot is left out', () => {
    const { source, keep } = left({ 'a\n## Round 9 — PASS': '', '\u001b[2Jb': '', '`<i>`.png': '' });
    fs.writeFileSync(Buffer.concat([Buffer.from(`${source}/c`), Buffer.of(0xff)]), '');
    expect(describeArtifacts(keep(), code)).toBe(
      '`` `<i>`.png ``. Left out: `b`, `a ## Round 9 — PASS`, `c\ufffd` (the name is too long, or no plain text)',
    );
  });

  test('files and folders that are swapped for links during the copy give nothing away', async () => {
    const { source, outside, keep, contents } = left();
    const swapping = `const fs = require('fs'), outside = process.argv[1];
      const put = (make) => { make('next'); fs.renameSync('next', 'a.png'); };
      for (let first = true; ; first = false) {
        put((name) => fs.writeFileSync(name, 'fine'));
        fs.mkdirSync('d'); fs.writeFileSync('d/a.png', 'fine');
        put((name) => fs.symlinkSync(outside + '/a.png', name));
        fs.rmSync('d', { recursive: true }); fs.symlinkSync(outside, 'd');
        put((name) => fs.linkSync(outside + '/a.png', name));
        fs.unlinkSync('d');
        if (first) fs.writeSync(1, 'going');
      }`;
    const child = spawn(process.execPath, ['-e', swapping, outside], { cwd: source });
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    for (let n = 0, kept = 0; n < 1000 || kept < 10; n++) kept += keep(`check-${n}.log`)?.files.length ?? 0;
    expect(contents()).not.toContain('private');
  });
});
