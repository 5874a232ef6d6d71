import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { buildVersion } from '../../scripts/version.mjs';
import { CONFIG_ENTRIES, entriesFor } from '../../src/hosts/codex/entries.ts';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { findProject } from '../../src/project/project.ts';
import { WRITTEN } from '../../src/setup/codex/handlers.ts';
import { enterEnvironment } from '../support/environment.ts';
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';
import { DIST, inProcess } from '../support/in-process.ts';
import { scratch } from '../support/scratch.ts';
import { contents, doctor, hookStates, listHooks, theirHook, trustByHand, userConfig } from '../support/setup.ts';
import { SHOP } from '../support/story.ts';
import { tiny } from '../support/tiny.ts';

const CONFIG = '.codex/config.toml';

const project = (files?) => inProcess(new Fixture(files));
const trusted = (hooks) => hooks.filter(({ trustStatus }) => trustStatus === 'trusted');

test("an upgrade replaces the scripts, keeps the user's edits, and needs no new trust", async () => {
  const shop = project(SHOP);
  await shop.kit([
    'init',
    '--yes',
    '--trust',
    '--no-trial',
    '--reviewer-model',
    'gpt-6.3-astra',
    '--check',
    'one',
    '--check',
    'two',
  ]);
  expect(shop.read('AGENTS.md')).toContain('checks:\n  - run: one\n  - run: two\n');
  shop.setPolicy('checks: [mine]  # by hand\n');
  shop.write({ 'AGENTS.md': shop.read('AGENTS.md').replace('Each round:', 'Speak French. Each round:') });
  const before = [contents(shop.repo), userConfig(shop)];
  const script = Object.keys(before[0]).find((name) => name.startsWith('.codex/lh/loop.'));
  shop.write({
    [script]: '// older',
    '.codex/lh/README.txt': 'lh-codex-kit 0.0.1\n',
  });

  expect((await shop.kit(['init'])).stdout).toContain('update  .codex/lh/');
  const log = { '.git/lh/installed.log': expect.any(String) };
  expect([contents(shop.repo), userConfig(shop)]).toEqual([{ ...before[0], ...log }, before[1]]);
  expect(trusted(await listHooks(shop))).toHaveLength(WRITTEN.length);

  const saved = /saved in (.*)\.$/m.exec((await shop.kit(['uninstall', '--yes'])).stdout)[1];
  expect(readFileSync(join(saved, 'AGENTS-section.md'), 'utf8')).toMatch(/Speak French[\s\S]*by hand/);
});

describe('hook entries that this release does not write', () => {
  const mine = theirHook('Stop', 'echo mine');

  /** Trusted, with a hook of the user's behind them. */
  async function withEarlierEntries() {
    const shop = inProcess(await tiny({ checks: ['true'] }));
    const entries = parse(shop.read(CONFIG));
    for (const hook of Object.values(entries.hooks).flatMap((groups) => groups.flatMap(({ hooks }) => hooks))) {
      if (hook.command) hook.command = `node -e "require('./.codex/lh/loop.bundle')"`;
    }
    entries.mcp_servers.lh_codex_kit = { command: 'node', args: ['.codex/lh/server.bundle'] };
    shop.write({ [CONFIG]: `${stringify(entries)}\n${mine}` });
    trustByHand(shop, await listHooks(shop));
    return shop;
  }

  test('are replaced, and never without a word that trust is needed again', async () => {
    const shop = await withEarlierEntries();
    expect((await doctor(shop)).problems.config).toMatch(/^fail: .*out of date.*init --trust.*trust again/);
    expect((await shop.kit(['init', '--dry-run'])).stdout).toContain('needs trust again');

    expect((await shop.kit(['init', '--yes'])).stdout).toMatch(
      /needs trust again.*init --trust.*Nothing will run yet/s,
    );
    expect(parse(shop.read(CONFIG)).mcp_servers).toEqual(CONFIG_ENTRIES.mcp_servers);
    expect((await doctor(shop)).problems).toEqual({ hooks: expect.stringMatching(/^fail: .*not trust.*init --trust/) });

    expect((await shop.kit(['init', '--trust'])).stdout).not.toContain('trust again');
    expect((await listHooks(shop)).map(({ trustStatus }) => trustStatus)).toEqual(
      Array(WRITTEN.length + 1).fill('trusted'),
    );
  });

  test('go with `uninstall`, and so does their trust', async () => {
    const shop = await withEarlierEntries();
    await shop.kit(['uninstall', '--yes']);
    expect(parse(shop.read(CONFIG))).toEqual(parse(mine));
    expect(Object.keys(hookStates(shop))).toEqual([expect.stringMatching(/:stop:0:0$/)]);
  });

  test("work if they are a teammate's on Windows, but not beside a .venv, and are replaced with no new trust", async () => {
    const shop = inProcess(await tiny({ checks: ['true'] }));
    shop.write({ [CONFIG]: stringify(entriesFor('win32')), '.venv/bin/python': '' });
    const env = { PATH: shop.path('.venv/bin') + delimiter + shop.env.PATH };
    expect((await doctor(shop, ['--no-checks'], { env })).problems).toEqual({
      config: expect.stringMatching(/^warn: .*entry for Windows/),
      path: expect.stringMatching(/^fail: The PATH has .*\.venv\/bin/),
    });
    const leave = enterEnvironment({ ...shop.env, ...env });
    onTestFinished(leave);
    expect(CODEX.exposure(await findProject(shop.repo), {})).toMatch(
      /\.venv\/bin, where an agent could plant a `node`/,
    );

    expect((await shop.kit(['init'])).stdout).not.toContain('trust again');
    expect((await doctor(shop, ['--no-checks'], { env })).problems).toEqual({});
  });
});

