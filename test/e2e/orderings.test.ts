// Orderings of events that `codex exec` can produce. Those that need a live user are in interactive.test.ts.
import { describe, expect, test } from 'vitest';
import { isResidentServer, kill, processesOf } from '../support/processes.ts';
import { call, next, round, say, shell, spawn, wait, write } from '../support/replies.ts';
import { hang, maker, meanwhile, occurrences, opening, step, tiny, until, verdicts, when } from '../support/tiny.ts';

const onLinux = test.skipIf(process.platform !== 'linux');

test('a spawn that Codex rejects starts no round, and the same contract serves the next spawn', async () => {
  const project = await tiny();
  const session = await project.codex({
    root: [next(opening('a')), spawn({ model: 'no-such-model' }), spawn(), wait()],
    children: [maker('a')],
  });
  expect(session.manager).toContain('Unknown model');
  expect(await verdicts(project)).toEqual(['pass']);
});

describe.each(['v2', 'v1'] as const)('%s', (protocol) => {
  test('an executor whose model request fails ends as INTERRUPTED, and its edits are audited with the next round', async () => {
    const project = await tiny();
    const session = await project.codex({
      protocol,
      root: [...round(opening('a')), ...round(step('a'))],
      children: [[write({ half: 'half' }), { status: 400 }], maker('a')],
    });
    expect(session.manager).toContain("Round 1: INTERRUPTED.\n- the executor's model request failed: scripted failure");
    expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
    expect(project.verified()).toContain('`half` (added)');
  });
});

test('a manager that never waits is told to three times; then the round is closed and the run pauses', async () => {
  const project = await tiny();
  const session = await project.codex({ root: [next(opening('a')), spawn()], children: [[hang]] });
  expect(occurrences(session.manager, 'is still at work')).toBe(3);
  expect(await project.status()).toMatchObject({ status: 'paused', rounds: [{ verdict: 'interrupted' }] });
});

test("a verdict that no wait carries rides on the manager's next call", async () => {
  const project = await tiny();
  const passed = () => project.verified().includes('Round 1 — PASS');
  const session = await project.codex({
    root: [next(opening('a')), spawn(), when(passed, shell('true'))],
    children: [maker('a')],
  });
  expect(occurrences(session.manager, '[lh] Round 1: PASS')).toBe(1);
});

onLinux("an executor's server stays through a repair and ends with the round; the manager's stays", async () => {
  const project = await tiny({ repairs: 1 });
  const servers = () => processesOf(project).filter(isResidentServer).length;
  const { manager, children } = await project.codex({
    root: [...round(opening('a')), when(() => servers() === 1, write({ own: 'own' }))],
    children: [[shell('true'), say('Done.'), write({ '.lh-state/mine': 'mine' }), ...maker('a')]],
  });
  expect(children[0]).toContain('is for the manager and the hooks');
  expect(manager).toContain('As the manager you edit only');
});

test('a new spawn supersedes a running executor, whose late edit is refused and whose end is no verdict', async () => {
  const project = await tiny();
  const superseded = () => project.verified().includes('Round 1 — INTERRUPTED');
  let asked = false;
  let refused = false;
  await project.codex({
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
  expect(project.exists('late')).toBe(false);
});

test("the wait is set to the executor's deadline, and a time-out is called a time-out", async () => {
  const project = await tiny({ executor_timeout: 1 });
  const longWait = call('wait_agent', { timeout_ms: 3_600_000 }, 'collaboration');
  await project.codex({ root: [next(opening('a')), spawn(), longWait, next({ stop: 'blocked' })], children: [[hang]] });
  expect((await project.status()).rounds).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringContaining('timed out after 1 s')] },
  ]);
});

test('a commit in mid-run changes nothing; a change of branch pauses the run until the user goes on', async () => {
  const project = await tiny();
  await project.codex({
    root: [...round(opening('a', {}, 'b')), ...round(step('b'))],
    children: [
      [write({ a: 'a' }), meanwhile(() => project.commit(), say('Done.'))],
      [write({ b: 'b' }), meanwhile(() => project.git('switch', '-qc', 'other'), say('Done.'))],
    ],
  });
  expect(await verdicts(project)).toEqual(['pass', 'interrupted']);
  expect((await project.status()).pause).toEqual({ cause: 'branch', why: 'the branch changed from main to other' });

  await project.codex({ prompt: 'Go on here.', root: [next({ stop: 'done' })] });
  expect(await project.status()).toMatchObject({
    status: 'complete',
    flags: [expect.stringContaining('round 2 ended INTERRUPTED')],
  });
});

onLinux(
  'with the resident server dead, rounds are still audited and a manager’s own edit is still caught',
  async () => {
    const project = await tiny();
    const killServers = () => {
      const servers = processesOf(project).filter(isResidentServer);
      expect(servers.length).toBeGreaterThan(0);
      kill(servers);
    };
    const session = await project.codex({
      root: [...round(opening('a')), write({ a: null }), say('Done.'), next({ stop: 'blocked' })],
      children: [[shell('true'), meanwhile(killServers, write({ a: 'a' }))]],
    });
    expect(await verdicts(project)).toEqual(['pass']);
    expect(session.manager).toContain('the final audit failed');
    expect((await project.status()).status).toBe('paused');
  },
);

