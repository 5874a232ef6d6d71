// What `init --loopback` does to the config. test/e2e/loopback.test.ts shows what a session then has.
import { describe, expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { configureUser, contents, doctor, userConfig } from '../support/setup.ts';
import { tiny } from '../support/tiny.ts';

describe.skipIf(process.platform !== 'linux')('init --loopback', () => {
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

  test('a later `init` keeps it, and doctor names a setting that the user makes later', async () => {
    const project = await tiny({ checks: ['true'] });
    await project.kit(['init', '--yes', '--loopback']);
    expect((await project.kit(['init', '--yes'])).stdout).toContain('is up to date');
    configureUser(project, { sandbox_mode: 'read-only' });
    expect((await doctor(project)).problems.loopback).toMatch(/^warn: .*`sandbox_mode`.*--no-loopback/);
  });
});
