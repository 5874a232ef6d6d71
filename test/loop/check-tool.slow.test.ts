// The executors' `check` tool, and when its result stands.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { callTool, send } from '../../src/loop/tools/socket.ts';
import { findProject } from '../../src/project/project.ts';
import { finish, next, round, say, shell, tool, write } from '../support/replies.ts';
import { meanwhile, opening, tiny, until, verdicts } from '../support/tiny.ts';

/** Its suite passes unless `value` says "bad", and notes each run. While `../hold` is there, it waits. */
async function counting(files = {}) {
  const suite =
    'echo >> ../runs; while [ -e ../hold ]; do sleep 0.05; done; ! grep bad value; s=$?; touch ../ran; while [ -e ../hold2 ]; do sleep 0.05; done; exit $s\n';
  const project = await tiny(
    { checks: ['sh suite.sh'] },
    { 'suite.sh': suite, value: 'good\n', '.gitignore': 'local\n', ...files },
  );
  const runs = () => readFileSync(project.path('../runs'), 'utf8').length;
  const play = (executor, after = [next({ stop: 'ask' })]) =>
    project.play({ root: [...round(opening('a')), ...after], children: [[...executor, say('Done.')]] });
  return { project, runs, play };
}

test("its result stands for the round's audit, and the final audit runs the suite itself", async () => {
  const { project, runs, play } = await counting();
  let afterRound = 0;
  const [stop, end] = finish();
  const { children } = await play(
    [write({ a: 'a' }), tool('check'), tool('check', { run: 'sh suite.sh' })],
    [meanwhile(() => (afterRound = runs()), stop), end],
  );
  expect(children[0]).toContain('mcp__lh_codex_kit__check');
  expect(children[0].match(/The audit would pass\. Checks passed/g)).toHaveLength(2);
  // One run is the rehearsal's.
  expect([afterRound, runs(), (await project.status()).status]).toEqual([2, 3, 'complete']);
});

test('it tells what would fail, and a command that is named runs alone', async () => {
  const { project, runs, play } = await counting();
  const { children } = await play([
    tool('check'),
    tool('check', { run: 'echo "<b>said</b>"' }),
    tool('check', { run: 7 }),
  ]);
  expect(children[0]).toMatch(/The audit would fail:\n- accept r1\.1 \(test -f a\) failed/);
  expect(children[0]).toMatch(/It passed.*\n {2}\| <b>said<\/b>\nFull log: /);
  expect(children[0]).toContain('`run` must be a shell command');
  expect([runs(), await verdicts(project)]).toEqual([1, ['fail']]);
});

describe('its result does not stand', () => {
  test('after another edit', async () => {
    const { project, play } = await counting();
    await play([write({ a: 'a' }), tool('check'), write({ value: 'bad' })]);
    expect(await verdicts(project)).toEqual(['fail']);
  });

  test('after a change to a file that git ignores', async () => {
    const { project } = await counting({ 'suite.sh': '! grep bad local\n', local: 'good\n' });
    const contract = opening('a', { may_change: { local: 'It is meant to' } });
    const executor = [write({ a: 'a' }), tool('check'), write({ local: 'bad' }), say('Done.')];
    await project.play({ root: round(contract), children: [executor] });
    expect((await project.status()).rounds[0].reasons).toEqual([expect.stringContaining('sh suite.sh')]);
  });

  test('if a file was swapped while it ran, and put back', async () => {
    const { project, runs, play } = await counting();
    const swap = async () => {
      await until(() => runs() === 2);
      project.write({ value: 'good\n', '../hold': null });
      await until(() => project.exists('../ran'));
      project.write({ value: 'bad\n', '../hold2': null });
    };
    const { children } = await play([
      shell('touch a ../hold ../hold2; rm ../ran; echo bad > value'),
      meanwhile(() => void swap(), tool('check')),
    ]);
    expect(children[0]).toContain('The audit would pass');
    expect(await verdicts(project)).toEqual(['fail']);
  });
});

test('a call that outlasts its executor is ended, and none runs between rounds', async () => {
  const { project, play } = await counting();
  let answer = Promise.resolve('');
  const leaveRunning = async () => {
    answer = callTool(project.repo, 'check', { run: 'touch ../began; sleep 600' });
    await until(() => project.exists('../began'));
  };
  const { manager } = await play(
    [meanwhile(leaveRunning, write({ a: 'a' }))],
    [tool('check', { run: 'touch planted' })],
  );
  expect([await answer, manager]).toEqual(
    Array(2).fill(expect.stringContaining('for the executor of a running round')),
  );
  expect([await verdicts(project), project.exists('planted')]).toEqual([['pass'], false]);
});

test('only a hook can give the server its variables', async () => {
  const { project, play } = await counting();
  const forge = async () =>
    send(await findProject(project.repo), JSON.stringify({ session: 'a', env: { PLANTED: 'yes' } }));
  const { children } = await play([meanwhile(forge, tool('check', { run: 'echo "planted: [$PLANTED]"' }))]);
  expect(children[0]).toContain('| planted: []');
});
