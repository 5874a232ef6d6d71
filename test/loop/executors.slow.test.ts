// An executor's life: it starts fresh, and may fail, be superseded or run out of time.
import { expect, test } from 'vitest';
import { call, followUp, next, round, say, shell, spawn, wait, write } from '../support/replies.ts';
import { hang, maker, meanwhile, occurrences, opening, step, tiny, verdicts, when } from '../support/tiny.ts';

test('executors are fresh whatever the spawn asks, and neither spawn nor take a follow-up', async () => {
  const project = await tiny();
  const asks = { fork_turns: 'all', agent_type: 'worker', task_name: 'same' };
  const session = await project.play({
    prompt: 'The password is swordfish.',
    root: [next(opening('a')), spawn(asks), wait(), followUp(), next(step('b')), spawn(asks), wait(), say('Done.')],
    children: [maker('a'), [spawn({}), ...maker('b')]],
  });
  expect(await verdicts(project)).toEqual(['pass', 'pass']);
  expect((await project.status()).status).toBe('complete');
  expect(session.children).toHaveLength(2);
  for (const child of session.children) expect(child).not.toContain('swordfish');
  expect(session.children[1]).toMatch(/executor of round 2[\s\S]*Step: Make b[\s\S]*round 1: Make a/);
  expect(session.manager).toContain('That agent takes no more messages');
  expect(occurrences(session.manager, '[lh] Round 1: PASS')).toBe(1);
});

test('an executor whose model request fails ends as INTERRUPTED, and its edits are audited with the next round', async () => {
  const project = await tiny();
  const { manager } = await project.play({
    root: [...round(opening('a')), ...round(step('a'))],
    children: [[write({ half: 'half' }), { status: 400 }], maker('a')],
  });
  expect(manager).toContain("Round 1: INTERRUPTED.\n- the executor's model request failed: scripted failure");
  expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
  expect(project.verified()).toContain('`half` (added)');
});

test('a manager that never waits is told to three times; then the round is closed and the run pauses', async () => {
  const project = await tiny();
  const session = await project.play({ root: [next(opening('a')), spawn()], children: [[hang]] });
  expect(occurrences(session.manager, 'is still at work')).toBe(3);
  expect(await project.status()).toMatchObject({ status: 'paused', rounds: [{ verdict: 'interrupted' }] });
});

test("a verdict that no wait carries rides on the manager's next call", async () => {
  const project = await tiny();
  const passed = () => project.verified().includes('Round 1 — PASS');
  const session = await project.play({
    root: [next(opening('a')), spawn(), when(passed, shell('true'))],
    children: [maker('a')],
  });
  expect(occurrences(session.manager, '[lh] Round 1: PASS')).toBe(1);
});

test('a new spawn supersedes a running executor, whose late edit is refused and whose end is no verdict', async () => {
  const project = await tiny();
  const superseded = () => project.verified().includes('Round 1 — INTERRUPTED');
  let asked = false;
  let refused = false;
  const { children } = await project.play({
    root: [
      next(opening('a')),
      spawn(),
      when(() => asked, next(step('a'))),
      spawn(),
      when(() => project.verified().includes('Round 2'), say('Done.')),
    ],
    children: [
      [
        meanwhile(() => (asked = true), when(superseded, write({ late: 'late' }))),
        meanwhile(() => (refused = true), say('Done.')),
      ],
      [when(() => refused, write({ a: 'a' }))],
    ],
  });
  expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
  expect(children[0]).toContain('No round is yours');
  expect(project.exists('late')).toBe(false);
});

test("the wait is set to the executor's deadline, and a time-out is called a time-out", async () => {
  const project = await tiny({ executor_timeout: 1 });
  const longWait = call('wait_agent', { timeout_ms: 3_600_000 }, 'collaboration');
  await project.play({ root: [next(opening('a')), spawn(), longWait, next({ stop: 'blocked' })], children: [[hang]] });
  expect((await project.status()).rounds).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringContaining('timed out after 1 s')] },
  ]);
});

test('an executor that is out of time can change nothing more', async () => {
  const project = await tiny({ executor_timeout: 1 });
  const late = ({ at }) => when(() => performance.now() > at + 1000, shell('touch a'));
  let hasTried = false;
  const { children } = await project.play({
    root: [next(opening('a')), spawn(), when(() => hasTried, next({ stop: 'blocked' }))],
    children: [[late, meanwhile(() => (hasTried = true), say('Ended.'))]],
  });
  expect(children[0]).toContain('Your round is out of time');
  expect(project.exists('a')).toBe(false);
  expect(await verdicts(project)).toEqual(['interrupted']);
});

test('an executor in a Go project is told where it can keep a build cache', async () => {
  const project = await tiny({}, { 'go.mod': 'module shop\n' });
  const { children } = await project.play({ root: round(opening('a')), children: [maker('a')] });
  expect(children[0]).toMatch(/Put `\. '.*env\.sh' &&` before a command that uses go/);
});
