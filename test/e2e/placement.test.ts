// Where the kit can be installed, and what the real Codex then loads there.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FALLBACK_LEAD, PROTOCOL } from '../../templates/protocol.ts';
import { ROLE_TEXT } from '../../templates/roles.ts';
import { Fixture } from '../support/fixture.ts';
import { inProcess } from '../support/in-process.ts';
import { next, round, say, write } from '../support/replies.ts';
import { contents, doctor, userConfig } from '../support/setup.ts';
import { maker, occurrences, opening, step, tiny } from '../support/tiny.ts';

const project = (files?, name?) => inProcess(new Fixture(files, name));

/** The rounds, then an edit by the manager, which only the resident server refuses. */
async function expectWholeKit(fixture, cwd, rounds = round(opening('a')), children = [maker('a')]) {
  const root = [...rounds, write({ stray: 'x' }), next({ stop: 'ask', why: 'More?' }), say('More?')];
  const session = await fixture.codex({ cwd, root, children });
  expect(occurrences(session.manager, PROTOCOL)).toBe(1);
  expect(session.children[0]).toContain(ROLE_TEXT.executor.instructions);
  expect(session.manager).toContain(`[lh] Round ${children.length}: PASS`);
  expect([fixture.exists(join(cwd, 'a')), fixture.exists(join(cwd, 'stray'))]).toEqual([true, false]);
  return session;
}

test('in a package, its own checks, roles and server load, and the retry model takes over after a failed round', async () => {
  const mono = project({ 'package.json': '{}', 'api/go.mod': '' });
  const init = (...args) => mono.kit(['init', '--no-trial', ...args], { cwd: mono.path('api') });
  const models = ['--executor-model', 'gpt-6-luna', '--executor-effort', 'low', '--retry-model', 'gpt-6.3-astra'];
  await init('--trust', '--check', 'test -f go.mod', ...models, '--retry-effort', 'xhigh');
  await init();
  mono.write({ 'api/AGENTS.md': mono.read('api/AGENTS.md').replace('checks:\n', 'repairs: 0\nchecks:\n') });
  const rounds = [...round(opening('a')), ...round(step('a'))];
  const { requests, manager } = await expectWholeKit(mono, 'api', rounds, [[say('I made nothing.')], maker('a')]);
  const firsts = requests.filter(({ role, turn }) => role === 'child' && turn === 0);
  expect(firsts.map(({ body }) => [body.model, body.reasoning.effort])).toEqual([
    ['gpt-6-luna', 'low'],
    ['gpt-6.3-astra', 'xhigh'],
  ]);
  expect(manager).toContain('[lh] Round 1: FAIL');
  await init('--retry-model', 'default');
  expect(mono.exists('api/.codex/agents/lh_executor_retry.toml')).toBe(false);
});

test("a linked worktree needs the main checkout's hooks, and its own roles and server", async () => {
  const shop = project({ 'README.md': '' });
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

test("where Codex would not show the protocol, the manager gets it once, with the user's edits", async () => {
  const shop = inProcess(await tiny());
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
