import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { finish, round, shell } from '../support/replies.ts';
import { contractFor, makes, manages, processesOf, project, run, startRun, until } from '../support/runner.ts';

const isSleeping = (repo) => processesOf(repo).some((line) => /^\d+ sleep 600/.test(line));
const allEnd = (repo) => until(() => processesOf(repo).length === 0);

/** A round whose audit takes for ever. */
const slowAudit = (file, last?) => ({
  root: round({ ...contractFor(file, last), accept: [{ run: `test -f ${file} && sleep 600` }] }),
  children: [makes(file)],
});

test('`stop` and Ctrl-C close the round, leave nothing behind, and the run resumes with its note', async () => {
  const repo = await project({ max_failures: 1 });
  const files = readdirSync(repo.repo);
  const first = await startRun(repo, ['--task', 'Go'], { root: manages('b', 'c'), children: [[shell('sleep 600')]] });
  await until(() => isSleeping(repo));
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
  await until(() => isSleeping(repo));
  resumed.child.kill('SIGINT');
  const { exitCode, managers, children } = await resumed.ended;
  expect(exitCode).toBe(1);
  expect(managers[0].text).toMatch(/part of the baseline: mine.txt/);
  expect([managers[0], children[0]].map(({ text }) => text.split('Keep it short').length - 1)).toEqual([1, 1]);
  await allEnd(repo);
  // With max_failures at 1, a stop that counted as a failure would have paused the run.
  const interrupted = { verdict: 'interrupted', reasons: ['the user stopped the run'] };
  expect(await repo.status()).toMatchObject({ status: 'open', followUps: [], rounds: [interrupted, interrupted] });
  expect((await repo.kit(['stop'])).stdout).toContain('No `run` is at work');
});

test('no Codex and no check outlives a runner that is killed, and the run resumes at once', async () => {
  const repo = await project();
  const { child } = await startRun(repo, ['--task', 'Go'], slowAudit('b', 'c'));
  await until(() => isSleeping(repo));
  const before = processesOf(repo);
  child.kill('SIGKILL');

  const resumed = await run(repo, ['--resume'], { root: [...manages('c'), ...finish()], children: [makes('c')] });
  expect(resumed.exitCode).toBe(0);
  expect(resumed.managers[0].text).toContain('Round 1 ended INTERRUPTED');
  expect(processesOf(repo).filter((line) => before.includes(line))).toEqual([]);
});

test('a Codex that ignores the stop is forced, and its audit ends with it', async () => {
  const repo = await project();
  const { child, ended } = await startRun(repo, ['--task', 'Go'], slowAudit('b', 'b'));
  await until(() => isSleeping(repo));
  const codex = processesOf(repo).find((line) => /^\d+ \S+\/codex exec /.test(line));
  process.kill(Number.parseInt(codex, 10), 'SIGSTOP');
  child.kill('SIGTERM');

  expect((await ended).exitCode).toBe(1);
  await allEnd(repo);
  expect((await repo.status()).rounds).toMatchObject([{ verdict: 'interrupted' }]);
});
