import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { foldersWithin, shellFoldersWithin } from '../../src/system/search-path.ts';
import { scratch } from '../support/scratch.ts';

test('a folder of the PATH counts if an agent in the repository decides what is in it', () => {
  const top = scratch();
  const root = join(top, 'repo');
  for (const name of ['repo/bin', 'repo-tools']) mkdirSync(join(top, name), { recursive: true });
  symlinkSync(join(root, 'bin'), join(top, 'link-in'));
  symlinkSync(join(top, 'repo-tools'), join(root, 'link-out'));
  const under = (...names) => names.map((name) => join(top, name));
  const exposed = [...under('repo', 'repo/bin', 'repo/not-yet', 'repo/..odd', 'repo/link-out', 'link-in'), '.', 'bin'];
  const safe = [top, ...under('repo-tools', 'not-yet'), ''];
  expect(foldersWithin(root, [...safe, ...exposed, ...exposed].join(delimiter))).toEqual(exposed);
  expect(foldersWithin(root, undefined)).toEqual([]);
});

test('what npx adds for one command is not held against the shell', () => {
  const root = scratch();
  const folders = [join(root, 'node_modules/.bin'), join(root, '.venv/bin')];
  const PATH = folders.join(delimiter);
  expect(shellFoldersWithin(root, { PATH })).toEqual(folders);
  expect(shellFoldersWithin(root, { PATH, npm_command: 'exec' })).toEqual(folders.slice(1));
});
