import { expect, test } from 'vitest';
import { kit } from '../support/in-process.ts';
import { filesOf } from '../support/recorded-run.ts';
import { finish, next, round, say, spawn, wait, write } from '../support/replies.ts';
import { maker, meanwhile, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('`from: verified` sets failed work aside once, though the host rejects the spawn, and only what the agent could write', async () => {
  const fixture = await tiny({}, { 'app/old': 'old\n', 'app/.codex/notes': 'old\n' });
  const theirs = { 'README.md': 'Edited in mid-turn.\n', 'app/.codex/notes': 'Edited in mid-turn.\n' };
  const seen: unknown[] = [];
  const session = await fixture.play({
    cwd: 'app',
    root: [
      ...round(opening('a', {}, 'b')),
      ...round(step('b')),
      meanwhile(() => fixture.write(theirs), next(step('b', { from: 'verified' }))),
      spawn({ agent_type: 'lh_executor', model: 'no-such-model' }),
      meanwhile(() => seen.push(fixture.exists('app/junk')), spawn()),
      wait(),
      say('Checks passed.'),
    ],
    children: [maker('a'), [write({ junk: 'junk\n', old: 'broken\n' }), say('Done.')], maker('b')],
  });
  expect([await verdicts(fixture), seen]).toEqual([['pass', 'fail', 'pass'], [false]]);
  expect(session.manager).toMatch(
    /changes to 2 files are set aside.*not yours to write\): README.md, app\/.codex\/notes/s,
  );
  expect(fixture.verified().match(/## Unverified work set aside/g)).toHaveLength(1);
  expect(filesOf(fixture.repo)).toMatchObject({ ...theirs, 'app/old': 'old\n', 'app/a': 'a\n', 'app/b': 'b\n' });
  const saved = /kept as: `(\w+)`\n- The files are restored/.exec(fixture.verified())?.[1];
  expect(fixture.git('show', `${saved}:app/junk`)).toBe('junk');
});

test("`from: verified` does not cross the user's edit of a failed file, and the manager hears of the user's rollback", async () => {
  const fixture = await tiny();
  const ask = [next({ stop: 'ask', why: 'What now?' }), say('What now?')];
  await fixture.play({ root: [...round(opening('a')), ...ask], children: [maker('wrong')] });
  fixture.write({ wrong: 'The user made something of it.\n', mine: 'm' });
  const second = await fixture.play({ root: [next(step('a', { from: 'verified' })), spawn(), ...ask] });
  expect(second.manager).toContain("would take back the user's own edits to wrong");
  expect(fixture.read('wrong')).toContain('The user');

  expect((await kit(fixture, ['rollback', '--yes'])).stdout).toContain('This takes back your own changes to: wrong');
  expect([fixture.exists('wrong'), fixture.exists('mine')]).toEqual([false, true]);
  const third = await fixture.play({
    root: [...round(step('a', { scope: ['a'] })), ...finish()],
    children: [maker('a')],
  });
  expect(third.manager).toContain('no longer verified: round 1');
  expect(await fixture.status()).toMatchObject({
    status: 'complete',
    rounds: [{ rolledBack: true }, { verdict: 'pass', flags: [] }],
  });
});
