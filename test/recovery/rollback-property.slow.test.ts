import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskPath, foldersAbove } from '../../src/git/worktree.ts';
import { abandon } from '../../src/recovery/abandon.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { Fixture } from '../support/fixture.ts';
import { filesOf, RecordedRun, undoRollback } from '../support/recorded-run.ts';

// Few names, so that edits collide: files become folders, folders links, and so on.
const path = fc
  .array(fc.constantFrom('a', 'b c', '-\n*', 'caf\xe9'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'));
const bytes = fc.oneof(fc.constantFrom('x\r\ny\n', 'y\r\nx\n', '', '$Id$'), fc.uint8Array({ maxLength: 12 }));
const edit = fc.record({ path, bytes, kind: fc.constantFrom('file', 'file', 'program', 'link', 'remove', 'ignored') });
const edits = fc.array(edit, { minLength: 3, maxLength: 12, size: 'max' });

function apply(root, { path, bytes, kind }) {
  // Its name is its own, so no other edit removes it or puts a file in its place.
  if (kind === 'ignored') return fs.writeFileSync(diskPath(root, `${path.split('/')[0]}.log`), bytes);
  for (const folder of foldersAbove(path).reverse()) {
    const at = diskPath(root, folder);
    const stats = fs.lstatSync(at, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) fs.unlinkSync(at);
    if (!stats?.isDirectory()) fs.mkdirSync(at);
  }
  const at = diskPath(root, path);
  const inPlace = kind !== 'link' && kind !== 'remove' && fs.lstatSync(at, { throwIfNoEntry: false })?.isFile();
  if (!inPlace) fs.rmSync(at, { recursive: true, force: true });
  if (kind === 'link') fs.symlinkSync('../a', at);
  else if (kind !== 'remove') {
    fs.writeFileSync(at, bytes);
    fs.chmodSync(at, kind === 'program' ? 0o755 : 0o644);
  }
}

const only = (files, ignored) =>
  Object.fromEntries(Object.entries(files).filter(([name]) => name.endsWith('.log') === ignored));

test('a snapshot, random edits, a rollback and its undo give back the same bytes, and spare ignored files', async () => {
  const fixture = new Fixture();
  const root = fixture.repo;
  const rules = fc.constantFrom('*.log\n', '', '*.log\na\n', '*\n');
  const property = fc.asyncProperty(edits, fc.boolean(), edits, rules, async (before, committed, during, ignore) => {
    fixture.write({ '.gitignore': '*.log\n', '.gitattributes': '* text=auto ident\n' });
    for (const each of before) apply(root, each);
    if (committed) fixture.commit();
    const run = await RecordedRun.open(fixture);
    const baseline = filesOf(root);
    await run.round('fail', () => {
      for (const each of during) apply(root, each);
      // A new file that the round's own rule hides is ignored, and stays; such rules are tried on the old files alone.
      const hidesNew = Object.keys(only(filesOf(root), false)).some((name) => !(name in baseline));
      fixture.write({ '.gitignore': hidesNew && ignore !== '' ? '*.log\n' : ignore });
    });
    const edited = filesOf(root);
    await applyRollback(run.project, await planRollback(run.project));
    expect(filesOf(root)).toEqual({ ...only(baseline, false), ...only(edited, true) });
    await undoRollback(run.project);
    expect(filesOf(root)).toEqual(edited);
    await abandon(run.project);
  });
  await fc.assert(property, { seed: 4, numRuns: Number(process.env.LH_RUNS ?? 20), endOnFailure: true });
});
