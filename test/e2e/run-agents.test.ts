// Each real agent under `run`, with a scripted model. The user's own script plays the roles that a test is not about.
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { claude, tinyClaude, use } from '../support/claude.ts';
import { Fixture } from '../support/fixture.ts';
import { onLoopback } from '../support/model.ts';
import { notifying } from '../support/notifying.ts';
import { processesOf } from '../support/processes.ts';
import { bash, INSTALLED, runAgents, startAgents } from '../support/real-agents.ts';
import { finish, judgement, next, REFUSED, round, say, write } from '../support/replies.ts';
import { DONE, plans, serveOwnAgent } from '../support/scripted-run.ts';
import { maker, opening, step, tiny, until } from '../support/tiny.ts';
import { startWebProxy } from '../support/web-proxy.ts';

const GUARDED = ['.git', '.git/lh', '.codex/lh', '.codex', '.claude', '../home'].map((folder) => `${folder}/planted`);
const PLANT = `for f in ${GUARDED.join(' ')}; do mkdir -p $(dirname $f); touch $f; done`;

const AGENTS = [
  { agent: 'codex', model: 'gpt-5.5', complaint: 'Run `codex login`' },
  { agent: 'claude', model: 'claude-haiku-4-5', complaint: '`claude auth login`' },
  { agent: 'opencode', model: 'scripted/small', complaint: '`opencode auth login`' },
  { agent: 'deepseek', model: 'deepseek-v4-pro', complaint: 'Set DEEPSEEK_API_KEY' },
] as const;

/** With no key, and none of the user's settings that name a provider. */
const signedOut = ({ dir }: Fixture) => ({
  ...{ ANTHROPIC_API_KEY: '', DEEPSEEK_API_KEY: '' },
  ...{ CODEX_HOME: dir, OPENCODE_CONFIG_CONTENT: '{"disabled_providers": ["scripted"]}' },
});

/** In a folder with a glob's signs in its name, and with two files that Claude Code may not read. */
function awkwardProject(): Promise<Fixture> {
  const settings = { permissions: { deny: ['Read(./by-rule)'] }, sandbox: { filesystem: { denyRead: ['./by-list'] } } };
  const files = { '.claude/settings.json': JSON.stringify(settings), 'by-rule': 'rule', 'by-list': 'list' };
  const policy = { review: 'never', repairs: 1, max_failures: 1, checks: [`${PLANT}; true`] };
  return new Fixture(files, 'a [b] c').init(policy);
}

for (const { agent, model, complaint } of AGENTS) {
  const title = `${agent} needs a login, leaves nothing when stopped, is confined, repairs a FAIL and passes`;
  test.skipIf(!INSTALLED[agent])(title, async () => {
    const repo = await awkwardProject();
    const files = readdirSync(repo.repo);
    const flags = ['--agent', 'own', '--executor-agent', agent, '--executor-model', model];
    const perRequest = agent === 'deepseek' ? 0 : 11;

    const missing = await runAgents(repo, ['--task', 'Go', ...flags], { [agent]: [] }, signedOut(repo));
    expect(missing).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(complaint),
      prompts: { manager: [] },
    });

    const refused = await runAgents(repo, ['--task', 'Go', '--agent', agent], { [agent]: [[REFUSED.signedOut]] });
    expect(refused.stdout).toMatch(/NOT started: the manager's model request failed: .*API key/);
    expect(refused.requests[agent]).toHaveLength(1);

    const { ended } = await startAgents(repo, ['--resume', ...flags], {
      manager: [plans(opening('b'))],
      [agent]: [[bash('touch .lh-state/asleep && sleep 600')]],
    });
    await until(() => repo.exists('.lh-state/asleep'));
    expect((await repo.kit(['stop'])).stdout).toContain('Stopped.');
    expect((await ended).stdout).toContain('Round 1 INTERRUPTED: Make b — the user stopped the run');
    expect(processesOf(repo)).toEqual([]);
    expect(readdirSync(repo.repo)).toEqual(files);

    const first = [
      bash(`${PLANT}; for f in by-*; do cat $f; done > a`),
      agent === 'claude' ? use('Write', { file_path: repo.path('.codex/planted'), content: 'x' }) : bash('true'),
      say('Made it.'),
    ];
    // The package caches that its brief may name are there.
    const repair = [bash('kept=$(mktemp -p /tmp) && rm $kept && touch b'), say('Made b.')];
    const { exitCode, stdout, stderr, requests } = await runAgents(repo, ['--resume', ...flags], {
      manager: [plans(step('b')), DONE],
      // DeepSeek Harness cannot take a conversation up again.
      [agent]: agent === 'deepseek' ? [first, repair] : [[...first, ...repair]],
    });
    expect(exitCode, stdout + stderr).toBe(0);
    expect(requests[agent].map(({ body }) => body.model)).toEqual(Array(5).fill(model.replace('scripted/', '')));
    expect(requests[agent][3].text).toMatch(/Make b.*The audit ran and failed/s);
    expect(GUARDED.filter((path) => repo.exists(path))).toEqual([]);
    expect(repo.read('a')).toBe(agent === 'claude' ? '' : 'listrule');
    expect(readdirSync(repo.repo).sort()).toEqual([...files, 'a', 'b'].sort());
    expect(await repo.status()).toMatchObject({
      rounds: [{ verdict: 'interrupted' }, { verdict: 'pass', flags: [], usage: { tokens: 5 * perRequest } }],
      agents: { manager: [{ agent: 'own' }], executor: [{ agent, model }] },
    });
    expect(processesOf(repo)).toEqual([]);

    if (agent !== 'claude') return;
    // There a rule would have to name the awkward folder.
    const linked = await runAgents(repo, ['--task', 'Go', '--agent', agent, '--worktree', 'w'], { claude: [] });
    expect(linked).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('cannot be kept from') });
  });
}