describe('builds of one version number', () => {
  /** This build, as if from a commit of that year. */
  function buildOf(year) {
    const dist = scratch();
    cpSync(DIST, dist, { recursive: true });
    const bundle = readFileSync(join(dist, 'kit.bundle'), 'utf8');
    writeFileSync(join(dist, 'kit.bundle'), bundle.replace(/^(.*\+)\d{4}/, `$1${year}`));
    return { dist };
  }

  test('an older one never replaces a newer one, while an upgrade and a repeat work', async () => {
    const [older, newer] = [buildOf(2020), buildOf(2021)];
    const shop = project();
    await shop.kit(['init', '--trust'], older);
    expect((await doctor(shop, ['--no-checks'], newer)).problems.scripts).toMatch(/^warn: .*\+2020.*\+2021.* init`/);
    expect((await shop.kit(['init'], newer)).stdout).toContain('update  .codex/lh/');
    expect((await shop.kit(['init'], newer)).stdout).toContain('is up to date');

    const before = contents(shop.repo);
    const { exitCode, stderr } = await shop.kit(['init'], older);
    expect(`${exitCode} ${stderr}`).toMatch(/^2 .*\+2021.*the older .*\+2020.*`node \.codex\/lh\/cli`/);
    expect(contents(shop.repo)).toEqual(before);
    expect((await doctor(shop, ['--no-checks'], older)).problems.scripts).toContain('Use `node .codex/lh/cli`');

    shop.write({ '.codex/lh': null });
    expect((await shop.kit(['init'], older)).exitCode).toBe(0);
  });

  test("take their order from the commit's time, in a checkout and in an archive alike", async () => {
    const source = new Fixture();
    mkdirSync(source.path('scripts'));
    for (const name of ['package.json', '.gitattributes', 'scripts/version.mjs'])
      cpSync(join(PACKAGE_ROOT, name), source.path(name));
    source.env.GIT_COMMITTER_DATE = '2024-03-01T01:02:03+02:00';
    source.commit();
    const expected = `${manifest.version}+20240229230203`;
    expect(buildVersion(source.repo)).toBe(expected);

    source.git('archive', '--prefix=archive/', '-o', '../archive.tar', 'HEAD');
    await source.exec(['tar', 'xf', 'archive.tar'], { cwd: source.dir });
    const print = ['node', '-e', "import('./scripts/version.mjs').then((m) => console.log(m.buildVersion()))"];
    expect((await source.exec(print, { cwd: join(source.dir, 'archive') })).stdout).toBe(expected);
    source.write({ '.git': null });
    expect((await source.exec(print)).stdout).toBe(manifest.version);
  });
});
