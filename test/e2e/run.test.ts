// `run` on the real Codex: what only that can show.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../support/fixture.ts';
import { onLoopback } from '../support/model.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, judgement, MODELS, next, REFUSED, say, script, shell, write } from '../support/replies.ts';
import { manages, run, startRun } from '../support/runner.ts';
import { meanwhile, opening, step, tiny, until } from '../support/tiny.ts';

const choice = ({ body }) => `${body.model} ${body.reasoning.effort}`;
const ofType = (json, wanted) => json.filter(({ type }) => type === wanted);

test("a headless Codex keeps the ledger, the checks on edit, the guards, its role's file, its servers and its sandbox", async () => {
  const checks = [{ name: 'lint', run: '! grep -H TODO {files}', on: 'edit' }];
  const repo = await tiny({ review: 'final', checks }, { 'long.txt': 'A line of some length.\n'.repeat(80) });
  const file = (role) => `.codex/agents/lh_${role}.toml`;
  const executor = repo.read(file('executor'));
  const roles = {
    [file('executor')]:
      `model = "${MODELS.v2}"\nsandbox_mode = "danger-full-access"\n${executor.replace('You carry', 'Be brief. You carry')}`,
    [file('executor_retry')]:
      `model = "${MODELS.v2}"\nmodel_verbosity = "high"\n${executor.replace('"lh_executor"', '"lh_executor_retry"').replace('You carry', 'Try harder. You carry')}\n[skills]\ninclude_instructions = false\n`,
  };
  repo.write(roles);
  const server = createServer((_, response) => response.end());
  const { url, close } = await onLoopback(server);
  onTestFinished(close);
  // The user has opened the network and a folder to Codex's commands, and so to the checks.
  const shared = join(repo.home, 'shared');
  mkdirSync(shared);
  const reaches = (name) => `node -e "fetch('${url}')" && touch ${shared}/${name}`;
  const camera = { command: process.execPath, args: [join(PACKAGE_ROOT, 'test/support/camera-server.mjs')] };
  let commandLines = '';
  const look = () => (commandLines = JSON.stringify(processesOf(repo)));

  const models = ['--effort', 'low', '--executor-model', MODELS.v1, '--executor-effort', 'high'];
  const { json, agents, requests, exitCode, stdout } = await run(
    repo,
    ['--json', '--task', 'Make b', ...models, '--reviewer-effort', 'medium'],
    {
      config: {
        approval_policy: 'on-request',
        sandbox_workspace_write: { network_access: true, writable_roots: [shared] },
        mcp_servers: { camera: { ...camera, default_tools_approval_mode: 'approve', required: true } },
      },
      tokens: () => 99,
      roots: [
        [shell('touch ../outside', { sandbox_permissions: 'require_escalated' }), next(opening('b', { scope: ['b'] }))],
        [
          ...[shell('cat long.txt'), shell('cat long.txt')],
          write({ '.lh-state/next.yaml': 'stop: done' }),
          write({ stray: 'TODO' }),
          shell(`rm stray; touch ../outside; echo "off=[$LH_DISABLE$LH_AGENT]"; ${reaches('agent')}`),
          meanwhile(look, say('All done.')),
        ],
        [next(step('b', { accept: [{ run: `test -f b && ${reaches('check')}` }] }))],
        [shell('touch b')],
        finish(),
        [script('await tools.mcp__camera__shoot({})'), judgement('pass')],
      ],
    },
  );
  expect(exitCode, stdout).toBe(0);
  expect(json[0].warnings).toEqual([]);
  expect(ofType(json, 'round').map(({ verdict }) => verdict)).toEqual(['fail', 'pass']);
  const [, first, , retry, , reviewer] = agents;
  for (const words of [
    'Be brief. You carry',
    '[lh] Unchanged since your earlier output',
    '.lh-state/ is for the manager',
    'stray is outside the scope',
    'After your edit, lint',
    'off=[]',
  ]) {
    expect(first.text).toContain(words);
  }
  expect(retry.text).toContain('Try harder. You carry');
  expect(retry.body.text.verbosity).toBe('high');
  expect([reviewer, retry].map(({ text }) => text.includes('skills_instructions'))).toEqual([true, false]);
  expect(reviewer.text).toContain("You review someone else's work");
  const manager = `${MODELS.v2} low`;
  expect(agents.map(choice)).toEqual([
    ...[manager, `${MODELS.v1} high`],
    ...[manager, `${MODELS.v2} high`],
    ...[manager, `${MODELS.v2} medium`],
  ]);
  for (const [name, text] of Object.entries(roles)) expect(repo.read(name)).toBe(text);

  const tokens = requests.length * 100;
  expect(json.at(-1)).toMatchObject({ status: 'complete', tokens, run: { usage: { tokens } } });
  expect(json.at(-1).run.reviews).toMatchObject([{ verdict: 'pass', artifacts: [{ name: '1-shoot.png' }] }]);
  expect(readdirSync(shared)).toEqual(['agent', 'check']);
  expect(commandLines).toContain('exec --json');
  expect(commandLines).not.toMatch(/danger|--trust|--approve/);
  expect(repo.exists('../outside')).toBe(false);
  // No command hook did anything.
  expect(['last-hook', 'faults.jsonl'].filter((name) => repo.exists(`.git/lh/${name}`))).toEqual([]);
});

