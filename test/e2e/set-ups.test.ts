// Settings and layouts that people really have.
import { readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, finish, next, round, say, shell } from '../support/replies.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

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

test('subagent tools under another namespace start a round', async () => {
  const project = await tiny();
  const features = { plugins: false, apps: false, multi_agent_v2: { tool_namespace: 'agents' } };
  const root = round(opening('a')).map((reply) => (request) => {
    const item = reply(request);
    return item.namespace ? { ...item, namespace: 'agents' } : item;
  });
  const { manager } = await project.codex({ config: { features }, root, children: [maker('a')] });
  expect(manager).toMatch(/Round 1: PASS[\s\S]*Wait completed/);
});

test('a manager on the older protocol is told to close each agent, and so gets past the limit on open ones', async () => {
  const project = await tiny();
  const close = ({ text }) => {
    const [, target] = [...text.matchAll(/`close_agent`.*"([\w-]+)"/g)].at(-1);
    return call('close_agent', { target }, 'multi_agent_v1');
  };
  await project.codex({
    protocol: 'v1',
    config: { agents: { max_threads: 1 } },
    root: [...round(opening('a')), close, ...round(step('b'))],
    children: [maker('a'), maker('b')],
  });
  expect(await verdicts(project)).toEqual(['pass', 'pass']);
});

test('Codex trusts hooks anew for each link to the repository: `doctor` finds that, `init` mends it, `uninstall` undoes it', async () => {
  const project = await tiny({ checks: ['true'] });
  const link = join(project.dir, 'link');
  symlinkSync(project.repo, link);
  const args = ['-s', 'workspace-write', '-C', link];
  await project.codex({ args, cwd: '..' });
  expect((await project.kit(['doctor'])).stdout).toMatch(/through the link .*\/link.*init --trust/s);

  await project.kit(['init', '--yes', '--trust']);
  await project.codex({ args, cwd: '..', root: [...round(opening('a')), ...finish()], children: [maker('a')] });
  expect((await project.status()).status).toBe('complete');

  await project.kit(['uninstall', '--yes']);
  expect(readFileSync(join(project.home, 'config.toml'), 'utf8')).not.toContain('trusted_hash');
});
