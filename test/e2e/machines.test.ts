// The real Codex on a machine that allows no user namespaces, and in a worktree of its own.
import { describe, expect, test } from 'vitest';
import { proposes, round } from '../support/replies.ts';
import { run } from '../support/runner.ts';
import { maker, opening, tiny } from '../support/tiny.ts';

/** The limit holds only within the namespace that is made here. */
const WITHOUT_NAMESPACES = [
  'unshare',
  '-Ur',
  'sh',
  '-c',
  'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"',
  'sh',
];

describe.skipIf(process.platform !== 'linux')('with no user namespaces', () => {
  const script = { roots: [[proposes(opening('a', { last: true }))], maker('a')] };

  async function project() {
    const fixture = await tiny({ checks: ['true'] });
    fixture.cli = [...WITHOUT_NAMESPACES, ...fixture.cli];
    return fixture;
  }

  test('`run` and `doctor` name the cause, and no model is asked', async () => {
    const fixture = await project();
    const { exitCode, stderr, requests } = await run(fixture, ['--task', 'Make a.'], script);
    expect([exitCode, requests]).toEqual([2, []]);
    expect(stderr).toMatch(/The sandbox does not start: .*namespaces.*danger-full-access/s);
    expect((await fixture.kit(['doctor'])).stdout).toMatch(/User namespaces are turned off|AppArmor/);
  });

  test("`run` keeps the user's danger-full-access, and says what that means", async () => {
    const config = { sandbox_mode: 'danger-full-access' };
    const { exitCode, stdout, stderr } = await run(await project(), ['--task', 'Make a.'], { ...script, config });
    expect([exitCode, stdout + stderr]).toEqual([0, expect.stringContaining('agents and checks run unconfined')]);
  });
});

test('`codex --worktree` has the loop once the kit is committed, which init and doctor say until then', async () => {
  const project = await tiny();
  const play = () =>
    project.codex({ args: ['--worktree', '-s', 'workspace-write'], root: round(opening('a')), children: [maker('a')] });
  for (const args of [['init', '--yes'], ['doctor']])
    expect((await project.kit(args)).stdout).toContain('codex --worktree');
  expect((await play()).manager).not.toContain('Round 1: PASS');
  project.commit();
  expect((await project.kit(['doctor'])).stdout).not.toContain('codex --worktree');
  expect((await play()).manager).toContain('Round 1: PASS');
});
