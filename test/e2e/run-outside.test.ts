// What `run` does for any outside agent, shown with a user's own script in every role.
import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  addOwnAgent,
  DONE,
  judges,
  outside,
  plans,
  startOutside,
  withOwnAgent,
  withoutPrograms,
} from '../support/outside.ts';
import { processesOf } from '../support/processes.ts';
import { occurrences, opening, step, tiny, until, verdicts } from '../support/tiny.ts';

const GO = ['--task', 'Go', '--agent', 'own'];
const RESUME = ['--resume', '--agent', 'own'];
const SLEEP = 'echo "$1" > .lh-state/state && mv .lh-state/state .lh-state/asleep && sleep 600';

test('a refused contract, a FAIL, a note, a veto and the final audit go as they do through the hooks', async () => {
  const repo = await withOwnAgent({ review: 'final' });
  const { exitCode, stdout, prompts, json } = await outside(repo, [...GO, '--done', 'test -f c', '--json'], {
    manager: [
      plans(step('b')),
      plans(opening('b')),
      plans(step('b')),
      DONE,
      plans(step('c')),
      DONE,
      plans(step('d')),
      DONE,
    ],
    executor: [
      // It speaks for the manager in vain.
      async () => (await repo.kit(['note', 'Keep it short'])) && `${DONE}; echo It is there.`,
      'touch b',
      'touch c',
      'touch d',
    ],
    reviewer: [judges('fail', 'd is missing'), judges('pass')],
  });
  expect(exitCode, stdout).toBe(0);
  expect(json[0].warnings).toEqual([
    expect.stringMatching(/^own needs the network.*its commands have the network too/),
  ]);
  expect(json.filter(({ type }) => type === 'round').map(({ verdict }) => verdict)).toEqual([
    'fail',
    'pass',
    'pass',
    'pass',
  ]);
  expect(prompts.manager[0]).toMatch(/test -f c.*The user says:\nGo$/s);
  expect(prompts.manager[1]).toMatch(/This is what came of it:.*goal/s);
  expect(prompts.manager[2]).toContain('test -f b');
  expect([prompts.manager[2], ...prompts.executor].map((text) => occurrences(text, 'Keep it short'))).toEqual([
    1, 0, 1, 0, 0,
  ]);
  expect(prompts.manager[4]).toMatch(/This is what came of it:.*test -f c/s);
  expect(prompts.manager[6]).toMatch(/This is what came of it:.*d is missing/s);
  const own = [{ agent: 'own' }];
  expect(json.at(-1).run).toMatchObject({
    status: 'complete',
    request: 'Go',
    reviews: [{ verdict: 'fail' }, { verdict: 'pass' }],
    agents: { manager: own, executor: own, reviewer: own },
  });
});

test('a review of a round is asked for again if it gives no verdict, a plan is followed, and --max-rounds ends it', async () => {
  const repo = await withOwnAgent({ review: 'every-round' }, { 'plan.md': '- [ ] Make b\n- [ ] Make d\n' });
  const { stdout, prompts } = await outside(repo, [...GO, '--max-rounds', '2'], {
    manager: [plans(opening('b', { plan_file: 'plan.md', closes: ['p1'] }, 'd')), plans(step('c'))],
    executor: ['touch b', 'touch c'],
    reviewer: ['echo Looks fine.', judges('fail', 'b is empty'), judges('pass')],
  });
  expect(stdout).toContain('the budget of 2 rounds is spent');
  expect(prompts.manager[1]).toContain('b is empty');
  expect(prompts.manager[1]).toContain('Make d');
  expect((await repo.status()).reviews.map(({ verdict }) => verdict)).toEqual(['unreviewed', 'fail', 'pass']);
});

test('an agent that overstays or crashes is ended and replaced', async () => {
  const repo = await withOwnAgent({ executor_timeout: 1 });
  const stuck = await outside(repo, [...GO, '--manager-timeout', '0.5'], { manager: Array(3).fill('sleep 600') });
  expect(stuck.stdout).toContain('3 managers in a row got nowhere; the last time, the manager timed out');
  await outside(repo, [...RESUME, '--max-rounds', '1'], { manager: [plans(opening('b'))], executor: ['sleep 600'] });
  expect(processesOf(repo)).toEqual([]);

  repo.setPolicy({ review: 'never' });
  const { exitCode, stdout, prompts } = await outside(repo, RESUME, {
    manager: [plans(step('b')), plans(step('b')), DONE],
    executor: ['echo Out of memory >&2; exit 3', 'touch b'],
  });
  expect(exitCode, stdout).toBe(0);
  expect(prompts.manager[0]).toContain('executor_timeout');
  expect(stdout).toContain('own ended with exit code 3: Out of memory');
  expect(await verdicts(repo)).toEqual(['interrupted', 'interrupted', 'pass']);
});

