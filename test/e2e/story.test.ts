import { describe, expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { REQUEST, SHOP, STORY } from '../support/story.ts';

describe.each(['v2', 'v1'] as const)('subagent protocol %s', (protocol) => {
  test('a false "all tests pass" fails its round, and the run completes only once it is mended', async () => {
    const shop = await new Fixture(SHOP, 'my shop').init({ checks: [{ name: 'test', run: 'npm test' }] });
    const head = shop.git('rev-parse', 'HEAD');
    const session = await shop.codex({ ...STORY, protocol });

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
});
