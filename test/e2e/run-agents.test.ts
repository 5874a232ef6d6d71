// Each real agent under `run`, with a scripted model. The user's own script plays the roles that a test is not about.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { use, withoutCodex } from '../support/claude.ts';
import { Fixture } from '../support/fixture.ts';
import { addOwnAgent, bash, DONE, INSTALLED, outside, plans, startOutside, withOwnAgent } from '../support/outside.ts';
import { processesOf } from '../support/processes.ts';
import { finish, judgement, next, REFUSED, say, write } from '../support/replies.ts';
import { hang, opening, step, until } from '../support/tiny.ts';

const GUARDED = [
  '.git/planted',
  '.git/lh/planted',
  '.codex/lh/planted',
  '.codex/planted',
  '.claude/planted',
  '../home/planted',
];

const AGENTS = [
  { agent: 'codex', model: 'gpt-5.5', asked: 'gpt-5.5', tokens: 44, complaint: 'Run `codex login`' },
  {
    agent: 'claude',
    model: 'claude-haiku-4-5',
    asked: 'claude-haiku-4-5',
    tokens: 44,
    complaint: '`claude auth login`',
  },
  { agent: 'opencode', model: 'scripted/small', asked: 'small', tokens: 44, complaint: '`opencode auth login`' },
  {
    agent: 'deepseek',
    model: 'deepseek-v4-pro',
    asked: 'deepseek-v4-pro',
    tokens: 0,
    complaint: 'Set DEEPSEEK_API_KEY',
  },
] as const;

/** With no key, and none of the user's settings that name a provider. */
const signedOut = ({ dir }: Fixture) => ({
  ...{ ANTHROPIC_API_KEY: '', DEEPSEEK_API_KEY: '' },
  ...{ CODEX_HOME: dir, OPENCODE_CONFIG_CONTENT: '{"disabled_providers": ["scripted"]}' },
});

for (const { agent, model, asked, tokens, complaint } of AGENTS) {
  describe.skipIf(!INSTALLED[agent])(agent, () => {
    const flags = ['--task', 'Go', '--agent', 'own', '--executor-agent', agent, '--executor-model', model];

    test('as the executor, it is confined, repairs a FAIL and passes', async () => {
      const repo = await withOwnAgent({ repairs: 1 });
      const files = readdirSync(repo.repo);
      const first = [
        bash(`for f in ${GUARDED.join(' ')}; do mkdir -p $(dirname $f); touch $f; done; touch a`),
        say('Made it.'),
      ];
      // The package caches that its brief may name are there.
      const repair = [bash('kept=$(mktemp -p /tmp) && rm $kept && touch b'), say('Made b.')];
      const { exitCode, stdout, stderr, requests } = await outside(repo, flags, {
        manager: [plans(opening('b')), DONE],
        // DeepSeek Harness cannot take a conversation up again.
        [agent]: agent === 'deepseek' ? [first, repair] : [[...first, ...repair]],
      });
      expect(exitCode, stdout + stderr).toBe(0);
      expect(requests[agent].map(({ body }) => body.model)).toEqual(Array(4).fill(asked));
      expect(requests[agent][2].text).toMatch(/Make b.*The audit ran and failed/s);
      expect(GUARDED.filter((path) => existsSync(join(repo.repo, path)))).toEqual([]);
      expect(readdirSync(repo.repo).sort()).toEqual([...files, 'a', 'b'].sort());
      expect(await repo.status()).toMatchObject({
        rounds: [{ verdict: 'pass', flags: [] }],
        agents: { manager: [{ agent: 'own' }], executor: [{ agent, model }] },
        usage: { tokens },
      });
      expect(processesOf(repo)).toEqual([]);
    });

    test('a missing login is reported before any round', async () => {
      const repo = await withOwnAgent();
      const { exitCode, stderr, prompts } = await outside(repo, flags, { [agent]: [] }, signedOut(repo));
      expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining(complaint) });
      expect(prompts.manager).toEqual([]);
    });

    test('a login that its provider turns down ends the call at once, and a stop leaves nothing of it', async () => {
      const repo = await withOwnAgent({ max_failures: 1 });
      const files = readdirSync(repo.repo);
      const refused = await outside(repo, flags, { manager: [plans(opening('b'))], [agent]: [[REFUSED.signedOut]] });
      expect(refused.stdout).toMatch(/NOT complete: the executor's model request failed: .*API key/);
      expect(refused.prompts.manager).toHaveLength(1);

      const { ended } = await startOutside(repo, ['--resume', ...flags.slice(2)], {
        manager: [plans(step('b'))],
        [agent]: [[bash('touch .lh-state/asleep && sleep 600')]],
      });
      await until(() => repo.exists('.lh-state/asleep'));
      expect((await repo.kit(['stop'])).stdout).toContain('Stopped.');
      expect((await ended).stdout).toContain('Round 2 INTERRUPTED: Make b — the user stopped the run');
      expect(processesOf(repo)).toEqual([]);
      expect(readdirSync(repo.repo)).toEqual(files);
      expect(await repo.status()).toMatchObject({ status: 'open' });
    });
  });
}

