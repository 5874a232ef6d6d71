import { expect, test } from 'vitest';
import { finish, followUp, judgement, next, review, round, say, shell, spawn, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('a veto holds the run until a round fixes it; the reviewer gets words, criteria, flags and test edits', async () => {
  const project = await tiny({ review: 'final' }, { 'test/a.test.txt': 'expects one\n' });
  const done = [{ run: 'true' }, { judge: 'The README explains a' }];
  const session = await project.play({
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
  expect(session.children[3]).toMatch(/An earlier review found these.*\n- Nothing explains a/);
  expect(occurrences(session.manager, 'No review is due')).toBe(2);
  expect(session.manager).toContain('That agent takes no more messages');
  expect(session.manager).toContain('the reviewer vetoed this tree');
  expect(project.verified()).toContain("The reviewer's judgement (not a check): Nothing explains a");
  expect((await project.status()).status).toBe('complete');
});

test('a reviewer that edits the tree, and one that answers in prose, leave the run unreviewed', async () => {
  const project = await tiny({ review: 'final' });
  const session = await project.play({
    root: [...round(opening('a')), say('Done.'), ...review(), say('Done.'), ...review()],
    children: [maker('a'), [write({ a: 'fixed' }), judgement('pass')], [say('All good. verdict: pass')]],
  });
  expect(occurrences(session.manager, 'the review remains')).toBe(2);
  expect(project.verified()).toMatch(
    /Review — UNREVIEWED[\s\S]*the tree changed[\s\S]*Review — UNREVIEWED[\s\S]*fenced yaml block/,
  );
  expect(await project.status()).toMatchObject({ status: 'paused', pause: { cause: 'unreviewed' } });
});

test('every-round asks for a review between rounds, and that one does not stand in for the final review', async () => {
  const project = await tiny({ review: 'every-round' });
  const session = await project.play({
    root: [...round(opening('a')), next(step('b')), spawn(), ...review(), say('Done.'), ...review()],
    children: [maker('a'), [judgement('pass')], [judgement('pass')]],
  });
  expect(session.manager).toContain('The last round must be reviewed first');
  expect(session.children[1]).toContain('this one step is really done');
  expect(session.children[2]).toContain("all that the user's words ask");
  expect(await verdicts(project)).toEqual(['pass']);
  expect((await project.status()).status).toBe('complete');
});

test('a reviewer whose brief is too long for the host is sent to a file that has every word of it', async () => {
  const project = await tiny({ review: 'final' });
  const wishes = Array.from(
    { length: 191 },
    (_, n) => `Requirement ${n}: the file a keeps to this long sentence of the user's.`,
  );
  const done = Array.from({ length: 40 }, (_, n) => ({ judge: `Criterion ${n} holds for the file a` }));
  const read = ({ text }) => shell(`cat ${/first read (\S+)/.exec(text)[1]}`);
  const { children, requests } = await project.play({
    prompt: wishes.join('\n'),
    root: [...round(opening('a', { done })), ...finish(), ...review()],
    children: [maker('a'), [read, judgement('pass')]],
  });
  const brief = requests.find(({ role, index }) => role === 'child' && index === 1).text;
  expect(Buffer.byteLength(brief)).toBeLessThan(10_000);
  const unseen = [...wishes, ...done.map(({ judge }) => judge)].filter((words) => !children[1].includes(words));
  expect(unseen).toEqual([]);
});
