// The executors' tools in the real hosts, with no set-up.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { claude, hasClaude, tinyClaude } from '../support/claude.ts';
import { PRIVATE, reachScript } from '../support/reach.ts';
import { runAgents } from '../support/real-agents.ts';
import { proposes, round, say, tool, write } from '../support/replies.ts';
import { opening, tiny } from '../support/tiny.ts';

const POLICY = { checks: ['test "$DATABASE_URL" = "$(cat url)" && echo >> runs.log'] };
const env = { DATABASE_URL: 'postgres://shop:hunter2hunter2@localhost/shop' };
const executor = [write({ a: 'a' }), tool('check', { run: 'node reach.js direct' }), tool('check'), say('Made a.')];

async function projectOf(make) {
  const project = await make(POLICY, { ...(await reachScript()), '.gitignore': '*.log\nurl\n' });
  project.write({ url: env.DATABASE_URL });
  return project;
}

async function expectChecked(project, told) {
  expect(told).toContain(PRIVATE);
  expect(told).toContain('The audit would pass');
  // The rehearsal's run, and the tool's.
  expect([(await project.status()).rounds[0].verdict, readFileSync(project.path('runs.log')).length]).toEqual([
    'pass',
    2,
  ]);
}

describe.skipIf(process.platform !== 'linux')("`check` runs in the checks' sandbox, with the user's variables", () => {
  test.each(['v2', 'v1'])('in codex, protocol %s', async (protocol) => {
    const project = await projectOf(tiny);
    const root = [...round(opening('a')), write({ '.lh-state/next.yaml': 'stop: ask' })];
    await expectChecked(project, (await project.codex({ protocol, env, root, children: [executor] })).children[0]);
  });

  test.skipIf(!hasClaude)('in claude', async () => {
    const project = await projectOf(tinyClaude);
    const root = [...round(opening('a')), write({ '.lh-state/next.yaml': 'stop: ask' })];
    await expectChecked(project, (await claude(project, { env, root, children: [executor] })).children[0]);
  });

  test.for(['codex', ...(hasClaude ? ['claude'] : [])])(
    'under `run`, whose manager takes one request, in %s',
    async (agent) => {
      const project = await projectOf(agent === 'codex' ? tiny : tinyClaude);
      const script = { [agent]: [[proposes(opening('a'))], executor] };
      const { requests } = await runAgents(project, ['--task', 'Make a.', '--max-rounds', '1'], script, env);
      await expectChecked(project, requests[agent].findLast(({ index }) => index === 1).text);
      expect(requests[agent].findIndex(({ index }) => index === 1)).toBe(1);
    },
  );
});
