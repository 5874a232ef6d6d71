import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kill, processesOf } from '../support/processes.ts';
import { next, round, shell } from '../support/replies.ts';
import { manages, run, startRun } from '../support/runner.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, until } from '../support/tiny.ts';

const SLEEP = 'touch .lh-state/asleep && sleep 600';

async function fallsAsleep(repo) {
  await until(() => repo.exists('.lh-state/asleep'));
  repo.write({ '.lh-state/asleep': null });
}

const allEnd = (repo) => until(() => processesOf(repo).length === 0);

/** A round whose audit takes for ever. */
const slowAudit = (file, last?) => ({
  root: round({ ...(last ? opening(file, {}, last) : step(file)), accept: [{ run: `test -f ${file} && ${SLEEP}` }] }),
  children: [maker(file)],
});

test('`stop` and Ctrl-C close the round, leave nothing behind, and the run resumes with its note', async () => {
  const repo = (await tiny({ max_failures: 1 })).throughNpm();
  const files = readdirSync(repo.repo);
  const first = await startRun(repo, ['--task', 'Go'], { root: manages('b', 'c'), children: [[shell(SLEEP)]] });
  await fallsAsleep(repo);
  const second = await repo.kit(['run', '--resume']);
  expect(second).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`process ${first.child.pid}`) });
  await repo.kit(['note', 'Keep it short']);

  expect(await repo.kit(['stop'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Stopped.') });
  const stopped = await first.ended;
  expect(stopped.exitCode).toBe(1);
  expect(stopped.stdout).toContain('Round 1 INTERRUPTED: Make b — the user stopped the run');
  expect(stopped.stdout).toMatch(/NOT complete: the user stopped.*Not done:.*test -f c.*Keep it short.*run --resume/s);
  await allEnd(repo);
  expect(readdirSync(repo.repo)).toEqual(files);

  repo.write({ 'mine.txt': 'The user wrote this.\n' });
  const resumed = await startRun(repo, ['--resume'], slowAudit('b'));
  await fallsAsleep(repo);
  resumed.child.kill('SIGINT');
  const { exitCode, managers, children } = await resumed.ended;
  expect(exitCode).toBe(1);
  expect(managers[0].text).toMatch(/their version: mine.txt/);
  expect([managers[0], children[0]].map(({ text }) => occurrences(text, 'Keep it short'))).toEqual([1, 1]);
  await allEnd(repo);
  // With max_failures at 1, a stop that counted as a failure would have paused the run.
  const interrupted = { verdict: 'interrupted', reasons: ['the user stopped the run'] };
  expect(await repo.status()).toMatchObject({ status: 'open', followUps: [], rounds: [interrupted, interrupted] });
  expect((await repo.kit(['stop'])).stdout).toContain('No `run` is at work');
});

test('neither a Codex that ignores the stop nor its check outlives a killed runner, and the run resumes', async () => {
  const repo = (await tiny()).throughNpm();
  const { child } = await startRun(repo, ['--task', 'Go'], slowAudit('b', 'c'));
  await fallsAsleep(repo);
  const before = processesOf(repo).map(({ pid }) => pid);
  const codex = processesOf(repo).find(({ command }) => /^\S+\/codex exec /.test(command));
  process.kill(codex.pid, 'SIGSTOP');
  child.kill('SIGKILL');

  const resumed = await run(repo, ['--resume'], { root: [next({ stop: 'ask', why: 'Why so slow?' })] });
  expect(resumed.stderr + resumed.stdout).toContain('the manager asks: Why so slow?');
  expect(resumed.managers[0].text).toContain('Round 1 ended INTERRUPTED');
  await until(() => !processesOf(repo).some(({ pid }) => before.includes(pid)));
});

test('a Codex whose supervisor alone was killed is gone before the next one starts', async () => {
  const repo = (await tiny()).throughNpm();
  let [before, alive] = [[], undefined];
  const look = () => (alive = processesOf(repo).filter(({ pid }) => before.includes(pid)));
  const roots = [manages('b', 'c'), [meanwhile(look, next({ stop: 'ask', why: 'What now?' }))]];
  const { ended } = await startRun(repo, ['--task', 'Go'], { roots, children: [[shell(SLEEP)]] });
  await fallsAsleep(repo);
  before = processesOf(repo).flatMap(({ pid, command }) => (/^\S+\/codex exec /.test(command) ? pid : []));
  kill(processesOf(repo).filter(({ command }) => command.includes('"windsDown":true')));
  await ended;
  expect([before.length, alive]).toEqual([1, []]);
});

test('`stop` ends a Codex whose runner and supervisor were both killed', async () => {
  const repo = (await tiny()).throughNpm();
  const { child } = await startRun(repo, ['--task', 'Go'], { root: manages('b', 'c'), children: [[shell(SLEEP)]] });
  await fallsAsleep(repo);
  const supervisors = processesOf(repo).filter(({ command }) => command.includes('"windsDown":true'));
  expect(supervisors).toHaveLength(1);
  process.kill(child.pid, 'SIGSTOP');
  kill([...supervisors, child]);

  expect((await repo.kit(['stop'])).stdout).toContain('ended by force');
  await allEnd(repo);
  expect((await repo.status()).rounds).toMatchObject([
    { reasons: [expect.stringMatching(/was killed|session ended/)] },
  ]);
});