test('neither Ctrl-C in an audit nor a killed `run` leaves anything behind, and the run resumes', async () => {
  const repo = addOwnAgent(await tiny({ max_failures: 1 }), '{state}');
  const files = readdirSync(repo.repo);
  async function fallsAsleep() {
    await until(() => repo.exists('.lh-state/asleep'));
    const state = repo.read('.lh-state/asleep').trim();
    repo.write({ '.lh-state/asleep': null });
    return state;
  }
  const first = await startOutside(repo, GO, {
    manager: [plans(opening('b', { accept: [{ run: `test -f a && ${SLEEP}` }] }))],
    executor: ['touch a'],
  });
  await fallsAsleep();
  first.child.kill('SIGINT');
  expect((await first.ended).stdout).toContain('Round 1 INTERRUPTED: Make b — the user stopped the run');
  expect(processesOf(repo)).toEqual([]);

  repo.write({ 'mine.txt': 'The user wrote this.\n' });
  const second = await startOutside(repo, RESUME, { manager: [plans(step('b'))], executor: [SLEEP] });
  const state = await fallsAsleep();
  expect(existsSync(state)).toBe(true);
  second.child.kill('SIGKILL');
  expect((await second.ended).prompts.manager[0]).toContain('their version: mine.txt');
  await until(() => processesOf(repo).length === 0);

  const third = await outside(repo, RESUME, { manager: [plans(step('b')), DONE], executor: ['touch b'] });
  expect(third.exitCode, third.stdout).toBe(0);
  expect((await repo.status()).rounds.map(({ reasons }) => reasons)).toEqual([
    ['the user stopped the run'],
    ['the unattended run was killed'],
    [],
  ]);
  expect(existsSync(state)).toBe(false);
  expect(readdirSync(repo.repo).sort()).toEqual([...files, 'a', 'b', 'mine.txt'].sort());
});

test("a manager's question ends the call, and its answer goes on in a worktree of the run's own", async () => {
  const repo = addOwnAgent(await tiny(), '{model}');
  const flags = ['--agent', 'own', '--model', 'large', '--executor-model', 'small', '--worktree', 'side'];
  const asked = await outside(repo, ['--task', 'Go', ...flags], {
    manager: [plans({ stop: 'ask', why: 'Which file?' })],
  });
  expect(asked.stdout).toContain('the manager asks: Which file?');
  const { exitCode, stdout, prompts } = await outside(repo, ['--resume', '--task', 'It is b', ...flags], {
    manager: [plans(opening('b')), DONE],
    executor: ['echo "$1" > b; git branch planted; echo x >> .git; touch .codex/planted; true'],
  });
  expect(exitCode, stdout).toBe(0);
  expect(prompts.manager[0]).toMatch(/Go.*Which file\?.*It is b/s);
  expect(repo.git('show', 'side:b')).toBe('small');
  expect(repo.git('branch', '--list', 'planted')).toBe('');
  expect(repo.exists('../repo.worktrees/side/.codex/planted')).toBe(false);
});

test('an agent that could not start is reported before any round', async () => {
  const repo = await withOwnAgent();
  const more = '[agents.gone]\ncommand = ["no-such-program"]\n[agents.picky]\ncommand = ["sh", "{model}"]\n';
  repo.write({ '.codex/lh.toml': repo.read('.codex/lh.toml') + more });
  const PATH = withoutPrograms(repo, 'claude', 'opencode', 'dsh');
  for (const [flags, complaint] of [
    [
      '--reviewer-agent nobody',
      'there is no agent "nobody". Give one of codex, claude, opencode, deepseek, own, gone, picky',
    ],
    ['--reviewer-agent claude', 'Claude Code was not found on the PATH'],
    ['--reviewer-agent opencode', '`opencode` was not found on the PATH'],
    ['--executor-agent deepseek', '`dsh` was not found on the PATH'],
    ['--executor-agent gone', 'names `no-such-program`, which is no program here'],
    ['--executor-agent picky', 'Give it one with --executor-model'],
    ['--model large', 'has no {model}, so it cannot take --model'],
    ['--executor-effort high', 'own takes no effort'],
  ]) {
    const { exitCode, stderr, prompts } = await outside(repo, [...GO, ...flags.split(' ')], {}, { PATH });
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(complaint) });
    expect(prompts.manager).toEqual([]);
  }
  expect(await repo.status()).toBeNull();
});