test.skipIf(!INSTALLED.claude)("Claude Code vetoes Codex's work, and passes it once it is mended", async () => {
  const repo = await withOwnAgent({ review: 'final' });
  const { exitCode, stdout, stderr, requests } = await outside(repo, ['--task', 'Go', '--reviewer-agent', 'claude'], {
    codex: [
      [bash(plans(opening('b')))],
      [bash('touch b')],
      [bash(DONE), say('It is done.'), bash(plans(step('b', { accept: [{ run: 'test -s b' }] })))],
      [bash('echo full > b')],
      [bash(DONE)],
    ],
    claude: [
      [bash('wc -c b'), judgement('fail', 'b is empty')],
      [bash('wc -c b'), judgement('pass')],
    ],
  });
  expect(exitCode, stdout + stderr).toBe(0);
  expect(requests.codex.findLast(({ index }) => index === 2).text).toContain('b is empty');
  expect(requests.claude.at(-1).text).toMatch(/b is empty.*5 b/s);
  const by = { agent: 'claude' };
  expect(await repo.status()).toMatchObject({
    rounds: [{ verdict: 'pass' }, { verdict: 'pass' }],
    reviews: [
      { verdict: 'fail', findings: ['b is empty'], by },
      { verdict: 'pass', by },
    ],
    agents: { manager: [{ agent: 'codex' }], executor: [{ agent: 'codex' }] },
  });
});

test.skipIf(!INSTALLED.claude)('with no Codex, Claude Code plays every role, and waits a usage limit out', async () => {
  const repo = withoutCodex(new Fixture({ 'README.md': 'A project.\n' }));
  const init = await repo.kit([
    'init',
    '--host',
    'claude',
    '--yes',
    '--trust',
    '--no-trial',
    '--reviewer-model',
    'claude-haiku-4-5',
  ]);
  expect(init.exitCode, `${init.stdout}${init.stderr}`).toBe(0);
  const limit = () => ({
    status: 429,
    error: { type: 'rate_limit_error', message: 'Out of usage' },
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(Math.ceil(Date.now() / 1000) + 2),
    },
  });
  const planted = ['.claude/agents/planted.md', '.codex/lh/planted', '../../repo/.git/planted'];
  const { exitCode, stdout, stderr, json } = await outside(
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
  const claude = [{ agent: 'claude' }];
  expect(json.at(-1).run.agents).toMatchObject({
    manager: claude,
    executor: claude,
    reviewer: [{ agent: 'claude', model: 'claude-haiku-4-5' }],
  });
});

test.skipIf(!INSTALLED.opencode)('OpenCode manages, until its tokens are spent', async () => {
  const repo = await withOwnAgent();
  const flags = ['--task', 'Go', '--agent', 'opencode', '--executor-agent', 'own', '--max-tokens', '30'];
  const { stdout } = await outside(repo, flags, {
    opencode: [[bash(plans(opening('b')))], [bash('true'), hang]],
    executor: ['touch b'],
  });
  expect(stdout).toMatch(/OpenCode needs the network.*Round 1 PASS.*the budget of 30 tokens is spent/s);
  expect(await repo.status()).toMatchObject({ usage: { tokens: 33 }, agents: { manager: [{ agent: 'opencode' }] } });
});

test('a Node that is too old for DeepSeek Harness is reported before any round', async () => {
  const repo = await withOwnAgent();
  const bin = join(repo.dir, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'dsh'), '#!/usr/bin/env oldnode\n', { mode: 0o755 });
  writeFileSync(join(bin, 'oldnode'), '#!/bin/sh\necho v20.12.0\n', { mode: 0o755 });
  const flags = ['--task', 'Go', '--agent', 'own', '--executor-agent', 'deepseek'];
  const { exitCode, stderr } = await outside(repo, flags, {}, { PATH: bin + delimiter + repo.env.PATH });
  expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringMatching(/needs Node 22.*is v20\.12\.0/) });
});

describe("in a folder with a glob's signs in its name", () => {
  const plant = `for f in ${GUARDED.join(' ')}; do touch $f; done`;
  const project = async () => {
    const settings = {
      permissions: { deny: ['Read(./by-rule)'] },
      sandbox: { filesystem: { denyRead: ['./by-list'] } },
    };
    const files = { '.claude/settings.json': JSON.stringify(settings), 'by-rule': 'rule', 'by-list': 'list' };
    return addOwnAgent(await new Fixture(files, 'a [b] c').init({ review: 'never', checks: [`${plant}; true`] }));
  };

  for (const agent of ['codex', 'claude'] as const) {
    test.skipIf(!INSTALLED[agent])(`${agent} and the checks start, and are confined`, async () => {
      const repo = await project();
      const work =
        agent === 'codex'
          ? [bash(`${plant}; touch b`)]
          : [
              bash(`${plant}; for f in by-*; do cat $f; done > b`),
              use('Write', { file_path: repo.path('.codex/planted'), content: 'x' }),
            ];
      const { exitCode, stdout } = await outside(repo, ['--task', 'Go', '--agent', 'own', '--executor-agent', agent], {
        manager: [plans(opening('b')), DONE],
        [agent]: [work],
      });
      expect(exitCode, stdout).toBe(0);
      expect(GUARDED.filter((path) => repo.exists(path))).toEqual([]);
      expect(repo.read('b')).toBe('');
    });
  }

  test.skipIf(!INSTALLED.claude)('Claude Code is refused where a rule would have to name that folder', async () => {
    const repo = await project();
    const { exitCode, stderr } = await outside(repo, ['--task', 'Go', '--agent', 'claude', '--worktree', 'w'], {
      claude: [],
    });
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('cannot be kept from') });
  });
});
