import { expect, test } from 'vitest';
import { Interactive } from '../support/interactive.ts';
import { processesOf } from '../support/processes.ts';
import { MODELS, next, round, say, script, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, until, verdicts, when } from '../support/tiny.ts';

const onLinux = test.skipIf(process.platform !== 'linux');
const sleeping = (project) => processesOf(project).some(({ command }) => command.startsWith('sleep 986'));

test('the user is shown each verdict and the flags at the end, and steering is kept as their words', async () => {
  const project = await tiny();
  let steered = false;
  const script = {
    root: [...round(opening('a', { accept: ['true'] })), wait()],
    children: [[when(() => steered, write({ a: 'a' }))]],
  };
  await Interactive.session(project, script, async (codex) => {
    await codex.begin('Make a.');
    await until(() => codex.model.requests.filter(({ role }) => role === 'root').length === 3);
    await codex.steer('And keep it short.');
    await until(() => codex.manager.includes('And keep it short.'));
    steered = true;
    await codex.ended();
    expect(codex.notices).toMatch(
      /Run opened: Make the files\n[\s\S]*Round 1 PASS: Make a\n[\s\S]*Run complete.*\n {2}Flag: round 1: accept passed/,
    );
  });
  expect(await project.status()).toMatchObject({
    status: 'complete',
    request: 'Make a.',
    followUps: ['And keep it short.'],
  });
});

onLinux('Esc during a seal ends its command and starts no round; the next turn can', async () => {
  const project = await tiny();
  const script = {
    root: [next(opening('a', { accept: ['sleep 986'] })), spawn(), ...round(opening('a'))],
    children: [maker('a')],
  };
  await Interactive.session(project, script, async (codex) => {
    await codex.begin('Make a.');
    await until(() => sleeping(project));
    await codex.interrupt();
    await until(() => !sleeping(project));
    expect(await verdicts(project)).toEqual([]);
    await codex.ask('Try a quicker check.');
  });
  expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass' }] });
});

test("Esc during an audit lets it finish, and its verdict reaches the manager's next turn", async () => {
  const project = await tiny();
  const gated = 'test -f a && touch .lh-state/auditing && until test -f .lh-state/go; do sleep 0.1; done';
  await Interactive.session(
    project,
    { root: round(opening('a', { accept: [gated] })), children: [maker('a')] },
    async (codex) => {
      await codex.begin('Make a.');
      await until(() => project.exists('.lh-state/auditing'));
      await codex.interrupt();
      expect(await verdicts(project)).toEqual(['running']);
      project.write({ '.lh-state/go': '' });
      await until(() => project.verified().includes('## Round 1'));
      await codex.ask('How did it go?');
      expect(codex.manager).toContain('[lh] Round 1: PASS');
    },
  );
  expect((await project.status()).status).toBe('open');
});

onLinux('Esc during the final audit ends its command and completes nothing', async () => {
  const project = await tiny();
  await Interactive.session(
    project,
    { root: round(opening('a', { done: ['sleep 986'] })), children: [maker('a')] },
    async (codex) => {
      await codex.begin('Make a.');
      await until(() => sleeping(project));
      await codex.interrupt();
      await until(() => !sleeping(project));
    },
  );
  expect((await project.status()).status).toBe('open');
});

test('an executor that outlives Esc is INTERRUPTED: it can edit no more, and its end passes nothing', async () => {
  const project = await tiny();
  let waiting = false;
  const closed = () => project.verified().includes('INTERRUPTED');
  const executor = [
    write({ a: 'a' }),
    meanwhile(() => (waiting = true), when(closed, shell('touch late'))),
    say('Done.'),
  ];
  await Interactive.session(project, { root: round(opening('a')), children: [executor] }, async (codex) => {
    await codex.begin('Make a.');
    await until(() => waiting);
    await codex.interrupt();
    await until(() => codex.messages.filter(({ method }) => method === 'turn/completed').length === 2);
    await codex.ask('What happened?');
    expect(codex.manager).toContain('the user interrupted the turn');
  });
  expect(await verdicts(project)).toEqual(['interrupted']);
  expect(project.exists('late')).toBe(false);
  expect(project.verified()).not.toContain('The user changed files');
});

test('in plan mode no round starts and no gate holds the turn', async () => {
  const project = await tiny();
  const script = {
    root: [
      ...round(opening('a', {}, 'b')),
      next({ stop: 'ask' }),
      say('?'),
      next(step('b')),
      spawn(),
      next({ stop: 'done' }),
    ],
    children: [maker('a')],
  };
  await Interactive.session(project, script, async (codex) => {
    await codex.ask('Make a.');
    await codex.ask('Plan b.', { collaborationMode: { mode: 'plan', settings: { model: MODELS.v2 } } });
    expect(codex.manager).toContain('The session is in plan mode');
    expect(codex.manager).not.toContain('final audit failed');
  });
  expect(await project.status()).toMatchObject({ status: 'open', rounds: [{ verdict: 'pass' }] });
});

test('a goal cannot be marked complete over an unfinished run, but the refusals are bounded', async () => {
  const project = await tiny();
  const tool = (name, args) => script(`text(await tools.${name}(${JSON.stringify(args)}));`);
  const complete = tool('goals__update_goal', { status: 'complete' });
  const root = [...round(opening('a', {}, 'b')), ...Array(4).fill(complete), next({ stop: 'blocked' })];
  await Interactive.session(project, { root, children: [maker('a')] }, async (codex) => {
    await codex.request('thread/goal/set', { threadId: codex.thread, objective: 'Make a and b' });
    await until(() =>
      codex.messages.some(({ method, params }) => method === 'turn/completed' && params.threadId === codex.thread),
    );
    expect(occurrences(codex.manager, 'The goal cannot be marked complete')).toBe(3);
    expect((await codex.request('thread/goal/get', { threadId: codex.thread })).goal.status).toBe('complete');
    expect(codex.notices).toContain('the run is NOT complete');
  });
  expect(await project.status()).toMatchObject({ status: 'paused', request: 'Make a and b' });
});
