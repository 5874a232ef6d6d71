// The gate at the end of a turn.
import { expect, test } from 'vitest';
import { call, finish, judgement, next, review, round, say, spawn, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny } from '../support/tiny.ts';

const ask = [next({ stop: 'ask', why: 'Is that all?' }), say('Is that all?')];

test('a manager that never gives in is sent back three times, and then the run pauses', async () => {
  const project = await tiny();
  const session = await project.play({ root: round(opening('a', {}, 'never')), children: [maker('a')] });
  expect(occurrences(session.manager, '[lh] Not done: the final audit failed')).toBe(3);
  expect(await project.status()).toMatchObject({ status: 'paused', pause: { cause: 'limit' } });
  expect(project.verified()).not.toContain('Run complete');
});

test('a turn that runs no round can finish the run, and cannot get past a failed audit by saying so twice', async () => {
  const project = await tiny({ review: 'final' });
  await project.play({
    root: [...round(opening('a', { done: ['test -f a && test 2 \\> 1'] })), ...ask],
    children: [maker('a')],
  });
  project.write({ a: null });
  const failed = await project.play({ prompt: 'Finish.', root: finish() });
  expect(occurrences(failed.manager, 'the final audit failed')).toBe(3);
  expect(failed.manager).not.toMatch(/&(gt|lt|amp|quot|apos|#\d+);/);
  expect(await project.status()).toMatchObject({ status: 'paused', finalAudit: { passed: false } });
  expect((await project.kit(['status'])).stdout).toMatch(/Final audit FAIL\n {2}done d1 .* failed with exit code 1/);

  project.write({ a: 'a\n' });
  await project.play({ prompt: 'Finish.', root: [...finish(), ...review()], children: [[judgement('pass')]] });
  expect((await project.status()).status).toBe('complete');
});

test('a manager cannot drop a done criterion or the goal until the user has spoken; it can retire an accept', async () => {
  const project = await tiny();
  const first = await project.play({
    root: [
      ...round(opening('a', {}, 'hard')),
      next(step('b', { retire: { d1: 'Too hard' } })),
      spawn(),
      next(opening('b', { goal: 'Something easier', replaces: true })),
      spawn(),
      next({ stop: 'done', retire: { d1: 'Too hard' } }),
      say('Done.'),
      ...round(step('b', { retire: { 'r1.1': 'b replaces a' } })),
      next({ stop: 'ask', why: 'May I drop it?' }),
    ],
    children: [maker('a'), [write({ a: null, b: 'b' }), say('Done.')]],
  });
  expect(occurrences(first.manager, 'can be retired only after the user has spoken again')).toBe(2);
  expect(first.manager).toContain('Only the user can change the goal');

  await project.play({ prompt: 'Yes, drop it.', root: [next({ stop: 'done', retire: { d1: 'The user agreed' } })] });
  const run = await project.status();
  expect(run.status).toBe('complete');
  expect(run.flags).toEqual(['round 2: retired r1.1: b replaces a', 'final audit: retired d1: The user agreed']);
});

test('with no command at all, the run says that only a reviewer looked', async () => {
  const project = await tiny();
  const judged = [{ judge: 'It reads well' }];
  await project.play({
    root: [...round(opening('a', { done: judged, accept: [{ judge: 'It is there' }] })), ...finish(), ...review()],
    children: [maker('a'), [judgement('pass')]],
  });
  expect(project.verified()).toMatch(/Run complete.*\n\n- No command was run, so only a reviewer looked/);
  expect(project.verified()).not.toMatch(/checks passed on/i);
});

test('a goal cannot be marked complete over an unfinished run, but the refusals are bounded', async () => {
  const project = await tiny();
  const complete = call('update_goal', { status: 'complete' });
  await using session = await project.session();
  session.setGoal('Make a and b');
  const { manager, notices } = await session.turn({
    prompt: null,
    root: [...round(opening('a', {}, 'b')), ...Array(4).fill(complete), next({ stop: 'blocked' })],
    children: [maker('a')],
  });
  expect(occurrences(manager, 'The goal cannot be marked complete')).toBe(3);
  expect(notices).toContain('the run is NOT complete');
  expect(await project.status()).toMatchObject({ status: 'paused', request: 'Make a and b' });
});
