// The answers that are kept, so that git is started less often, must never outlive what they rest on.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pathsIn } from '../../src/git/contents.ts';
import { findRepository } from '../../src/git/repository.ts';
import { pathsBetween } from '../../src/git/trees.ts';
import { indexRows } from '../../src/git/user-index.ts';
import { Fixture } from '../support/fixture.ts';

test('a folder belongs to the repository that is around it now', async () => {
  const fixture = new Fixture();
  const folder = fixture.path('inner');
  mkdirSync(folder);
  expect((await findRepository(folder)).root).toBe(fixture.repo);
  fixture.git('init', '-q', 'inner');
  expect((await findRepository(folder)).root).toBe(folder);
  fixture.write({ 'inner/.git/config': '[broken' });
  await expect(findRepository(folder)).rejects.toThrow('bad config');
});

test('the index is read again once it has been written', async () => {
  const fixture = new Fixture({ a: '' });
  const repo = await findRepository(fixture.repo);
  const rows = await indexRows(repo);
  expect(await indexRows(repo)).toBe(rows);
  fixture.git('mv', 'a', 'b');
  expect(String(await indexRows(repo))).toMatch(/\tb\0$/);
});

test('each pair of trees has its own difference, and no caller can alter a kept answer', async () => {
  const fixture = new Fixture({ a: '' });
  const repo = await findRepository(fixture.repo);
  const trees = ['b', 'c'].map((name) => {
    fixture.write({ [name]: '' });
    fixture.commit();
    return fixture.git('rev-parse', 'HEAD^{tree}');
  });
  const first = fixture.git('rev-parse', 'HEAD~2^{tree}');
  (await pathsIn(repo, first)).pop();
  expect(await pathsIn(repo, first)).toEqual(['a']);
  expect([await pathsBetween(repo, first, trees[0]), await pathsBetween(repo, first, trees[1])]).toEqual([
    ['b'],
    ['b', 'c'],
  ]);
});
