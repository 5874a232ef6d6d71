// Settings and layouts that people really have.
import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { next, round, say, shell } from '../support/replies.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';

test('a locked file that is too large for a snapshot cannot be deleted, nor can a later round hide that', async () => {
  const project = await tiny({ locked: ['data'] });
  project.write({ 'data/huge': '', 'other/huge': '' });
  for (const name of ['data/huge', 'other/huge']) truncateSync(project.path(name), 60 * 1024 ** 2);
  await project.codex({
    root: [...round(opening('a')), ...round(step('b')), ...round(step('b')), next({ stop: 'blocked' })],
    children: [
      [shell('touch a; rm other/huge'), say('Done.')],
      [shell('touch b; rm data/huge'), say('Done.')],
      [say('Done.')],
    ],
  });
  const deleted = {
    verdict: 'fail',
    reasons: [expect.stringContaining('data/huge is locked by the policy and was deleted')],
  };
  expect((await project.status()).rounds).toMatchObject([
    { verdict: 'pass', flags: [expect.stringMatching(/no rollback can undo.*: other\/huge \(deleted\)$/)] },
    deleted,
    deleted,
  ]);
});

test("a wait keeps within the user's limit on waits", async () => {
  const project = await tiny();
  const features = { plugins: false, apps: false, multi_agent_v2: { max_wait_timeout_ms: 120_000 } };
  const { manager } = await project.codex({ config: { features }, root: round(opening('a')), children: [maker('a')] });
  expect(manager).toMatch(/Round 1: PASS[\s\S]*Wait completed/);
});
