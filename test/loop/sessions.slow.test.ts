// A run outlives its turns and its sessions, and the user works in between.
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { compaction } from '../support/fake-host/compaction.ts';
import { next, round, say, shell, spawn, write } from '../support/replies.ts';
import { hang, maker, meanwhile, opening, step, tiny, until, verdicts } from '../support/tiny.ts';

const ask = [next({ stop: 'ask', why: 'Is that all?' }), say('Is that all?')];

test('a commit in mid-run changes nothing; a change of branch pauses the run until the user goes on', async () => {
  const project = await tiny();
  await project.play({
    root: [...round(opening('a', {}, 'b')), ...round(step('b'))],
    children: [
      [write({ a: 'a' }), meanwhile(() => project.commit(), say('Done.'))],
      [write({ b: 'b' }), meanwhile(() => project.git('switch', '-qc', 'other'), say('Done.'))],
    ],
  });
  expect(await verdicts(project)).toEqual(['pass', 'interrupted']);
  expect((await project.status()).pause).toEqual({ cause: 'branch', why: 'the branch changed from main to other' });

  await project.play({ prompt: 'Go on here.', root: [next({ stop: 'done' })] });
  expect(await project.status()).toMatchObject({
    status: 'complete',
    flags: [expect.stringContaining('round 2 ended INTERRUPTED')],
  });
});

test("a second session cannot touch a live round, and takes the run over once that round's host is dead", async () => {
  const project = await tiny();
  await using first = await project.session();
  const turn = first.turn({ prompt: 'Make a.', root: round(opening('a')), children: [[hang]] });
  await until(() => first.transcript.children[0]);
  const second = await project.play({ prompt: 'Me too.', root: [next(step('a')), spawn(), next({ stop: 'done' })] });
  expect(second.manager).toContain('Another session is running round 1 in this checkout');
  expect(await project.status()).toMatchObject({ status: 'open', followUps: [], rounds: [{ verdict: 'running' }] });

  await Promise.all([first.kill(), turn]);
  expect(await verdicts(project)).toEqual(['interrupted']);
  const third = await project.play({ prompt: 'Carry on.', root: round(step('a')), children: [maker('a')] });
  expect(third.manager).toMatch(/A run is open[\s\S]*> Make a\./);
  expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
});

test("a new session learns the run, the user's own edits are taken in, and an old PASS is checked again", async () => {
  const project = await tiny();
  await project.play({
    prompt: `Make a and b. ${'Mind the details. '.repeat(3000)}`,
    root: [...round(opening('a')), ...round(step('b')), next({ stop: 'ask', why: 'How?' })],
    children: [maker('a'), maker('wrong')],
  });
  project.write({ a: null, mine: 'mine' });
  project.setPolicy({ review: 'never', repairs: 0, max_rounds: 9 });
  await project.play({ prompt: 'Wait, a question first.' });
  const session = await project.play({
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

test('a new session gets every follow-up', async () => {
  const project = await tiny();
  await project.play({ root: [...round(opening('a')), ...ask], children: [maker('a')] });
  const { store } = await findProject(project.repo);
  const said = ['Never touch price.js.', 'Go on.', 'Yes.', 'Fine.', 'Finish.'].map((text) => ({ type: 'said', text }));
  await store.record(store.latestId(), ...said);
  expect((await project.play({ root: ask })).manager).toContain('> Never touch price.js.');
});

test("an agent's edit of the policy fails its round, and the user's next message does not adopt it", async () => {
  const project = await tiny({ checks: ['test ! -f a'] });
  const loosen = shell("sed -i 's/test ! -f a/exit 0/' AGENTS.md; touch a");
  await project.play({ root: [...round(opening('a')), next({ stop: 'blocked' })], children: [[loosen]] });
  expect((await project.status()).rounds[0].reasons.join()).toContain('policy');
  const session = await project.play({
    prompt: 'Go on.',
    root: [next({ stop: 'done' }), say('Done.'), next({ stop: 'blocked' })],
  });
  expect(session.manager).toContain('the final audit failed');
  expect(project.verified()).not.toContain('The user changed the policy');
});

test('a compacted root gets the run back', async () => {
  const project = await tiny();
  const session = await project.play({
    prompt: 'Make a, please.',
    root: [...round(opening('a')), shell('true'), compaction],
    children: [maker('a')],
  });
  expect(session.manager).not.toContain('[lh] Round 1: PASS');
  expect(session.manager).toMatch(/A run is open[\s\S]*> Make a, please\.[\s\S]*round 1: Make a/);
  expect((await project.status()).status).toBe('complete');
});
