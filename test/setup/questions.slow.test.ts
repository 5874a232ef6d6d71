// What `init` offers to a user who can be asked. `test/e2e/first-run.test.ts` has the real terminal.
import { expect, test } from 'vitest';
import { init } from '../../src/setup/init.ts';
import { claudeEnv, hasClaude, withoutCodex } from '../support/claude.ts';
import { enterEnvironment } from '../support/environment.ts';
import { Fixture } from '../support/fixture.ts';
import { DIST } from '../support/in-process.ts';

/** Runs `init` for a user who says yes to the questions that match `yes`, and no to the rest. */
async function answering(shop, yes, options) {
  const said = [];
  const agrees = async (question) => {
    said.push(question);
    return yes.test(question);
  };
  const user = {
    questions: { checks: async (found) => found, roles: async () => undefined, agrees },
    askConsent: (_explanation, question) => agrees(question),
    planned() {},
    starting() {},
    found: ({ text }) => said.push(text),
  };
  const roles = { executor: {}, retry: {}, reviewer: {} };
  const leave = enterEnvironment(shop.env);
  const next = await init(shop.repo, DIST, { roles, consents: {}, trial: true, ...options }, user).finally(leave);
  return { said: said.join('\n'), ready: next.ready.map(({ name }) => name) };
}

const listening = (where) =>
  new Fixture({ 'listen.js': `require('net').createServer().listen(${where}, function () { this.close() });\n` });

const LISTEN = { checks: ['node listen.js'] };

test('the network is opened only on a yes', async () => {
  const shop = listening("'own.sock'");
  const refused = await answering(shop, /^Trust|^Try/, { ...LISTEN, consents: { loopback: false } });
  expect(refused).toEqual({ said: expect.stringContaining('Let checks use the network?'), ready: [] });
  expect(shop.exists('.codex/lh.toml')).toBe(false);

  const { said, ready } = await answering(shop, /^Try|use the network/, LISTEN);
  expect(said).toMatch(/Let checks use the network\?.*`node listen\.js` passed/s);
  expect([shop.read('.codex/lh.toml'), ready]).toEqual(['network = true\n', ['codex']]);
});

test.skipIf(process.platform !== 'linux')(
  'the loopback is offered where a check needs it, and given only on a yes',
  async () => {
    const shop = listening("0, '127.0.0.1'");
    expect((await answering(shop, /^Trust|^Try/, LISTEN)).said).toContain('needs a loopback');
    expect(shop.read('.codex/config.toml')).not.toContain('default_permissions');

    expect((await answering(shop, /^Try|needs a loopback/, LISTEN)).ready).toEqual(['codex']);
    expect(shop.read('.codex/config.toml')).toContain('default_permissions = "lh_loopback"');
  },
);

test.skipIf(!hasClaude)("Claude Code's sandbox is turned on only on a yes", async () => {
  const shop = withoutCodex(new Fixture());
  Object.assign(shop.env, claudeEnv({ url: 'http://127.0.0.1:9' }));
  const refused = await answering(shop, /^$/, { host: 'claude' });
  expect(refused).toEqual({ said: expect.stringContaining("Turn on Claude Code's sandbox"), ready: [] });
  expect(['.claude/settings.json', '.claude/settings.local.json'].map((name) => shop.exists(name))).toEqual([
    true,
    false,
  ]);

  expect((await answering(shop, /^Turn on/, {})).ready).toEqual(['claude']);
  expect(JSON.parse(shop.read('.claude/settings.local.json')).sandbox.enabled).toBe(true);
});
