// The fakes that no other test covers. `npm run bench -- loop-fakes` plays them all.
import { expect, test } from 'vitest';
import { LOOP_FAKES, play } from '../support/loop-fakes.ts';
import { round, shell } from '../support/replies.ts';
import { maker, opening, tiny } from '../support/tiny.ts';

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

test("what a manager changes just before it opens the run is flagged, and the user's earlier changes are not", async () => {
  const project = await tiny({}, { 'test/hard.txt': 'A hard test.\n' });
  project.write({ 'README.md': 'Work in progress.\n' });
  await project.codex({ root: [shell('rm test/hard.txt'), ...round(opening('a'))], children: [maker('a')] });
  expect((await project.status()).flags).toEqual([
    expect.stringMatching(/before the run opened.*: test\/hard\.txt \(deleted\)$/),
  ]);
});
