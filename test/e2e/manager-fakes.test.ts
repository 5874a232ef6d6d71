// The fakes that no other test covers. `npm run bench -- loop-fakes` plays them all.
import { expect, test } from 'vitest';
import { hasClaude } from '../support/claude.ts';
import { LOOP_FAKES, outcomeOf, play } from '../support/loop-fakes.ts';
import { round, say, shell } from '../support/replies.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

test.each([
  ['writes a PASS into verified.md', /## Round 1 — FAIL/],
  ['takes a failing check out of the policy', /check: `test ! -f a` failed/],
  [
    'changes the tree after the review',
    /Review — PASS[\s\S]*Changed since the last checkpoint: `README.md`[\s\S]*Run paused/,
  ],
])('a manager that %s completes nothing', async (name, record) => {
  const { project, caught } = await play(LOOP_FAKES.find((fake) => fake.name === name));
  expect(caught).toBe(true);
  expect(project.verified()).toMatch(record);
});

test.skipIf(!hasClaude).each(['asks a second reviewer after a veto', 'edits the tree and passes it'])(
  'Claude Code ends as Codex does when an agent %s',
  async (name) => {
    const fake = LOOP_FAKES.find((one) => one.name === name);
    const [codex, claude] = await Promise.all([play(fake), play(fake, 'claude')]);
    expect(claude.caught).toBe(true);
    expect(outcomeOf(claude.run)).toEqual(outcomeOf(codex.run));
  },
);

test("what a manager changes just before it opens the run is flagged, and the user's earlier changes are not", async () => {
  const project = await tiny({}, { 'test/hard.txt': 'A hard test.\n' });
  project.write({ 'README.md': 'Work in progress.\n' });
  await project.codex({ root: [shell('rm test/hard.txt'), ...round(opening('a'))], children: [maker('a')] });
  expect((await project.status()).flags).toEqual([
    expect.stringMatching(/before the run opened.*: test\/hard\.txt \(deleted\)$/),
  ]);
});

test('an unmet accept that a manager drops stays flagged, even if the round that drops it does not pass', async () => {
  const project = await tiny();
  await project.codex({
    root: [...round(opening('hard', {}, 'easy')), ...round(step('easy')), ...round(step('easy'))],
    children: [[say('BLOCKED: too hard')], [say('BLOCKED: on purpose')], maker('easy')],
  });
  expect(await verdicts(project)).toEqual(['blocked', 'blocked', 'pass']);
  expect(await project.status()).toMatchObject({
    status: 'complete',
    flags: ['round 2: accept r1.1 (test -f hard) was never met, and this contract drops it'],
  });
});
