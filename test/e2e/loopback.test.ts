import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { OPEN, PRIVATE, reachScript } from '../support/reach.ts';
import { round, say, shell } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { configureUser, contents, doctor, userConfig } from '../support/setup.ts';
import { maker, opening, tiny } from '../support/tiny.ts';

/** All the different things that the run's checks printed. */
async function reachedIn(project: Fixture): Promise<string[]> {
  const logs = project.path(`.git/lh/runs/${(await project.status()).id}/logs`);
  const names = readdirSync(logs).filter((name) => /^check-.*\.log$/.test(name));
  return [...new Set(names.map((name) => readFileSync(join(logs, name), 'utf8').trim()))];
}

describe.skipIf(process.platform !== 'linux')('the network of checks', () => {
  const proxy = ['-c', 'features.network_proxy=true'];
  const open = ['-s', 'workspace-write', '-c', 'sandbox_workspace_write.network_access=true'];
  const profile = ['permissions.p={extends=":workspace",network={enabled=true}}', 'default_permissions="p"'];
  test.each([
    ['the default sandbox', ['-s', 'workspace-write'], PRIVATE],
    ['an open network', open, OPEN],
    ['the proxy on an open network', [...open, ...proxy], PRIVATE],
    ['the proxy in a profile', [...proxy, ...profile.flatMap((setting) => ['-c', setting])], PRIVATE],
    ['the proxy in a config that -p names', [...open, '-p', 'proxied'], PRIVATE],
  ])('a session with %s gives its checks no more than it has', async (_, args, reached) => {
    const checks = ['node reach.js', { run: 'node reach.js #edit', on: 'edit' }];
    const project = await tiny({ checks }, await reachScript());
    writeFileSync(join(project.home, 'proxied.config.toml'), '[features]\nnetwork_proxy = true\n');
    await project.codex({ args, root: round(opening('a')), children: [maker('a')] });
    expect(await reachedIn(project)).toEqual([reached]);
  });

  test('`network = true` gives checks the network', async () => {
    const project = await tiny({ checks: ['node reach.js'] }, await reachScript());
    project.write({ '.codex/lh.toml': 'network = true\n' });
    await project.codex({ root: round(opening('a')), children: [maker('a')] });
    expect(await reachedIn(project)).toEqual([OPEN]);
  });
});

describe.skipIf(process.platform !== 'linux')('init --loopback', () => {
  // Codex ends a command that asks its proxy for what is not allowed, so the executor leaves the proxy alone.
  const executor = [shell('node reach.js direct > a; touch ../escaped .git/planted'), say('Made a.')];

  async function withLoopback(): Promise<Fixture> {
    const project = await tiny({ checks: ['node reach.js'] }, await reachScript());
    expect((await project.kit(['init', '--yes', '--loopback'])).stdout).toContain('have a private loopback');
    return project;
  }

  async function expectConfined(project: Fixture, checks: string): Promise<void> {
    expect([project.read('a').trim(), await reachedIn(project)]).toEqual([PRIVATE, [checks]]);
    expect(['../escaped', '.git/planted'].filter((name) => project.exists(name))).toEqual([]);
  }

  test('executors have it in plain `codex`, and a later `init` keeps it', async () => {
    const project = await withLoopback();
    expect((await project.kit(['init', '--yes'])).stdout).toContain('is up to date');
    await project.codex({ args: [], root: round(opening('a')), children: [executor] });
    await expectConfined(project, PRIVATE);
  });

  test('executors have it under `run`, and `network = true` still opens the network to checks', async () => {
    const project = await withLoopback();
    project.write({ '.codex/lh.toml': 'network = true\n' });
    const script = { roots: [manages('a', 'a')], children: [executor] };
    await run(project, ['--task', 'Make a.', '--max-rounds', '1'], script);
    await expectConfined(project, OPEN);
  });

  test.each([
    ['no config', {}],
    ['a config of its own', { '.codex/config.toml': '\ufeff# Ours\r\nmodel = "a"\r\n[features]\r\nhooks = true' }],
  ])('with %s, --no-loopback and uninstall give back every byte', async (_, files) => {
    const project = new Fixture(files);
    const before = [contents(project.repo), userConfig(project)];
    await project.init();
    const plain = project.read('.codex/config.toml');
    expect(plain).not.toContain('permissions');
    await project.kit(['init', '--yes', '--loopback']);
    expect(Object.keys((await doctor(project)).problems)).toEqual(['policy']);
    await project.kit(['init', '--yes', '--no-loopback']);
    expect(project.read('.codex/config.toml')).toBe(plain);
    await project.kit(['init', '--yes', '--loopback']);
    expect(project.read('.codex/config.toml')).toContain('default_permissions');
    await project.kit(['uninstall', '--yes']);
    expect([contents(project.repo), userConfig(project)]).toEqual(before);
  });

  test.each([
    ['../home/config.toml', 'sandbox_mode = "read-only"', 'sandbox_mode'],
    ['../home/careful.config.toml', 'default_permissions = ":read-only"', 'default_permissions'],
    ['.codex/config.toml', '[sandbox_workspace_write]\nnetwork_access = true', 'sandbox_workspace_write'],
    ['../home/config.toml', '[features.network_proxy]\ndomains = { localhost = "allow" }', 'features.network_proxy'],
  ])("it is refused where %s has the user's own %j", async (file, setting, key) => {
    const project = new Fixture({ [file]: setting });
    const before = contents(project.repo);
    const { exitCode, stderr } = await project.kit(['init', '--yes', '--loopback']);
    expect([exitCode, contents(project.repo)]).toEqual([2, before]);
    expect(stderr).toContain(`${project.path(file)} sets \`${key}\``);
  });

  test('a setting that the user makes later is named by doctor', async () => {
    const project = await withLoopback();
    configureUser(project, { sandbox_mode: 'read-only' });
    expect((await doctor(project)).problems.loopback).toMatch(/^warn: .*`sandbox_mode`.*--no-loopback/);
  });
});
