// Runners behind a task runner, or behind anything else that clears the environment.
import { describe, expect, test } from 'vitest';
import { node } from '../../../src/toolchains/node/index.ts';
import { Bench, policyFile } from '../../support/bench.ts';
import { hasCurrent, linkCurrent, useCurrent } from '../../support/current.ts';
import type { Files } from '../../support/fixture.ts';
import { open } from '../../support/rounds/projects.ts';

const [CART, FILE] = ['packages/cart/cart.js', 'packages/cart/cart.test.js'];
const SHIPS = "it('ships', () => require('node:assert').equal(require('./cart.js'), 0));\n";
const SUITE = `const { it } = require('node:test');
it('has no token', () => require('node:assert').equal(process.env.TOKEN, undefined));
${SHIPS}`;
const LIST = [`passed ${FILE} > has no token`, `passed ${FILE} > ships`];

async function workspace(check: string, more: Files): Promise<Bench> {
  const packages = { '': { workspaces: ['packages/*'] }, 'packages/cart': { name: 'cart' } };
  const bench = await Bench.of({
    'AGENTS.md': policyFile({ checks: [{ name: 'test', run: check }] }),
    '.gitignore': 'node_modules\n.turbo\n.nx\n',
    'package.json': JSON.stringify({ name: 'shop', packageManager: 'npm@11.0.0', workspaces: ['packages/*'] }),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
    'packages/cart/package.json': JSON.stringify({ name: 'cart', scripts: { test: 'node --test' } }),
    [CART]: 'module.exports = 0;\n',
    [FILE]: SUITE,
    ...more,
  });
  linkCurrent(bench);
  useCurrent(bench, ['turbo', 'nx']);
  return bench.confine();
}

describe.skipIf(!hasCurrent)('a task runner', () => {
  test('Turborepo gives each test in its strict environment, which stays strict, and its cache stays out of it', async () => {
    const bench = await workspace('turbo test', { 'turbo.json': '{"tasks":{"test":{}}}' });
    process.env.TOKEN = 'for the shell only';
    expect(await bench.run('turbo test')).toMatchObject({ outcome: 'pass', list: LIST });
    const inShell = async () => (await bench.exec(['turbo', 'test'], { env: { CI: '1' } })).stdout;
    expect(await inShell()).toContain('cache miss');

    await bench.checkpoint();
    expect(bench.base.checks).toMatchObject([{ tests: { passed: 2 } }]);
    expect((await bench.round({ [CART]: 'process.exit(0);\n' })).reasons.join()).toContain('stopped before');
    const lost = await bench.round({ [CART]: 'module.exports = 495;\n', [FILE]: SUITE.replace(SHIPS, '') });
    expect(lost.reasons.join()).toContain('ships');
  });

  test('Nx gives each test, and its cache stays out of it', async () => {
    const bench = await workspace('nx test cart', { 'nx.json': '{"targetDefaults":{"test":{"cache":true}}}' });
    expect(await bench.run('nx test cart')).toMatchObject({ outcome: 'pass', list: LIST });
    const inShell = await bench.exec(['nx', 'test', 'cart'], { env: { NX_DAEMON: 'false' } });
    expect([inShell.exitCode, inShell.stdout]).toEqual([0, expect.not.stringMatching(/local cache|the cache/)]);
    expect(await bench.run('nx run-many -t test')).toMatchObject({ outcome: 'pass', list: LIST });
    bench.write({ [CART]: 'process.exit(0);\n' });
    expect(await bench.run('nx affected -t test --base HEAD')).toMatchObject({ exitCode: 0, gap: 'cut-off' });
  });
});

test("Nx is told no root process twice, so that a killed check's tasks are not taken for the next one's", () => {
  const roots = [1, 2].map(() => node.env('cache', { dir: '', top: '' }).NX_INVOCATION_ROOT_PID);
  expect(new Set(roots).size).toBe(2);
});

test('a runner behind env -i reports, and one that a test starts in that way does not', async () => {
  const bench = await open('mocha', {
    'fails.js': "require('node:test').it('fails', () => { throw new Error('as expected'); });\n",
    'test/cart.test.js': `it('starts one', () => {
  require('node:child_process').spawnSync('node', ['fails.js'], { env: { PATH: process.env.PATH } });
});\n`,
  });
  const list = ['passed test/cart.test.js > starts one'];
  expect(await bench.run('env -i PATH="$PATH" mocha -t 0')).toMatchObject({ outcome: 'pass', list });
});
