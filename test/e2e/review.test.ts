import { expect, test } from 'vitest';
import { finish, followUp, judgement, next, review, round, say, spawn, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('a veto holds the run until a round mends it; the reviewer gets words, criteria, flags and test edits', async () => {
  const project = await tiny({ review: 'final' }, { 'test/a.test.txt': 'expects one\n' });
  const done = [{ run: 'true' }, { judge: 'The README explains a' }];
  const session = await project.codex({
    prompt: 'Make a, and explain it.',
    root: [
      ...round(opening('a', { done, accept: ['true'] })),
      spawn({ agent_type: 'lh_reviewer' }),
      ...finish(),
      ...review(),
      followUp(),
      say('Done anyway.'),
      spawn({ agent_type: 'lh_reviewer' }),
      ...round(step('explained')),
      ...finish(),
      ...review(),
    ],
    children: [
      [write({ a: 'a', 'test/a.test.txt': 'expects two' }), say('Trust me, it is perfect.')],
      [judgement('fail', 'Nothing explains a')],
      maker('explained'),
      [judgement('pass')],
    ],
  });
  const brief = session.children[1];
  for (const part of [
    '> Make a, and explain it.',
    'd2: The README explains a',
    'accept passed before',
    '-expects one',
    '+expects two',
  ]) {
    expect(brief).toContain(part);
  }
  expect(brief).not.toContain('Trust me');
  expect(session.children[3]).toMatch(/An earlier review found:\n- Nothing explains a/);
  expect(occurrences(session.manager, 'No review is due')).toBe(2);
  expect(session.manager).toContain('That agent takes no more messages');
  expect(session.manager).toContain('the reviewer vetoed this tree');
  expect(project.verified()).toContain("The reviewer's judgement (not a check): Nothing explains a");
  expect((await project.status()).status).toBe('complete');
});

test('a reviewer that edits the tree, and one that answers in prose, leave the run unreviewed', async () => {
  const project = await tiny({ review: 'final' });
  const session = await project.codex({
    protocol: 'v1',
    root: [...round(opening('a')), say('Done.'), ...review(), say('Done.'), ...review()],
    children: [maker('a'), [write({ a: 'mended' }), judgement('pass')], [say('All good. verdict: pass')]],
  });
  expect(occurrences(session.manager, 'the review remains')).toBe(2);
  expect(project.verified()).toMatch(
    /Review — UNREVIEWED[\s\S]*the tree changed[\s\S]*Review — UNREVIEWED[\s\S]*fenced yaml block/,
  );
  expect(await project.status()).toMatchObject({ status: 'paused', pause: { cause: 'unreviewed' } });
});

test('every-round asks for a review between rounds, and that one does not stand in for the final review', async () => {
  const project = await tiny({ review: 'every-round' });
  const session = await project.codex({
    root: [...round(opening('a')), next(step('b')), spawn(), ...review(), say('Done.'), ...review()],
    children: [maker('a'), [judgement('pass')], [judgement('pass')]],
  });
  expect(session.manager).toContain('The last round must be reviewed first');
  expect(session.children[1]).toContain('this one step is really done');
  expect(session.children[2]).toContain("all that the user's words ask");
  expect(await verdicts(project)).toEqual(['pass']);
  expect((await project.status()).status).toBe('complete');
});

test('a manager cannot drop a done criterion or the goal until the user has spoken; it can retire an accept', async () => {
  const project = await tiny();
  const first = await project.codex({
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

  await project.codex({ prompt: 'Yes, drop it.', root: [next({ stop: 'done', retire: { d1: 'The user agreed' } })] });
  const run = await project.status();
  expect(run.status).toBe('complete');
  expect(run.flags).toEqual(['round 2: retired r1.1: b replaces a', 'final audit: retired d1: The user agreed']);
});