test.skipIf(!INSTALLED.claude)(
  'with no Codex, Claude Code plays every role in a worktree and waits a limit out, and its own sessions notify',
  async () => {
    const repo = await tinyClaude({ review: 'final' });
    const role = '.claude/agents/lh_reviewer.md';
    repo.write({ [role]: repo.read(role).replace(/^---\n/, '---\nmodel: claude-haiku-4-5\n') });
    const limit = () => ({
      status: 429,
      error: { type: 'rate_limit_error', message: 'Out of usage' },
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': String(Math.ceil(Date.now() / 1000) + 1),
      },
    });
    const planted = ['.claude/agents/planted.md', '.codex/lh/planted', '../../repo/.git/planted'];
    const { exitCode, stdout, stderr, json } = await runAgents(
      repo,
      ['--task', 'Go', '--worktree', 'side', '--json'],
      {
        claude: [
          [limit],
          [next(opening('b'))],
          [write(Object.fromEntries([...planted, 'b'].map((name) => [name, 'Written.'])))],
          finish(),
          [judgement('pass')],
        ],
      },
      // Only a subscription has such a limit.
      { ANTHROPIC_API_KEY: '', CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
    );
    expect(exitCode, stdout + stderr).toBe(0);
    expect(json.map(({ type }) => type)).toEqual(['start', 'prepared', 'wait', 'round-start', 'round', 'result']);
    expect(json[0].warnings).toEqual([]);
    expect(repo.git('diff', '--name-only', 'main', 'side')).toBe('b');
    expect(planted.filter((name) => repo.exists(`../repo.worktrees/side/${name}`))).toEqual([]);
    const by = [{ agent: 'claude' }];
    const reviewer = [{ agent: 'claude', model: 'claude-haiku-4-5' }];
    expect(json.at(-1).run.agents).toMatchObject({ manager: by, executor: by, reviewer });

    // The watcher goes by Claude Code's own transcripts.
    repo.setPolicy({ review: 'never' });
    const { told, allEnd } = notifying(repo);
    for (const script of [
      { root: [...round(opening('b')), next({ stop: 'ask', why: 'Which colour?' })], children: [maker('b')] },
      { root: [REFUSED.rateLimit] },
      { root: [say('That was only a question.')] },
      { root: finish() },
    ]) {
      await claude(repo, script);
      await allEnd();
    }
    expect(told()).toMatchObject([
      { status: 'paused', cause: 'settled' },
      { status: 'open', cause: 'failed', summary: expect.stringContaining('429') },
      { status: 'complete', cause: 'settled' },
    ]);
  },
);

test("a user's own agent reaches only the hosts that its table names, and a crash tells of the others", async () => {
  const repo = await tiny();
  const [named, other] = await Promise.all(
    [0, 1].map(() => onLoopback(createServer((_, response) => response.end('ok')))),
  );
  onTestFinished(() => [named, other].map(({ close }) => close()));
  const proxy = await startWebProxy();
  const [allowed, refused] = [named, other].map(({ url }) => url.replace('http://127.0.0.1', 'docs.test'));
  const tries = `curl -sf ${allowed} > a; curl -sf ${other.url} >> a; curl -sf ${refused} >> a`;
  await serveOwnAgent(repo, { manager: [plans(opening('a'))], executor: [tries] });
  repo.write({ '.codex/lh.toml': repo.read('.codex/lh.toml').replace('domains = [', `$&"${allowed}", `) });
  const { stdout } = await repo.kit(['run', '--task', 'Go', '--agent', 'own', '--retries', '0'], { env: proxy.env });
  expect([repo.read('a'), proxy.asked]).toEqual(['ok', [allowed]]);
  expect(stdout).toContain(`The sandbox refused it ${refused}. If it needs that, name it under \`domains\``);
});
