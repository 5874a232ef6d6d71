// What `init` offers to a user who can be asked. `test/e2e/first-run.test.ts` has the real terminal.
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { init } from '../../src/setup/init.ts';
import { enterEnvironment } from '../support/environment.ts';
import { Fixture } from '../support/fixture.ts';
import { DIST } from '../support/in-process.ts';
import { onLoopback } from '../support/model.ts';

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
  const refused = await answering(shop, /^Trust|^Try/, LISTEN);
  expect(refused).toEqual({ said: expect.stringContaining('Let checks use the network?'), ready: [] });
  expect(shop.exists('.codex/lh.toml')).toBe(false);

  const { said, ready } = await answering(shop, /^Try|use the network/, LISTEN);
  expect(said).toMatch(/Let checks use the network\?.*`node listen\.js` passed/s);
  expect([shop.read('.codex/lh.toml'), ready]).toEqual(['network = true\n', ['codex']]);
});

test.skipIf(process.platform !== 'linux')('a port that a check needs is offered, and no more', async () => {
  const { url, close } = await onLoopback(createServer((_, response) => response.end()));
  onTestFinished(close);
  const { port } = new URL(url);
  const shop = new Fixture({ '.codex/lh.toml': '# Ours\nports = [6000]\n' });
  const { said, ready } = await answering(shop, /^Trust|^Try|^Let checks reach/, { checks: [`curl -s ${url}`] });
  expect(said).toContain(`Let checks reach port ${port} of this machine?`);
  expect([shop.read('.codex/lh.toml'), ready]).toEqual([`# Ours\nports = [ 6000, ${port} ]\n`, ['codex']]);
});
