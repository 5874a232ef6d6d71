import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WRITTEN } from '../../src/setup/codex/handlers.ts';
import { Fixture } from '../support/fixture.ts';
import { inProcess } from '../support/in-process.ts';
import {
  configureUser,
  contents,
  doctor,
  hookStates,
  listHooks,
  theirHook,
  trustByHand,
  userConfig,
} from '../support/setup.ts';
import { SHOP } from '../support/story.ts';

const project = (files?, name?) => inProcess(new Fixture(files, name));

const trusted = (hooks) => hooks.filter(({ trustStatus }) => trustStatus === 'trusted');
const statusOf = (hooks, command) => hooks.find((hook) => hook.command === command)?.trustStatus;

describe('nothing of the user changes', () => {
  test('in a repository with no commit, a second init does nothing, and uninstall leaves no trace', async () => {
    const shop = project(SHOP);
    shop.git('update-ref', '-d', 'HEAD');
    const before = [contents(shop.repo), userConfig(shop)];

    const preview = await shop.kit(['init', '--trust', '--dry-run']);
    expect(preview.stdout).toMatch(/\+\+\+ b\/AGENTS\.md[\s\S]*\+ {4}run: npm test[\s\S]*\+\[\[hooks\.Stop\]\]/);
    expect([contents(shop.repo), userConfig(shop)]).toEqual(before);

    expect((await shop.kit(['init', '--trust', '--no-trial'])).stdout).toContain('npm test  (found in package.json)');
    const installed = [contents(shop.repo), userConfig(shop)];
    expect((await shop.kit(['init', '--trust', '--no-trial'])).stdout).toContain('is up to date');
    expect(await shop.kit(['uninstall'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--yes') });
    expect([contents(shop.repo), userConfig(shop)]).toEqual(installed);

    expect((await shop.kit(['uninstall', '--yes'])).exitCode).toBe(0);
    expect([contents(shop.repo), userConfig(shop)]).toEqual(before);
  });

  test('links, modes, empty folders, Windows text and an ignored .codex come back as they were', async () => {
    const shop = project({
      '.gitignore': '.codex/\n',
      '.codex/lh.toml': 'network = true\n',
      'CLAUDE.md': '\ufeff# Rules\r\n\r\nBe brief.',
      '.codex/config.toml': '\ufeff[features]\r\nhooks = true\r\n[agents]\r\nmax_threads = 4',
      '.codex/hooks.json': JSON.stringify({
        hooks: { Stop: [{ hooks: [{ type: 'command', command: 'echo json' }] }] },
      }),
    });
    symlinkSync('CLAUDE.md', shop.path('AGENTS.md'));
    chmodSync(shop.path('.codex/config.toml'), 0o600);
    mkdirSync(shop.path('.codex/agents'));
    const before = contents(shop.repo);

    const { stdout } = await shop.kit(['init', '--yes', '--trust']);
    expect(stdout).toContain('Git ignores .codex/config.toml');
    expect(stdout).toContain("only the contracts' commands will be checked");
    expect(shop.read('CLAUDE.md')).toMatch(/^\ufeff# Rules\r\n\r\nBe brief\.\r\n<!-- lh-codex-kit:begin -->\r\n/);
    const hooks = await listHooks(shop);
    expect([trusted(hooks).length, statusOf(hooks, 'echo json')]).toEqual([WRITTEN.length, 'untrusted']);

    await shop.kit(['uninstall', '--yes']);
    expect((await shop.kit(['uninstall', '--yes'])).stdout).toBe('The kit is not installed here.');
    expect(contents(shop.repo)).toEqual(before);
  });
});

describe('trust', () => {
  test("--yes grants none, starts none of the project's servers, and says that nothing will run", async () => {
    const shop = project({ '.codex/config.toml': '[mcp_servers.mine]\ncommand = "touch"\nargs = ["started"]\n' });
    const before = userConfig(shop);
    const { stdout, exitCode } = await shop.kit(['init', '--yes']);
    expect(stdout).toMatch(/init --trust[\s\S]*Nothing will run yet/);
    expect([exitCode, userConfig(shop)]).toEqual([0, before]);
    expect((await shop.kit(['init', '--trust', '--no-trial'])).stdout).toContain('MCP servers included: mine.');
    expect(shop.exists('started')).toBe(false);
  });

  test('an explicit "untrusted" is never overridden', async () => {
    const shop = project();
    configureUser(shop, { projects: { [shop.repo]: { trust_level: 'untrusted' } } });
    const before = userConfig(shop);
    const { stdout, exitCode } = await shop.kit(['init', '--yes', '--trust']);
    expect(stdout).toMatch(/marked as untrusted[\s\S]*Nothing will run yet/);
    expect([exitCode, userConfig(shop)]).toEqual([1, before]);
  });

  test("other people's hooks keep their trust, or their lack of it, through install and uninstall", async () => {
    const shop = project({ '.codex/config.toml': theirHook('Stop', 'echo before') }, 'a "quoted".repo');
    configureUser(shop, { projects: { [shop.repo]: { trust_level: 'trusted' } } });
    trustByHand(shop, await listHooks(shop));
    await shop.init();
    const added = theirHook('Stop', 'echo unreviewed') + theirHook('Stop', 'echo after');
    shop.write({ '.codex/config.toml': shop.read('.codex/config.toml') + added });
    trustByHand(
      shop,
      (await listHooks(shop)).filter(({ command }) => command === 'echo after'),
    );

    await shop.kit(['uninstall', '--yes']);
    expect((await listHooks(shop)).map(({ command, trustStatus }) => [command, trustStatus])).toEqual([
      ['echo before', 'trusted'],
      ['echo unreviewed', 'untrusted'],
      ['echo after', 'trusted'],
    ]);
    expect(Object.keys(hookStates(shop))).toHaveLength(2);
  });

  test('a teammate who only cloned, with converted line endings, follows the advice and needs no package', async () => {
    const shop = await project(SHOP).init();
    shop.write({ '.codex/lh/.gitattributes': null });
    shop.commit();
    const cwd = join(shop.dir, 'clone');
    shop.git('clone', '-q', '-c', 'core.autocrlf=true', '.', cwd);
    const below = { cwd: join(cwd, 'src') };
    shop.kit = (args) => shop.exec(['node', '../.codex/lh/cli', ...args], below);
    const advised = /`(node \S+ init --trust)`/.exec((await shop.kit(['doctor', '--no-checks'])).stdout)[1];
    await shop.exec(advised.split(' '), below);
    expect(shop.git('-C', cwd, 'status', '--short')).toBe('?? .codex/lh/.gitattributes');
    expect((await doctor(shop, ['--no-checks'])).problems).toEqual({});
  });
});

describe('a refusal names its cause and writes nothing', () => {
  const fakeCodex = (shop, script) => {
    mkdirSync(join(shop.dir, 'bin'));
    writeFileSync(join(shop.dir, 'bin/codex'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    shop.env.PATH = join(shop.dir, 'bin') + delimiter + shop.env.PATH;
  };
  const onlyGit = (shop) => {
    const git = shop.env.PATH.split(delimiter)
      .map((dir) => join(dir, 'git'))
      .find(existsSync);
    symlinkSync(git, join(shop.dir, 'git'));
    shop.env.PATH = shop.dir;
  };
  const files = (written) => (shop) => shop.write(written);

  test.each([
    [
      'no repository',
      (shop) => {
        rmSync(shop.path('.git'), { recursive: true });
        shop.env.GIT_CEILING_DIRECTORIES = shop.dir;
      },
      /not in a git repository.*git init/,
    ],
    ['no Codex', onlyGit, /not found on the PATH.*npm install/],
    ['an old Codex', (shop) => fakeCodex(shop, 'echo codex-cli 0.99.0'), /0\.99\.0 is too old.*Upgrade/],
    ['.codex as a file', files({ '.codex': '' }), /\.codex is a file.*Move or delete/],
    ['a config that does not parse', files({ '.codex/config.toml': 'a = 1\n[b\n' }), /config\.toml, line 2/],
    ['AGENTS.md in UTF-16', files({ 'AGENTS.md': Buffer.from('\ufeff# Rules', 'utf16le') }), /not UTF-8/],
    [
      'AGENTS.md as a link out of the repository',
      (shop) => symlinkSync('../home/.gitconfig', shop.path('AGENTS.md')),
      /AGENTS\.md is a link to/,
    ],
    [
      '.lh-state as a link to a folder of the project',
      (shop) => symlinkSync('src', shop.path('.lh-state')),
      /\.lh-state is a link/,
    ],
    [
      'scripts of a newer version',
      files({ '.codex/lh/README.txt': 'lh-codex-kit 99.0.0\n' }),
      /Use `node .codex\/lh\/cli`/,
    ],
    [
      'instructions that a new AGENTS.md would hide',
      files({ 'CLAUDE.md': '# Rules', '.codex/config.toml': 'project_doc_fallback_filenames = ["CLAUDE.md"]' }),
      /would hide it/,
    ],
    [
      'a config that Codex rejects only once it is trusted',
      files({ '.codex/config.toml': 'model = 3\n' }),
      /expected a string[\s\S]*Nothing was changed/,
    ],
  ])('%s', async (_name, arrange, cause) => {
    const shop = project(SHOP);
    arrange(shop);
    const before = [contents(shop.repo), userConfig(shop)];
    const { exitCode, stderr } = await shop.kit(['init', '--yes', '--trust']);
    expect(stderr).toMatch(cause);
    expect(exitCode).toBe(2);
    expect([contents(shop.repo), userConfig(shop)]).toEqual(before);
  });
});
