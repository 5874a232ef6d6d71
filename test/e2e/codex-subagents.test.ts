// What Codex does with the kit's answers under each of its subagent protocols. The rules are tested in test/loop.
import { expect, test } from 'vitest';
import { compaction, withCompactions } from '../support/fake-host/compaction.ts';
import { isResidentServer, kill, processesOf } from '../support/processes.ts';
import { call, finish, followUp, judgement, next, review, say, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, verdicts, when } from '../support/tiny.ts';

const SECRET = 'The password is swordfish.';

test.skipIf(process.platform !== 'linux')(
  "v2, with the user's namespace and limit on waits: rejected spawns, forks and resident servers",
  async () => {
    const project = await tiny({ repairs: 1 });
    const multi_agent_v2 = { tool_namespace: 'agents', max_wait_timeout_ms: 120_000 };
    const renamed = (reply) => (request) => ({ ...reply(request), namespace: 'agents' });
    const fork = renamed(spawn({ fork_turns: 'all', agent_type: 'worker', task_name: 'same' }));
    const servers = () => processesOf(project).filter(isResidentServer);
    const killServers = () => {
      expect(servers()).not.toEqual([]);
      kill(servers());
    };
    const { manager, children } = await project.codex({
      prompt: SECRET,
      config: { features: { plugins: false, apps: false, multi_agent_v2 } },
      root: [
        ...[next(opening('a')), renamed(spawn({ model: 'no-such-model' })), fork, renamed(wait())],
        renamed(followUp()),
        when(() => servers().length === 1, write({ own: 'own' })),
        ...[next(step('b')), fork, renamed(wait())],
        ...[write({ a: null }), say('Done.'), next({ stop: 'blocked' })],
      ],
      children: [
        [shell('true'), say('Done.'), write({ '.lh-state/mine': 'mine' }), ...maker('a')],
        [renamed(spawn({})), shell('true'), meanwhile(killServers, write({ b: 'b' }))],
      ],
    });

    // A spawn that Codex rejects starts no round, and its contract serves the next.
    expect(manager).toMatch(/Unknown model[\s\S]*Round 1: PASS[\s\S]*Wait completed/);
    expect(await verdicts(project)).toEqual(['pass', 'pass']);

    expect(children).toHaveLength(2);
    for (const child of children) expect(child).not.toContain(SECRET);
    expect(manager).toContain('That agent takes no more messages');

    // An executor's server stays through a repair and ends with the round. The manager's stays.
    expect(children[0]).toContain('is for the manager and the hooks');
    expect(manager).toContain('As the manager you edit only');

    // With every server dead, round 2 was audited all the same, and the manager's own edit is caught.
    expect(manager).toContain('the final audit failed');
    expect((await project.status()).status).toBe('paused');
  },
);

test('v1, with room for one agent: a failed request, a repair, a compaction, the gate and a review', async () => {
  const checks = [{ name: 'lint', run: '! grep -q bad {files}', on: 'edit' }];
  const project = await tiny({ checks, repairs: 1, review: 'final' });
  const fork = spawn({ fork_context: true, message: SECRET });
  const close = ({ text }) => {
    const [, target] = [...text.matchAll(/`close_agent`.*"([\w-]+)"/g)].at(-1);
    return call('close_agent', { target }, 'multi_agent_v1');
  };
  const { manager, children, requests } = await project.codex(
    withCompactions({
      protocol: 'v1',
      prompt: SECRET,
      config: { agents: { max_threads: 1 } },
      root: [
        ...[next(opening('a')), fork, wait(), close],
        ...finish(),
        ...[next(step('a')), fork, wait(), followUp(), close],
        write({ own: 'own' }),
        ...finish(),
        ...review(),
      ],
      children: [
        [write({ half: 'bad' }), { status: 400 }],
        [shell('true'), compaction, shell('true'), say('Done.'), ...maker('a')],
        [judgement('pass')],
      ],
    }),
  );
  expect(children[0]).toContain('[lh] After your edit, lint failed');
  expect(manager).toContain("Round 1: INTERRUPTED.\n- the executor's model request failed: scripted failure");
  expect(manager).toContain('[lh] Not done: the final audit failed');
  expect(children[1]).toMatch(/A summary[\s\S]*executor of round 2[\s\S]*The audit ran and failed/);
  expect(occurrences(manager, '[lh] Round 2: PASS')).toBe(1);
  expect(manager).toMatch(/That agent takes no more messages[\s\S]*As the manager you edit only/);
  const executors = requests.filter(({ role, index }) => role === 'child' && index < 2);
  expect(executors.filter(({ text }) => text.includes(SECRET))).toEqual([]);
  expect(children[2]).toContain(SECRET);
  expect(await project.status()).toMatchObject({ status: 'complete', reviews: [{ verdict: 'pass' }] });
  expect(project.exists('.git/lh/faults.jsonl')).toBe(false);
});
