// The end of a run, and what each role is told on the way there.
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { finish, judgement, next, review, round, say, shell, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny } from '../support/tiny.ts';

const ask = [next({ stop: 'ask', why: 'Is that all?' }), say('Is that all?')];

test('a turn that runs no round can finish the run, and cannot get past a failed audit by saying so twice', async () => {
  const project = await tiny({ review: 'final' });
  await project.codex({
    root: [...round(opening('a', { done: ['test -f a && test 2 \\> 1'] })), ...ask],
    children: [maker('a')],
  });
  project.write({ a: null });
  const failed = await project.codex({ prompt: 'Finish.', root: finish() });
  expect(occurrences(failed.manager, 'the final audit failed')).toBe(3);
  expect(failed.manager).not.toMatch(/&(gt|lt|amp|quot|apos|#\d+);/);
  expect(await project.status()).toMatchObject({ status: 'paused', finalAudit: { passed: false } });
  expect((await project.kit(['status'])).stdout).toMatch(/Final audit FAIL\n {2}done d1 .* failed with exit code 1/);

  project.write({ a: 'a\n' });
  await project.codex({ prompt: 'Finish.', root: [...finish(), ...review()], children: [[judgement('pass')]] });
  expect((await project.status()).status).toBe('complete');
});

test('a reviewer whose brief is too long for Codex is sent to a file that has every word of it', async () => {
  const project = await tiny({ review: 'final' });
  const wishes = Array.from(
    { length: 191 },
    (_, n) => `Requirement ${n}: the file a keeps to this long sentence of the user's.`,
  );
  const done = Array.from({ length: 40 }, (_, n) => ({ judge: `Criterion ${n} holds for the file a` }));
  const read = ({ text }) => shell(`cat ${/first read (\S+)/.exec(text)[1]}`);
  const { children } = await project.codex({
    prompt: wishes.join('\n'),
    root: [...round(opening('a', { done })), ...finish(), ...review()],
    children: [maker('a'), [read, judgement('pass')]],
  });
  const unseen = [...wishes, ...done.map(({ judge }) => judge)].filter((words) => !children[1].includes(words));
  expect(unseen).toEqual([]);
});

test('a new session gets every follow-up', async () => {
  const project = await tiny();
  await project.codex({ root: [...round(opening('a')), ...ask], children: [maker('a')] });
  const { store } = await findProject(project.repo);
  const said = ['Never touch price.js.', 'Go on.', 'Yes.', 'Fine.', 'Finish.'].map((text) => ({ type: 'said', text }));
  await store.record(store.latestId(), ...said);
  expect((await project.codex({ root: ask })).manager).toContain('> Never touch price.js.');
});

test('an investigation reports its whole answer to later executors, and leaves a failed round in force', async () => {
  const project = await tiny({ repairs: 1 });
  const answer = `## Findings\n${'The cause is in the parser. '.repeat(100)}\nThe last line.`;
  const session = await project.codex({
    root: [
      ...round(opening('a')),
      ...round({ investigate: 'Why is a missing?' }),
      ...finish(),
      ...round(step('a')),
      ...round({ investigate: 'Anything else?' }),
      ...ask,
    ],
    children: [
      [...maker('b'), say('Done.')],
      [write({ scratch: 'x' }), say('Early.'), write({ scratch: null }), say(answer)],
      maker('a'),
      [write({ a: 'changed' }), say('No.'), say('No.')],
    ],
  });
  const { rounds } = await project.status();
  expect(rounds.map(({ verdict }) => verdict)).toEqual(['fail', 'reported', 'pass', 'fail']);
  expect(rounds[1].answer).toBe(answer);
  expect(rounds[3].reasons).toEqual(['an investigation may change nothing, and these changed: a']);
  expect(session.manager).toMatch(/final audit failed[\s\S]*accept r1\.1/);
  expect(session.children[2]).toMatch(
    /Round 1 ended FAIL[\s\S]*a claim that nothing has checked[\s\S]*> The last line\./,
  );
  expect(project.verified()).toMatch(/Round 2 — REPORTED[\s\S]*claim \(not evidence\):\n {2}```text\n {2}## Findings/);
  expect(session.manager).toContain('Checks passed. Changed: a (added), b (added).');
});

test('with no command at all, the run says that only a reviewer looked', async () => {
  const project = await tiny();
  const judged = [{ judge: 'It reads well' }];
  await project.codex({
    root: [...round(opening('a', { done: judged, accept: [{ judge: 'It is there' }] })), ...finish(), ...review()],
    children: [maker('a'), [judgement('pass')]],
  });
  expect(project.verified()).toMatch(/Run complete.*\n\n- No command was run, so only a reviewer looked/);
  expect(project.verified()).not.toMatch(/checks passed on/i);
});
