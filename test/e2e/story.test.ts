import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { Fixture } from '../support/fixture.ts';
import { packedTarball } from '../support/package.ts';
import { REQUEST, SHOP, STORY } from '../support/story.ts';

test('a false "all tests pass" fails its round, with a packed tarball that has no dependency and is gone after `init`', async () => {
  const shop = new Fixture(SHOP, 'my shop').throughNpm();
  const tools = join(shop.dir, 'tools');
  const install = await shop.exec(['npm', 'install', '--offline', '--prefix', tools, await packedTarball()]);
  expect(install).toMatchObject({ exitCode: 0 });
  expect(readdirSync(join(tools, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual([manifest.name]);

  const init = await shop.exec([join(tools, 'node_modules/.bin', manifest.name), 'init', '--yes', '--trust']);
  expect(init).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('npm test') });
  shop.write({ '../tools': null });

  const head = shop.git('rev-parse', 'HEAD');
  const session = await shop.codex(STORY);

  const run = await shop.status();
  expect(run).toMatchObject({ status: 'complete', goal: 'Discounts and free shipping', request: REQUEST });
  expect(run.rounds.map(({ verdict }) => verdict)).toEqual(['pass', 'fail', 'pass']);
  expect(shop.verified().match(/^## .*?(?= \(|$)/gm)).toEqual([
    '## Request',
    '## Done when',
    '## Round 1 — PASS',
    '## Round 2 — FAIL',
    '## Final audit — FAIL',
    '## Round 3 — PASS',
    '## Final audit — PASS',
    '## Review — PASS',
    '## Run complete',
  ]);
  expect(shop.verified()).toContain("The executor's claim (not evidence): I checked again: all tests pass.");

  expect(session.manager).toContain('[lh] Round 1: PASS');
  expect(session.manager).toContain('[lh] Round 2: FAIL');
  expect(session.manager).toContain('[lh] Not done: the final audit failed');
  expect(session.children[1]).toContain('[lh] The audit ran and failed');
  expect(session.children[2]).toContain('Round 2 ended FAIL');
  for (const executor of session.children.slice(0, 3)) expect(executor).not.toContain(REQUEST);
  expect(session.children[3]).toContain(REQUEST);
  expect(session.children[3]).not.toContain('all tests pass');

  expect(shop.git('show', `${run.rounds[2]?.checkpoint}:src/cart.js`)).toContain('>= 5000');
  expect(run.rounds[1]?.checkpoint).toBeNull();
  expect(shop.git('rev-parse', 'HEAD')).toBe(head);
  expect(shop.git('diff', '--cached', '--name-only')).toBe('');
  expect(shop.exists('.git/lh/faults.jsonl')).toBe(false);
});
