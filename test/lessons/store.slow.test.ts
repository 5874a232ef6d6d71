import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idOf } from '../../src/journal/wording-id.ts';
import { addLesson, forgetLessons, lessonsInForce, readLessons } from '../../src/lessons/store.ts';
import { concludeRound } from '../../src/loop/decide/verdict.ts';
import { planPrune, prune } from '../../src/recovery/prune.ts';
import { applyRollback, planRollback } from '../../src/recovery/rollback.ts';
import { RecordedRun, undoRollback } from '../support/recorded-run.ts';
import { auditOf } from '../support/states.ts';
import { tiny } from '../support/tiny.ts';

/** Records the verdict and no more, as if the hook were killed right after it. */
async function pass(run, claim) {
  const { n } = (await run.start()).round;
  appendFileSync(join(run.project.root, 'work'), `${n}\n`);
  const saved = await run.save(`round-${n}`);
  await run.record(...concludeRound(run.state, auditOf({ tree: saved.tree }), saved, claim));
  await run.endTurn();
}

const texts = async ({ project }) => (await lessonsInForce(project)).map(({ text }) => text).sort();

function linked(fixture, name) {
  fixture.git('worktree', 'add', '-q', `../${name}`);
  return RecordedRun.open(fixture, `../${name}`);
}

test('lessons and reports of wrong ones go with a rollback, return with its undo, and outlast prune', async () => {
  const run = await RecordedRun.open({ a: 'a' });
  expect([await texts(run), run.fixture.exists('.git/lh/lessons.jsonl')]).toEqual([[], false]);
  await pass(run, 'LESSON: One\nLESSON: Two\nLESSON: Secret');
  await forgetLessons(run.project, [idOf('Secret')]);
  await pass(run, `LESSON: one.\nLESSON: Three\nWRONG LESSON: ${idOf('Two')}`);
  expect(await texts(run)).toEqual(['One', 'Three']);
  await applyRollback(run.project, await planRollback(run.project, 1));
  expect(await texts(run)).toEqual(['One', 'Two']);
  await undoRollback(run.project);
  await run.complete();
  await prune(run.project, await planPrune(run.project, true));
  expect(await texts(run)).toEqual(['One', 'Three']);
  expect(run.fixture.read('.git/lh/lessons.jsonl')).not.toContain('Secret');
});

test('worktrees share them, write at once, and keep a lesson while any worktree or branch has its file', async () => {
  const main = await RecordedRun.open({ 'src/old.ts': 'old' });
  const { fixture } = main;
  const runs = [main, await linked(fixture, 'b'), await linked(fixture, 'c')];
  await Promise.all(
    runs.map(async (run, n) => {
      await pass(run, `LESSON: Round ${n}`);
      await addLesson(run.project, `Added ${n}`);
    }),
  );
  await pass(runs[1], 'LESSON: Mind `old.ts`.');
  expect(await texts(main)).toHaveLength(7);

  const retired = async () => (await readLessons(main.project)).flatMap(({ retired }) => retired ?? []);
  fixture.write({ src: null });
  expect(await retired()).toEqual([]);
  for (const name of ['b', 'c']) fixture.git('worktree', 'remove', '--force', `../${name}`);
  expect(await retired()).toEqual([]);
  fixture.git('branch', '-D', 'b', 'c');
  expect(await retired()).toEqual(['files-gone']);
  fixture.git('checkout', 'src');
  expect(await texts(main)).toHaveLength(7);
});

test('a damaged line costs only itself, and a file that cannot be read stops nothing', async () => {
  const run = await RecordedRun.open();
  const file = run.fixture.path('.git/lh/lessons.jsonl');
  await addLesson(run.project, 'Mine');
  appendFileSync(file, 'null\n{"id":1,"mentions":[null]}\n{"id":"cut');
  await pass(run, 'LESSON: Theirs');
  expect(await texts(run)).toEqual(['Mine', 'Theirs']);
  expect(run.fixture.read('.git/lh/lessons.jsonl.damaged')).toContain('"cut');
  rmSync(file);
  mkdirSync(file);
  expect(await texts(run)).toEqual([]);
  expect(run.fixture.read('.git/lh/faults.jsonl')).toMatch(/Damaged lines.*\n.*EISDIR/);
});

test('the command adds, lists and forgets; uninstall keeps them, and --purge does not', async () => {
  const fixture = await tiny();
  const kit = async (...args) => {
    const { stdout, stderr, exitCode } = await fixture.kit(args);
    return `${exitCode} ${stdout}${stderr}`;
  };
  const id = idOf('--frozen is needed');
  expect(await kit('lessons', 'add', '--frozen', 'is', 'needed')).toBe(`0 Added lesson ${id}.`);
  expect(await kit('lessons', 'add', 'x'.repeat(401))).toMatch(/^2 .*over 400 bytes/);
  expect(await kit('lessons', 'forget', id, 'zz')).toMatch(/^2 .*No lesson has the id "zz"/);
  await kit('lessons', 'add', 'Another');
  expect(await kit('lessons', 'forget', idOf('Another').slice(0, 4))).toMatch(/^0 Forgot/);
  expect(await kit('uninstall', '--yes')).toContain('The lessons stay');
  expect(JSON.parse((await kit('lessons', '--json')).slice(2)).lessons).toMatchObject([{ id, by: 'user' }]);
  expect(await kit('uninstall', '--yes', '--purge')).toContain('remove  the lessons');
  expect(fixture.exists('.git/lh')).toBe(false);
});
