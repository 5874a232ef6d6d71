// The built `run` with a user's own agent: how it starts, and what a stop or a kill leaves.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { requireRoles } from '../../src/runner/roles.ts';
import { enterEnvironment } from '../support/environment.ts';
import { processesOf } from '../support/processes.ts';
import { addOwnAgent, DONE, plans, run, serveAgent, spawnRun, withoutPrograms } from '../support/scripted-run.ts';
import { occurrences, opening, step, tiny, until } from '../support/tiny.ts';

const SLEEP = 'echo "$1" > .lh-state/state && mv .lh-state/state .lh-state/asleep && sleep 600';

test('`stop`, Ctrl-C in an audit and a kill each close the round and leave nothing behind, and the run resumes', async () => {
  const repo = addOwnAgent(await tiny({ max_failures: 1 }), '{state}');
  const files = readdirSync(repo.repo);
  async function fallsAsleep() {
    await until(() => repo.exists('.lh-state/asleep'));
    const state = repo.read('.lh-state/asleep').trim();
    repo.write({ '.lh-state/asleep': null });
    return state;
  }
  const allEnd = () => until(() => processesOf(repo).length === 0);

  const first = await spawnRun(repo, ['--task', 'Go'], { manager: [plans(opening('b'))], executor: [SLEEP] });
  await fallsAsleep();
  const rival = await run(repo, ['--resume']);
  expect(rival).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`process ${first.child.pid}`) });
  await repo.kit(['note', 'Keep it short']);
  expect(await repo.kit(['stop'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Stopped.') });
  const stopped = await first.ended;
  expect(stopped.exitCode).toBe(1);
  expect(stopped.stdout).toContain('Round 1 INTERRUPTED: Make b — the user stopped the run');
  expect(stopped.stdout).toMatch(/NOT complete: the user stopped.*Not done:.*test -f b.*Keep it short.*run --resume/s);
  await allEnd();
  expect(readdirSync(repo.repo)).toEqual(files);

  repo.write({ 'mine.txt': 'The user wrote this.\n' });
  const second = await spawnRun(repo, ['--resume'], {
    manager: [plans(step('b', { accept: [{ run: `test -f a && ${SLEEP}` }] }))],
    executor: ['touch a'],
  });
  await fallsAsleep();
  second.child.kill('SIGINT');
  const { exitCode, prompts } = await second.ended;
  expect(exitCode).toBe(1);
  expect(prompts.manager[0]).toContain('their version: mine.txt');
  expect([...prompts.manager, ...prompts.executor].map((text) => occurrences(text, 'Keep it short'))).toEqual([1, 1]);
  await allEnd();

  const third = await spawnRun(repo, ['--resume'], { manager: [plans(step('b'))], executor: [`touch c; ${SLEEP}`] });
  const state = await fallsAsleep();
  expect(existsSync(state)).toBe(true);
  third.child.kill('SIGKILL');
  await allEnd();
  expect((await repo.kit(['stop'])).stdout).toContain('No `run` is at work');

  repo.write({ 'later.txt': 'The user wrote this after the kill.\n' });
  const last = await spawnRun(repo, ['--resume'], { manager: [plans(step('b')), DONE], executor: ['touch b'] });
  expect((await last.ended).exitCode).toBe(0);
  expect(last.prompts.manager[0]).toMatch(/their version: later\.txt(?!,| and)/);
  // With max_failures at 1, an interruption that counted as a failure would have paused the run.
  const { rounds, followUps } = await repo.status();
  expect([followUps, ...rounds.map(({ reasons }) => reasons.join())]).toEqual([
    [],
    ...['the user stopped the run', 'the user stopped the run', 'the unattended run was killed', ''],
  ]);
  expect(existsSync(state)).toBe(false);
  expect(readdirSync(repo.repo).sort()).toEqual([...files, 'a', 'b', 'c', 'later.txt', 'mine.txt'].sort());
});

/** Calls `requireRoles` in a project with the agent `own`, as `run --agent own` with more flags would. */
async function withRoles(work) {
  const repo = await tiny();
  await serveAgent(repo, {});
  const more = '[agents.gone]\ncommand = ["no-such-program"]\n[agents.picky]\ncommand = ["sh", "{model}"]\n';
  repo.write({ '.codex/lh.toml': repo.read('.codex/lh.toml') + more });
  const leave = enterEnvironment({ ...repo.env, PATH: withoutPrograms(repo, 'claude', 'opencode', 'dsh') });
  const project = await findProject(repo.repo);
  const rolesFor = ({ manager = {}, executor = {}, reviewer = {} }, problem?) =>
    requireRoles(project, { manager: { agent: 'own', ...manager }, executor, reviewer }, async () => ({ problem }));
  await work(rolesFor, repo).finally(leave);
}

test('an agent that could not start is reported before any round', () =>
  withRoles(async (rolesFor, repo) => {
    for (const [choices, complaint] of [
      [
        { reviewer: { agent: 'nobody' } },
        '--reviewer-agent: there is no agent "nobody". Give one of codex, claude, opencode, deepseek, own, gone, picky',
      ],
      [{ reviewer: { agent: 'claude' } }, 'Claude Code was not found on the PATH'],
      [{ reviewer: { agent: 'opencode' } }, '`opencode` was not found on the PATH'],
      [{ reviewer: { agent: 'deepseek' } }, '`dsh` was not found on the PATH'],
      [{ reviewer: { agent: 'gone' } }, 'names `no-such-program`, which is no program here'],
      [{ executor: { agent: 'picky' } }, 'Give it one with --executor-model'],
      [{ manager: { model: 'large' } }, 'has no {model}, so it cannot take --model'],
      [{ executor: { effort: 'high' } }, 'own takes no effort'],
    ]) {
      await expect(rolesFor(choices)).rejects.toThrow(complaint);
    }

    const bin = join(repo.dir, 'old');
    mkdirSync(bin);
    writeFileSync(join(bin, 'dsh'), '#!/usr/bin/env oldnode\n', { mode: 0o755 });
    writeFileSync(join(bin, 'oldnode'), '#!/bin/sh\necho v20.12.0\n', { mode: 0o755 });
    process.env.PATH += delimiter + bin;
    await expect(rolesFor({ reviewer: { agent: 'deepseek' } })).rejects.toThrow(/needs Node 22.*is v20\.12\.0/);

    repo.write({ '.codex/agents/lh_reviewer.toml': null });
    await expect(rolesFor({ manager: { agent: 'codex' } })).rejects.toThrow(/lh_reviewer.toml is missing.*init/);
  }));

test("beside other agents, a Codex whose hooks would not run is warned of, and the project's settings open nothing", () =>
  withRoles(async (rolesFor, repo) => {
    const open = '\n[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = ["/srv"]\n';
    repo.write({ '.codex/config.toml': repo.read('.codex/config.toml') + open });
    const choices = { executor: { agent: 'codex' } };
    const untrusted = await rolesFor(choices, 'It is not trusted.');
    expect(untrusted.warnings[0]).toMatch(/^Codex gets no ledger.*It is not trusted/);
    expect(untrusted.reach).toEqual({ network: false });
    expect((await rolesFor(choices)).reach).toEqual({ network: true, writable: ['/srv'] });

    const profiles = 'permissions.mine.extends = "base"\npermissions.base.network.enabled = true\n';
    const config = `default_permissions = "mine"\n${profiles}${repo.read('.codex/config.toml')}`;
    repo.write({ '.codex/config.toml': config });
    expect((await rolesFor(choices)).reach).toEqual({ network: true });
    repo.write({ '.codex/config.toml': `features.network_proxy = true\n${config}` });
    expect((await rolesFor(choices)).reach).toEqual({ network: false });
  }));
