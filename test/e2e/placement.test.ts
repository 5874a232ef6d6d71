// Where the kit can be installed, and what the real Codex then loads there.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FALLBACK_LEAD, PROTOCOL } from '../../templates/protocol.ts';
import { ROLE_TEXT } from '../../templates/roles.ts';
import { Fixture } from '../support/fixture.ts';
import { next, round, say, write } from '../support/replies.ts';
import { contents, doctor, userConfig } from '../support/setup.ts';
import { maker, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

/** One round, then an edit by the manager, which only the resident server refuses. */
async function expectWholeKit(fixture, cwd) {
  const root = [...round(opening('a')), write({ stray: 'x' }), next({ stop: 'ask', why: 'More?' }), say('More?')];
  const session = await fixture.codex({ cwd, root, children: [maker('a')] });
  expect(occurrences(session.manager, PROTOCOL)).toBe(1);
  expect(session.children[0]).toContain(ROLE_TEXT.executor.instructions);
  expect(session.manager).toContain('[lh] Round 1: PASS');
  expect([fixture.exists(join(cwd, 'a')), fixture.exists(join(cwd, 'stray'))]).toEqual([true, false]);
}

test('in a monorepo it goes into the package, whose own checks, roles and server then load', async () => {
  const mono = new Fixture({ 'package.json': '{}', 'api/go.mod': '', 'api/src/main.go': '', 'docs/a.md': '' });
  const before = userConfig(mono);
  const inApi = { cwd: mono.path('api/src') };
  expect((await mono.kit(['init', '--dry-run'], inApi)).stdout).toContain('go test ./...');
  await mono.kit(['init', '--trust', '--check', 'test -f go.mod'], inApi);
  expect([mono.exists('api/.codex/lh'), mono.exists('.codex')]).toEqual([true, false]);
  await expectWholeKit(mono, 'api');

  expect((await mono.kit(['init'], { cwd: mono.path('docs') })).stderr).toMatch(/already installed in api.*twice/);
  expect((await mono.kit(['init', '--dir', '.'], inApi)).stderr).toContain('already covers');
  expect((await mono.kit(['init'], inApi)).stdout).toContain(`up to date in ${mono.path('api')}.`);
  expect((await doctor(mono)).problems.installed).toContain('It is installed in api');

  expect((await mono.kit(['uninstall', '--yes'], inApi)).stdout).toContain('The history of 1 run stays');
  expect(mono.read('api/.lh-state/verified.md')).toContain('Round 1 — PASS');
  expect(mono.git('for-each-ref', 'refs/lh')).not.toBe('');
  expect(userConfig(mono).replace(/127\.0\.0\.1:\d+/, '127.0.0.1:9')).toBe(before);
  await mono.kit(['uninstall', '--yes', '--purge'], inApi);
  expect([mono.git('for-each-ref', 'refs/lh'), mono.exists('.git/lh'), mono.exists('api/.lh-state')]).toEqual([
    '',
    false,
    false,
  ]);
});

test("a linked worktree needs the main checkout's hooks, and its own roles and server", async () => {
  const shop = new Fixture({ 'README.md': '' });
  const cwd = join(shop.dir, 'linked');
  shop.git('worktree', 'add', '-q', cwd);
  const bare = contents(cwd);
  expect((await shop.kit(['init', '--trust'], { cwd })).stderr).toContain(`Run \`init\` in ${shop.repo} first`);
  expect(contents(cwd)).toEqual(bare);

  await shop.kit(['init']);
  expect((await doctor(shop, ['--no-checks'], { cwd })).exitCode).toBe(1);
  expect((await shop.kit(['init', '--trust'], { cwd })).stdout).toContain('hooks as trusted');
  await expectWholeKit(shop, '../linked');

  const trust = userConfig(shop);
  await shop.kit(['uninstall', '--yes', '--purge'], { cwd });
  expect(Object.keys(contents(cwd)).sort()).toEqual(['.git', 'README.md', 'a']);
  expect(userConfig(shop)).toBe(trust);
  await shop.kit(['uninstall', '--yes']);
  expect(userConfig(shop)).not.toContain(shop.repo);
});

test('each role gets its model, and the retry model takes over only after a failed round', async () => {
  const shop = await tiny();
  const models = ['--executor-model', 'gpt-6-luna', '--executor-effort', 'low', '--retry-model', 'gpt-6.3-astra'];
  await shop.kit(['init', ...models, '--retry-effort', 'xhigh']);
  await shop.kit(['init']);
  const { requests } = await shop.codex({
    root: [...round(opening('a')), ...round(step('a')), next({ stop: 'ask', why: 'More?' }), say('More?')],
    children: [[say('I made nothing.')], maker('a')],
  });
  const firsts = requests.filter(({ role, turn }) => role === 'child' && turn === 0);
  expect(firsts.map(({ body }) => [body.model, body.reasoning.effort])).toEqual([
    ['gpt-6-luna', 'low'],
    ['gpt-6.3-astra', 'xhigh'],
  ]);
  expect(await verdicts(shop)).toEqual(['fail', 'pass']);
  await shop.kit(['init', '--retry-model', 'default']);
  expect(shop.exists('.codex/agents/lh_executor_retry.toml')).toBe(false);
});

test("where Codex would not show the protocol, the manager gets it once, with the user's edits", async () => {
  const shop = await tiny();
  const section = shop.read('AGENTS.md').replace('Each round:', 'Speak French. Each round:');
  const cases = [
    { 'AGENTS.md': `${'Long. '.repeat(6000)}\n${section}` },
    { 'AGENTS.md': section, 'AGENTS.override.md': '' },
    {
      'AGENTS.override.md': null,
      '.codex/config.toml': `project_doc_max_bytes = 10\n${shop.read('.codex/config.toml')}`,
    },
  ];
  for (const files of cases) {
    shop.write(files);
    const { manager } = await shop.codex({ root: [say('Hello.')] });
    expect([occurrences(manager, FALLBACK_LEAD), occurrences(manager, 'Speak French')]).toEqual([1, 1]);
  }
  expect((await doctor(shop)).problems.protocol).toMatch(/^warn: Codex reads 10 bytes/);
});