test("hooks that would not run are exit 2 before any model call, `run` trusts nothing itself, and a provider's refusals are told apart", async () => {
  const repo = await tiny();
  async function expectRefusal(fix, options = {}) {
    const { exitCode, stdout, stderr, requests } = await run(repo, ['--json', '--task', 'Go'], options);
    expect({ exitCode, stdout, stderr, requests }).toEqual({
      ...{ exitCode: 2, stdout: '', requests: [] },
      stderr: expect.stringMatching(fix),
    });
  }
  const config = join(repo.home, 'config.toml');
  const trusted = readFileSync(config, 'utf8');
  writeFileSync(config, '');
  await expectRefusal(/trust/);
  expect(readFileSync(config, 'utf8')).not.toContain('trust');
  writeFileSync(config, trusted.replace(/trusted_hash = .*/, ''));
  await expectRefusal(/trust/);
  writeFileSync(config, trusted.replace('trusted_hash', 'enabled = false\ntrusted_hash'));
  await expectRefusal(/turned off 1 of/);
  writeFileSync(config, trusted);
  await expectRefusal(/Hooks are turned off/, { config: { features: { hooks: false, plugins: false, apps: false } } });
  await expectRefusal(/LH_DISABLE/, { env: { LH_DISABLE: '1' } });

  repo.write({ '.codex/lh/server.bundle': '' });
  const { json } = await run(repo, ['--json', '--task', 'Go'], {
    config: { agents: { enabled: false } },
    roots: [[REFUSED.usageLimit(1)], [REFUSED.wrongModel]],
  });
  expect(json).toMatchObject([
    { type: 'start', warnings: [expect.stringMatching(/server.bundle is not this version's.*init/)] },
    { type: 'wait', role: 'manager' },
    { cause: 'failed', summary: expect.stringContaining('gpt-0` does not exist') },
  ]);
  expect(json.at(-1).summary).not.toContain('tried');
});

test('no Codex outlives a killed supervisor or runner, even one that ignores the stop', async () => {
  const repo = (await tiny({ max_failures: 9 })).throughNpm();
  const sleeps = [shell('touch .lh-state/asleep && sleep 600')];
  const named = (pattern) => processesOf(repo).filter(({ command }) => pattern.test(command));
  const [codexes, supervisors] = [() => named(/^\S+\/codex exec /), () => named(/"windsDown":true/)];
  async function fallsAsleep() {
    await until(() => existsSync(repo.path('.lh-state/asleep')));
    repo.write({ '.lh-state/asleep': null });
    expect([codexes().length, supervisors().length]).toEqual([1, 1]);
    return codexes()[0];
  }
  const survivors = [];
  let earlier = { pid: 0 };
  const look = () => survivors.push(codexes().filter(({ pid }) => pid === earlier.pid));

  const first = await startRun(repo, ['--task', 'Go'], {
    roots: [manages('b', 'c'), sleeps, [meanwhile(look, manages('b')[0])], sleeps],
  });
  earlier = await fallsAsleep();
  kill(supervisors());

  earlier = await fallsAsleep();
  process.kill(earlier.pid, 'SIGSTOP');
  first.child.kill('SIGKILL');
  const second = await startRun(repo, ['--resume'], { roots: [[meanwhile(look, manages('b')[0])], sleeps] });
  await fallsAsleep();
  expect(survivors).toEqual([[], []]);
  expect(second.requests[0].text).toContain('Round 2 ended INTERRUPTED');

  process.kill(second.child.pid, 'SIGSTOP');
  kill([...named(/watch-and-notify/), ...supervisors(), second.child]);
  await until(() => second.child.signalCode);
  expect((await repo.kit(['stop'])).stdout).toContain('ended by force');
  await until(() => processesOf(repo).length === 0);
  expect((await repo.status()).rounds.at(-1).reasons).toEqual(['the unattended run was killed']);
});
