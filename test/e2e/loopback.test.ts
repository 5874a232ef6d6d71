import { describe, expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { OPEN, PRIVATE, reachedIn, reachScript } from '../support/reach.ts';
import { round, say, shell } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { opening, tiny } from '../support/tiny.ts';

describe.skipIf(process.platform !== 'linux')('init --loopback', () => {
  // Codex ends a command that asks its proxy for what is not allowed, so the executor leaves the proxy alone.
  const executor = [shell('node reach.js direct > a; touch ../escaped .git/planted'), say('Made a.')];

  async function withLoopback(): Promise<Fixture> {
    const project = await tiny(
      { checks: ['node reach.js', { run: 'node reach.js #edit', on: 'edit' }] },
      await reachScript(),
    );
    expect((await project.kit(['init', '--yes', '--loopback'])).stdout).toContain('have a private loopback');
    return project;
  }

  async function expectConfined(project: Fixture, checks: string): Promise<void> {
    expect([project.read('a').trim(), await reachedIn(project)]).toEqual([PRIVATE, [checks]]);
    expect(['../escaped', '.git/planted'].filter((name) => project.exists(name))).toEqual([]);
  }

  test('executors have it in plain `codex`', async () => {
    const project = await withLoopback();
    await project.codex({ args: [], root: round(opening('a')), children: [executor] });
    await expectConfined(project, PRIVATE);
  });

  test('executors have it under `run`, and `network = true` still opens the network to checks', async () => {
    const project = await withLoopback();
    project.write({ '.codex/lh.toml': 'network = true\n' });
    const script = { roots: [manages('a', 'a'), executor] };
    await run(project, ['--task', 'Make a.', '--max-rounds', '1'], script);
    await expectConfined(project, OPEN);
  });
});
