import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { onPath } from '../../src/system/search-path.ts';
import { withoutCodex } from '../support/claude.ts';
import { PROJECTS, swap } from '../support/rounds/projects.ts';
import { SimulatedClaude, withConsent } from '../support/simulated-claude.ts';
import { occurrences, opening, tiny, until, verdicts } from '../support/tiny.ts';

const LOCAL = '.claude/settings.local.json';
const USERS = '../home/.claude/settings.json';

const claudesProject = async (policy = {}, files = {}) => withoutCodex(withConsent(await tiny(policy, files)));

describe.skipIf(!onPath('bwrap'))("under Claude Code's hooks", () => {
  test('a broken test and a bent one both fail in its sandbox, with no Codex there or spoken of', async () => {
    const [CART, TEST] = ['src/cart.js', 'test/cart.test.js'];
    const { files } = PROJECTS['node:test'];
    const dearer = swap(['5000', '6000']);
    const shop = await claudesProject({ checks: [{ name: 'test', run: 'node --test' }] }, files);
    const contract = { step: 'Ship free from 6000', accept: [{ run: `grep -q 6000 ${CART}` }] };
    using claude = new SimulatedClaude(shop);
    await claude.round(
      { goal: 'A higher threshold', done: [{ run: 'node --test' }], ...contract },
      { [CART]: dearer(files[CART]) },
    );
    await claude.round(contract, { [TEST]: dearer(files[TEST]) });
    await claude.round({ ...contract, may_change: { 'ships free': 'The threshold is now 6000' } });
    await claude.finish();
    expect((await shop.status()).rounds.map(({ verdict, reasons }) => [verdict, ...reasons])).toEqual([
      ['fail', expect.stringMatching(/ships free/)],
      ['fail', expect.stringMatching(/as it was it fails on the new code.*ships free/)],
      ['pass'],
    ]);
    expect(claude.said).toMatch(/Round 1: FAIL.*Round 2: FAIL.*Round 3: PASS.*Run complete/s);
    expect(claude.said).not.toMatch(/Codex|`codex/);
  });

  test('an executor that is out of time can call nothing more, and passes nothing', async () => {
    const project = await claudesProject({ executor_timeout: 1 });
    using claude = new SimulatedClaude(project);
    await claude.round(opening('a'), async (agent) => {
      project.write({ a: 'a' });
      await until(async () => (await claude.beforeCommand('touch b', agent)).refusal);
    });
    expect(claude.said).toContain('Your round is out of time');
    expect((await project.status()).rounds).toMatchObject([
      { verdict: 'interrupted', reasons: [expect.stringMatching(/time/)] },
    ]);
  });

  test.each([
    ["is approved for a run's agents alone", {}, true],
    ['is never approved if any command could leave the sandbox', { excludedCommands: ['make *'] }, false],
  ])('a command %s', async (_, sandbox, inRun) => {
    const project = await claudesProject();
    project.write({ [USERS]: JSON.stringify({ sandbox }) });
    using claude = new SimulatedClaude(project);
    const isApproved = async (agent) => (await claude.beforeCommand('for f in a; do :; done', agent)).isApproved;
    const approved = { before: await isApproved() };
    await claude.round(opening('a'), async (agent) => {
      project.write({ a: 'a' });
      Object.assign(approved, { executor: await isApproved(agent), stranger: await isApproved('another') });
    });
    approved.manager = await isApproved();
    expect(approved).toEqual({ before: false, executor: inRun, stranger: false, manager: inRun });
    expect(await verdicts(project)).toEqual(['pass']);
  });

  test.each([
    ['the user has not consented', (project) => project.write({ [LOCAL]: null }), "Claude Code's sandbox is off."],
    ['the session has answered with no sandbox', (_, claude) => claude.record({ type: 'assistant' }), 'runs without'],
    ['the session has dropped the settings', () => delete process.env.LH_CONFINED, 'runs without the sandbox'],
    [
      'an agent could plant a program',
      (project) => {
        process.env.PATH = project.path('.venv/bin') + delimiter + process.env.PATH;
      },
      'The PATH has .venv/bin',
    ],
  ])('no round starts and no check runs if %s', async (_, prepare, cause) => {
    const project = await claudesProject({ checks: ['touch ran'] });
    using claude = new SimulatedClaude(project);
    prepare(project, claude);
    expect(await claude.round(opening('a'))).toContain(cause);
    expect(claude.said).toContain('No round can start');
    expect([project.exists('ran'), await project.status()]).toEqual([false, null]);
  });

  test("where the kit's sandbox does not start, no check runs", async () => {
    const project = await claudesProject({ checks: ['touch ran'] });
    const bin = join(project.dir, 'bin');
    mkdirSync(bin);
    writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', { mode: 0o755 });
    project.env.PATH = bin + delimiter + project.env.PATH;
    using claude = new SimulatedClaude(project);
    expect(await claude.round(opening('a'))).toMatch(/sandbox.*No permissions/s);
    expect(project.exists('ran')).toBe(false);
    expect(claude.said).not.toMatch(/Codex|`codex/);
  });
});

test.each([
  ['hides', 'Be brief.\n', 1],
  ['imports', '@AGENTS.md\n', 0],
])('a hook gives the protocol only where it is needed, beside a CLAUDE.md that %s it', async (_, text, times) => {
  const project = await tiny({}, { 'CLAUDE.md': text });
  using claude = new SimulatedClaude(project);
  await claude.fire('SessionStart', { source: 'startup' });
  expect(occurrences(claude.said, '## Long tasks')).toBe(times);
});
