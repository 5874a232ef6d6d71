// The five functions of round.ts, called by hand on a real repository. No host and no model takes part: this test is
// the manager, the executors and the hooks. The other tests of this folder play scripts on the fake host.
import { expect, onTestFinished, test } from 'vitest';
import { parseContract, parseExit } from '../../src/config/contract.ts';
import { audit, finish, open, seal, start } from '../../src/loop/round.ts';
import { findProject } from '../../src/project/project.ts';
import { enterEnvironment } from '../support/environment.ts';
import { noSandbox } from '../support/fake-host/hooks.ts';
import { tiny, verdicts } from '../support/tiny.ts';

const CONTRACT = `
goal: Greet the user
done:
  - run: grep -q Hello greeting.txt
step: Write the greeting
accept:
  - run: test -f greeting.txt
`;

test('a claim passes no round, and a passed round completes no run: only commands do', async () => {
  const repo = await tiny({ repairs: 1 });
  onTestFinished(enterEnvironment(repo.env));
  const session = {
    project: await findProject(repo.repo),
    turn: { session: 'session', id: 'turn', dir: '', host: null },
    unattended: false,
    began: Date.now(),
    sandbox: noSandbox,
    mayWrite: () => () => true,
    mayRead: () => true,
    objective: () => undefined,
  };
  const done = () => ({ exit: parseExit('stop: done'), reviewerAtWork: false });

  // 1 and 2. The manager's first contract opens a run, and is sealed for the executor to come.
  const contract = parseContract(CONTRACT);
  const { run, answer } = await open(session, contract);
  expect(answer.notice).toContain('Run opened: Greet the user');
  expect(await seal(session, run, contract, 'first')).toEqual({});

  // 3. The executor starts, and is briefed.
  const brief = await start(session, run, { agent: 'executor-1', transcript: null });
  expect(brief.context).toContain('Step: Write the greeting');

  // 4. It claims to be done, is sent back, and does the work.
  expect((await audit(session, run, 'executor-1', 'All done.')).refuse).toContain('(test -f greeting.txt) failed');
  repo.write({ 'greeting.txt': 'Hi\n' });
  expect(await audit(session, run, 'executor-1', 'Done now.')).toEqual({});
  expect(await verdicts(repo)).toEqual(['pass']);

  // 5. The manager may not end yet, because the `done` command fails.
  expect((await finish(session, run, done)).refuse).toContain('(grep -q Hello greeting.txt) failed');

  // A second round fixes that.
  const fix = parseContract('step: Say Hello\naccept:\n  - run: grep -q Hello greeting.txt');
  await seal(session, (await open(session, fix)).run, fix, 'second');
  await start(session, run, { agent: 'executor-2', transcript: null });
  repo.write({ 'greeting.txt': 'Hello\n' });
  await audit(session, run, 'executor-2', 'Done.');
  expect((await finish(session, run, done)).notice).toContain('Run complete');

  const { rounds } = await repo.status();
  expect(rounds.map(({ checkpoint }) => repo.git('show', `${checkpoint}:greeting.txt`))).toEqual(['Hi', 'Hello']);
});