onLinux(
  "a second session cannot touch a live round, and takes the run over once that round's Codex is dead",
  async () => {
    const project = await tiny();
    const model = await project.serve({
      roots: [round(opening('a')), [next(step('a')), spawn(), next({ stop: 'done' })], round(step('a'))],
      children: [[hang], maker('a')],
    });
    const codex = (prompt) => project.exec(['codex', 'exec', '-s', 'workspace-write', prompt]);
    const lastSeenBy = (index) =>
      model.requests.findLast((request) => request.role === 'root' && request.index === index).text;
    try {
      const first = codex('Make a.');
      await until(() => model.requests.some(({ role }) => role === 'child'));
      await codex('Me too.');
      expect(lastSeenBy(1)).toContain('Another session is running round 1 in this checkout');
      expect(await project.status()).toMatchObject({ status: 'open', followUps: [], rounds: [{ verdict: 'running' }] });

      kill(processesOf(project));
      await first;
      expect(await verdicts(project)).toEqual(['interrupted']);
      await codex('Carry on.');
      expect(lastSeenBy(2)).toMatch(/A run is open[\s\S]*> Make a\./);
      expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
    } finally {
      model.close();
    }
  },
);

test("a new session learns the run, the user's own edits are taken in, and an old PASS is checked again", async () => {
  const project = await tiny();
  await project.codex({
    prompt: `Make a and b. ${'Mind the details. '.repeat(3000)}`,
    root: [...round(opening('a')), ...round(step('b')), next({ stop: 'ask', why: 'How?' })],
    children: [maker('a'), maker('wrong')],
  });
  project.write({ a: null, mine: 'mine' });
  project.setPolicy({ review: 'never', repairs: 0, max_rounds: 9 });
  await project.codex({ prompt: 'Wait, a question first.' });
  const session = await project.codex({
    prompt: 'Finish.',
    root: [next({ stop: 'done' }), say('Done.'), ...round(step('b', { scope: ['a', 'b', 'wrong'] }))],
    children: [[write({ a: 'a', b: 'b' })]],
  });
  const recap = /\[lh\] A run is open[\s\S]*every finding/.exec(session.requests[0].text)[0];
  for (const part of [
    '> Make a and b.',
    '> Wait, a question first.',
    'round 1: Make a',
    'Round 2 ended FAIL',
    'unverified: wrong (added)',
  ]) {
    expect(recap).toContain(part);
  }
  expect(Buffer.byteLength(recap)).toBeLessThan(6000);
  expect(session.manager).toMatch(/the final audit failed\.\n- done d1/);
  expect(project.verified()).toMatch(
    /The user changed files.*\n\n.*`mine`[\s\S]*The user changed the policy.*\n\n- Keys: max_rounds/,
  );
  expect((await project.status()).status).toBe('complete');
});

test("an agent's edit of the policy fails its round, and the user's next message does not adopt it", async () => {
  const project = await tiny({ checks: ['test ! -f a'] });
  const loosen = shell("sed -i 's/test ! -f a/exit 0/' AGENTS.md; touch a");
  await project.codex({ root: [...round(opening('a')), next({ stop: 'blocked' })], children: [[loosen]] });
  expect((await project.status()).rounds[0].reasons.join()).toContain('policy');
  const session = await project.codex({
    prompt: 'Go on.',
    root: [next({ stop: 'done' }), say('Done.'), next({ stop: 'blocked' })],
  });
  expect(session.manager).toContain('the final audit failed');
  expect(project.verified()).not.toContain('The user changed the policy');
});

test('a second task replaces an open run only on request, and after a complete one opens its own', async () => {
  const project = await tiny();
  await project.codex({ root: [...round(opening('a', {}, 'never')), next({ stop: 'ask' })], children: [maker('a')] });
  const second = await project.codex({
    prompt: 'Forget that; make b.',
    root: [next(opening('b', { goal: 'Make b' })), spawn(), ...round(opening('b', { goal: 'Make b', replaces: true }))],
    children: [maker('b')],
  });
  expect(second.manager).toContain('A run is open with another goal');
  expect(await project.status()).toMatchObject({
    status: 'complete',
    request: 'Forget that; make b.',
    rounds: [{ n: 1 }],
  });
  await project.codex({ prompt: 'Now c.', root: round(opening('c')), children: [maker('c')] });
  expect((await project.kit(['log', '--all'])).stdout.match(/ABANDONED|COMPLETE/g)).toEqual([
    'ABANDONED',
    'COMPLETE',
    'COMPLETE',
  ]);
});

test('a compacted root gets the run back', async () => {
  const project = await tiny();
  const session = await project.codex({
    prompt: 'Make a, please.',
    config: { model_auto_compact_token_limit: 50_000 },
    tokens: ({ role, turn }) => (role === 'root' && turn === 3 ? 60_000 : 10),
    root: [...round(opening('a')), shell('true'), say('A summary.')],
    children: [maker('a')],
  });
  expect(session.manager).not.toContain('[lh] Round 1: PASS');
  expect(session.manager).toMatch(/A run is open[\s\S]*> Make a, please\.[\s\S]*round 1: Make a/);
  expect((await project.status()).status).toBe('complete');
});
