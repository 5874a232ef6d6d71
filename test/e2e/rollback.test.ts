import { expect, test } from 'vitest';
import { program } from '../support/child.ts';
import { filesOf, RecordedRun } from '../support/recorded-run.ts';
import { finish, next, round, say, spawn, wait, write } from '../support/replies.ts';
import { maker, meanwhile, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('the command previews, asks only on a terminal, and prints the way back', async () => {
  const run = await RecordedRun.open({ a: '0' });
  const { fixture } = run;
  await run.round('fail', { a: '1', '\x1b[2Jodd': 'x' });
  const preview = await fixture.kit(['rollback', '--dry-run']);
  expect(preview.stdout).toMatch(/the run's baseline.*changes 2 files\n {2}remove {3}odd\n {2}revert {3}a\n/);
  expect(await fixture.kit(['rollback'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Add --yes') });
  expect(await fixture.kit(['rollback', '1.5'])).toMatchObject({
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
  expect((await onTerminal('y')).stdout).toContain('The way back: npx lh-codex-kit rollback --undo');
  expect(filesOf(fixture.repo)).toEqual({ a: '0' });
});

/** A rollback that is killed just as its second file is to take its place. */
const killedRollback = () =>
  program(`import fs from 'node:fs';
    import { syncBuiltinESMExports } from 'node:module';
    import { applyRollback, planRollback } from './src/recovery/rollback.ts';
    import { findProject } from './src/run/project.ts';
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
  expect((await fixture.kit(['rollback', '1', '--yes'])).stderr).toContain('was cut short. First finish it');
  await fixture.kit(['rollback', '--undo', '--yes']);
  expect([filesOf(fixture.repo), run.state.status]).toEqual([complete, 'complete']);

  await fixture.exec(rollback);
  const session = await fixture.codex({ root: [next(step('x', { from: 'verified' })), spawn(), ...finish()] });
  expect(session.manager).toContain('the tree is half restored and no round can start');
  expect([session.children, run.state.status]).toEqual([[], 'open']);
  fixture.write({ mine: 'written meanwhile' });
  expect((await fixture.kit(['rollback', '--yes'])).stdout).toContain('This finishes it');
  expect(filesOf(fixture.repo)).toEqual({ ...baseline, mine: 'written meanwhile' });
  expect(run.state).toMatchObject({ restoring: false, passes: 0 });
  await fixture.kit(['rollback', '--undo', '--yes']);
  expect(filesOf(fixture.repo)).toEqual({ ...complete, mine: 'written meanwhile' });
});

test('`from: verified` sets failed work aside once, though Codex rejects the spawn, and only what the agent could write', async () => {
  const fixture = await tiny({}, { 'app/old': 'old\n', 'app/.codex/notes': 'old\n' });
  const theirs = { 'README.md': 'Edited in mid-turn.\n', 'app/.codex/notes': 'Edited in mid-turn.\n' };
  const seen: unknown[] = [];
  const session = await fixture.codex({
    cwd: 'app',
    root: [
      ...round(opening('a', {}, 'b')),
      ...round(step('b')),
      meanwhile(() => fixture.write(theirs), next(step('b', { from: 'verified' }))),
      spawn({ agent_type: 'lh_executor', model: 'no-such-model' }),
      meanwhile(() => seen.push(fixture.exists('app/junk')), spawn()),
      wait(),
      say('Checks passed.'),
    ],
    children: [maker('a'), [write({ junk: 'junk\n', old: 'broken\n' }), say('Done.')], maker('b')],
  });
  expect([await verdicts(fixture), seen]).toEqual([['pass', 'fail', 'pass'], [false]]);
  expect(session.manager).toMatch(
    /changes to 2 files are set aside.*not yours to write\): README.md, app\/.codex\/notes/s,
  );
  expect(fixture.verified().match(/## Unverified work set aside/g)).toHaveLength(1);
  expect(filesOf(fixture.repo)).toMatchObject({ ...theirs, 'app/old': 'old\n', 'app/a': 'a\n', 'app/b': 'b\n' });
  const saved = /kept as: `(\w+)`\n- The files are restored/.exec(fixture.verified())?.[1];
  expect(fixture.git('show', `${saved}:app/junk`)).toBe('junk');
});

test("`from: verified` does not cross the user's edit of a failed file, and the manager hears of the user's rollback", async () => {
  const fixture = await tiny();
  const ask = [next({ stop: 'ask', why: 'What now?' }), say('What now?')];
  await fixture.codex({ root: [...round(opening('a')), ...ask], children: [maker('wrong')] });
  fixture.write({ wrong: 'The user made something of it.\n', mine: 'm' });
  const second = await fixture.codex({ root: [next(step('a', { from: 'verified' })), spawn(), ...ask] });
  expect(second.manager).toContain("would take back the user's own edits to wrong");
  expect(fixture.read('wrong')).toContain('The user');

  expect((await fixture.kit(['rollback', '--yes'])).stdout).toContain('This takes back your own changes to: wrong');
  expect([fixture.exists('wrong'), fixture.exists('mine')]).toEqual([false, true]);
  const third = await fixture.codex({
    root: [...round(step('a', { scope: ['a'] })), ...finish()],
    children: [maker('a')],
  });
  expect(third.manager).toContain('no longer verified: round 1');
  expect(await fixture.status()).toMatchObject({
    status: 'complete',
    rounds: [{ rolledBack: true }, { verdict: 'pass', flags: [] }],
  });
});
