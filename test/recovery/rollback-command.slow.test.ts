import { expect, test } from 'vitest';
import { program } from '../support/child.ts';
import { kit } from '../support/in-process.ts';
import { filesOf, RecordedRun } from '../support/recorded-run.ts';
import { finish, next, spawn } from '../support/replies.ts';
import { step, tiny } from '../support/tiny.ts';

test('the command previews, asks only on a terminal, and prints the way back', async () => {
  const run = await RecordedRun.open({ a: '0' });
  const { fixture } = run;
  await run.round('fail', { a: '1', '\x1b[2Jodd': 'x' });
  const preview = await kit(fixture, ['rollback', '--dry-run']);
  expect(preview.stdout).toMatch(/the run's baseline.*changes 2 files\n {2}remove {3}odd\n {2}revert {3}a\n/);
  expect(await kit(fixture, ['rollback'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Add --yes') });
  expect(await kit(fixture, ['rollback', '1.5'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('"1.5" is not a round'),
  });

  const onTerminal = async (key) => {
    const child = fixture.exec(
      ['script', '-qec', `stty cols 100; '${fixture.cli.join("' '")}' rollback`, '/dev/null'],
      { stdin: 'pipe' },
    );
    let shown = '';
    child.stdout?.on('data', (chunk) => {
      if (!shown.includes('Go ahead') && `${shown}${chunk}`.includes('Go ahead')) child.stdin?.write(key);
      shown += chunk;
    });
    return child;
  };
  expect([(await onTerminal('\r')).exitCode, fixture.read('a')]).toEqual([1, '1']);
  expect((await onTerminal('y')).stdout).toMatch(/The way back: node \S+ rollback --undo/);
  expect(filesOf(fixture.repo)).toEqual({ a: '0' });
});

/** A rollback that is killed just as its second file is to take its place. */
const killedRollback = () =>
  program(`import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    import { applyRollback, planRollback } from './src/recovery/rollback.ts';
    import { findProject } from './src/project/project.ts';
    const rename = fs.renameSync;
    let placed = 0;
    fs.renameSync = (from, to) => String(from).endsWith('.lh-restoring') && placed++ ? process.kill(process.pid, 'SIGKILL') : rename(from, to);
    syncBuiltinESMExports();
    const project = await findProject('.');
    await applyRollback(project, await planRollback(project, 0));`);

test('a rollback that is killed can be undone or finished, and meanwhile no round starts', async () => {
  const fixture = await tiny({}, { a: '0', b: '0', c: '0' });
  const run = await RecordedRun.open(fixture);
  const baseline = filesOf(fixture.repo);
  await run.round('pass', { a: '1', b: '1', c: '1', d: '1' });
  await run.complete();
  const complete = filesOf(fixture.repo);
  const rollback = killedRollback();

  expect(await fixture.exec(rollback)).toMatchObject({ stderr: '', signal: 'SIGKILL' });
  expect(filesOf(fixture.repo)).toMatchObject({ a: '0', b: '1', c: '1' });
  expect((await kit(fixture, ['rollback', '1', '--yes'])).stderr).toContain('was cut short. First finish it');
  await kit(fixture, ['rollback', '--undo', '--yes']);
  expect([filesOf(fixture.repo), run.state.status]).toEqual([complete, 'complete']);

  await fixture.exec(rollback);
  const session = await fixture.play({ root: [next(step('x', { from: 'verified' })), spawn(), ...finish()] });
  expect(session.manager).toContain('the tree is half restored and no round can start');
  expect([session.children, run.state.status]).toEqual([[], 'open']);
  fixture.write({ mine: 'written meanwhile' });
  expect((await kit(fixture, ['rollback', '--yes'])).stdout).toContain('This finishes it');
  expect(filesOf(fixture.repo)).toEqual({ ...baseline, mine: 'written meanwhile' });
  expect(run.state).toMatchObject({ restoring: false, passes: 0 });
  await kit(fixture, ['rollback', '--undo', '--yes']);
  expect(filesOf(fixture.repo)).toEqual({ ...complete, mine: 'written meanwhile' });
});
