// The user types, or presses Esc, while a turn goes on.
import { expect, test } from 'vitest';
import { next, round, say, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, meanwhile, opening, tiny, until, verdicts, when } from '../support/tiny.ts';

test('the user is shown each verdict and the flags at the end, and steering is kept as their words', async () => {
  const project = await tiny();
  await using session = await project.session();
  const wasHeard = () => session.transcript.manager.includes('And keep it short.');
  const { notices } = await session.turn({
    prompt: 'Make a.',
    root: [
      next(opening('a', { accept: ['true'] })),
      spawn(),
      meanwhile(() => session.steer('And keep it short.'), shell('true')),
      wait(),
    ],
    children: [[when(wasHeard, write({ a: 'a' }))]],
  });
  expect(notices).toMatch(
    /Run opened: Make the files\n[\s\S]*Round 1 PASS: Make a\n[\s\S]*Run complete.*\n {2}Flag: round 1: accept passed/,
  );
  expect(await project.status()).toMatchObject({
    status: 'complete',
    request: 'Make a.',
    followUps: ['And keep it short.'],
  });
});

test("Esc during an audit lets it finish, and its verdict reaches the manager's next turn", async () => {
  const project = await tiny();
  const gated = 'test -f a && touch .lh-state/auditing && until test -f .lh-state/go; do sleep 0.1; done';
  await using session = await project.session();
  const turn = session.turn({ root: round(opening('a', { accept: [gated] })), children: [maker('a')] });
  await until(() => project.exists('.lh-state/auditing'));
  await Promise.all([session.interrupt(), turn]);
  const atEsc = await verdicts(project);
  project.write({ '.lh-state/go': '' });
  await session.subagentsEnded();
  expect(atEsc).toEqual(['running']);
  expect((await session.turn({ prompt: 'How did it go?' })).manager).toContain('[lh] Round 1: PASS');
  expect((await project.status()).status).toBe('open');
});

test('an executor that outlives Esc is INTERRUPTED: it can edit no more, and its end passes nothing', async () => {
  const project = await tiny();
  const isClosed = () => project.verified().includes('INTERRUPTED');
  await using session = await project.session();
  const turn = session.turn({
    root: round(opening('a')),
    children: [[write({ a: 'a' }), when(isClosed, shell('touch late')), say('Done.')]],
  });
  await until(() => project.exists('a'));
  await Promise.all([session.interrupt(), turn]);
  await session.subagentsEnded();
  expect((await session.turn({ prompt: 'What happened?' })).manager).toContain('the user interrupted the turn');
  expect(await verdicts(project)).toEqual(['interrupted']);
  expect(project.exists('late')).toBe(false);
  expect(project.verified()).not.toContain('The user changed files');
});
