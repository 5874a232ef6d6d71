import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasClaude, withoutCodex } from '../support/claude.ts';
import { project, trustFolder } from '../support/claude-project.ts';
import { contents, doctor, userConfig } from '../support/setup.ts';

const [SETTINGS, LOCAL] = ['.claude/settings.json', '.claude/settings.local.json'];
const INIT = ['init', '--host', 'claude', '--yes'];

/** Puts a program first on the PATH, and gives the file that it makes if it is started. */
function standIn(shop, name, script = 'exit 1') {
  const bin = join(shop.dir, `bin-${name}`);
  mkdirSync(bin);
  writeFileSync(join(bin, name), `#!/bin/sh\n: > "$0.started"\n${script}\n`, { mode: 0o755 });
  shop.env.PATH = bin + delimiter + shop.env.PATH;
  return join(bin, `${name}.started`);
}

const everything = (shop) => [contents(shop.repo), shop.read('.git/info/exclude')];

describe.skipIf(!hasClaude)('Claude Code as the host', () => {
  test("needs no Codex, asks for consent, and gives the user's files back", async () => {
    const theirs = '\ufeff{\r\n\t"hooks": {"Stop": [ ]},\r\n\t"model": "opus"\r\n}';
    const shop = project({ [SETTINGS]: theirs, '.mcp.json': '{}\n', '.codex/config.toml': 'not TOML' });
    const codexStarted = standIn(withoutCodex(shop), 'codex');
    shop.write({ [LOCAL]: '{ "sandbox": { "enabled": false } }\n' });
    chmodSync(shop.path(LOCAL), 0o600);
    const before = everything(shop);
    const said = [];
    const kit = async (...args) => {
      const { exitCode, stdout, stderr } = await shop.kit(args);
      said.push(stdout, stderr);
      return `${exitCode} ${stdout}${stderr}`;
    };

    expect(await kit(...INIT, '--sandbox', '--dry-run')).toMatch(/^0 .*\+\+\+ b\/\.claude\/settings\.local\.json/s);
    expect(await kit(...INIT, '--retry-effort', 'ultra')).toMatch(/^2 .*one of: low, medium/);
    expect(everything(shop)).toEqual(before);

    const first = await kit(...INIT, '--trust', '--retry-model', 'opus');
    expect(first).toMatch(/^0 .*No round will start.*init --host claude --sandbox.*`npm test` passed/s);
    expect(shop.read(LOCAL)).toContain('"enabled": false');
    expect(await kit('doctor', '--no-checks')).toMatch(/^1 .*FAIL {2}No round will start/s);

    expect(await kit('init', '--sandbox')).toMatch(/^0 .*Next: run `claude`.*trust the folder/s);
    expect(shop.git('status', '--short', '-uall')).not.toContain(LOCAL);
    expect(await kit('init')).toMatch(/^0 .*is up to date/);
    trustFolder(shop);
    const ready = await kit('doctor');
    expect(ready).not.toContain('WARN');
    expect(ready).toMatch(/^0 .*lh_executor_retry \(opus\).*starts the kit's hook server.*The loop is ready\./s);

    await kit('init', '--no-sandbox');
    expect([shop.read(LOCAL), shop.read('.git/info/exclude')]).toEqual([
      '{ "sandbox": { "enabled": false } }\n',
      before[1],
    ]);
    await kit('init', '--sandbox', '--retry-model', 'default');
    shop.write({ '.codex/lh': null });
    expect(await kit('doctor', '--no-checks')).toMatch(/^1 .*kit\.bundle is missing/s);
    expect(await kit('uninstall', '--yes')).toMatch(/^0 /);
    expect(everything(shop)).toEqual(before);
    expect(said.join('\n')).not.toMatch(/Codex|`codex/);
    expect(existsSync(codexStarted)).toBe(false);
  });

  test('a file that does not parse, or an old Claude Code, changes nothing', async () => {
    const shop = project({ '.mcp.json': '{"mcpServers": {},}' });
    const before = everything(shop);
    const refusal = async (...args) => {
      const { exitCode, stderr } = await shop.kit(args);
      expect([exitCode, everything(shop)]).toEqual([2, before]);
      return stderr;
    };
    expect(await refusal(...INIT, '--sandbox')).toContain('.mcp.json is not valid JSON');
    expect(await refusal(...INIT, '--loopback')).toContain('Leave it out for Claude Code');
    expect(await refusal('init', '--sandbox')).toContain('--host claude');
    standIn(shop, 'claude', 'echo 2.0.1');
    expect(await refusal(...INIT)).toContain('Claude Code 2.0.1 is too old');
  });

  test('doctor names each way in which no hook would run, as Claude Code itself shows', async () => {
    const shop = withoutCodex(project({ 'CLAUDE.md': 'Be brief.\n' }));
    await shop.kit([...INIT, '--sandbox', '--no-trial']);
    trustFolder(shop);
    const written = { [SETTINGS]: shop.read(SETTINGS), [LOCAL]: shop.read(LOCAL) };
    const withKeys = (keys) =>
      Object.fromEntries(
        Object.entries(written).map(([name, text]) => [name, JSON.stringify({ ...JSON.parse(text), ...keys[name] })]),
      );
    // Each start of Claude Code is slow, so the faults that do not hide each other share one.
    const problemsWith = async (files, options = {}) => {
      shop.write(files);
      const { findings } = await doctor(shop, ['--no-checks'], options);
      return findings
        .filter(({ status }) => status !== 'ok')
        .map(({ id, status, text, mend }) => `${id} ${status}: ${text} ${mend}`);
    };
    const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

    const switchedOff = withKeys({
      [SETTINGS]: { sandbox: { excludedCommands: ['make *'] } },
      [LOCAL]: {
        env: { CLAUDE_CODE_FORK_SUBAGENT: '1' },
        permissions: { deny: ['Agent'] },
        disableAllHooks: true,
        disabledMcpjsonServers: ['lh_codex_kit'],
      },
    });
    expect(await problemsWith(switchedOff, { cwd: shop.path('src') })).toEqual(
      matching(
        /^claude-folder fail.*subfolder/,
        /^claude-hooks fail.*turned off in \.claude\/settings\.local\.json/,
        /^claude-settings warn.*make \* would run outside/,
        /^claude-subagents fail.*from \.claude\/settings\.local/,
        /^claude-subagents fail.*`Agent` denies/,
        /^claude-sandbox fail/,
        /^claude-server warn.*Rejected/,
      ),
    );

    // A rule that it cannot read goes alone, and takes no hook with it.
    writeFileSync(join(shop.home, '.claude/settings.json'), '{"model": 3}');
    const unreadable = withKeys({ [SETTINGS]: { permissions: { allow: ['bash((('] } } });
    expect(await problemsWith(unreadable, { env: { PATH: `${shop.env.PATH}:` } })).toEqual(
      matching(/^claude-sandbox fail.*Take it off the PATH/, /^claude-settings warn[^(]*model: Expected string[^(]*$/),
    );
    rmSync(join(shop.home, '.claude/settings.json'));

    const invalid = withKeys({ [SETTINGS]: { cleanupPeriodDays: 'x' }, [LOCAL]: { model: 3 } });
    expect(await problemsWith({ ...invalid, '.mcp.json': null, '.claude/agents/lh_reviewer.md': null })).toEqual(
      matching(
        /^claude-roles fail.*is missing/,
        /^claude-hooks fail.*rejects.*cleanupPeriodDays: Expected number/,
        /^claude-sandbox fail.*not confined.*model: Expected string/,
        /^claude-server warn.*missing/,
      ),
    );

    expect(
      await problemsWith(withKeys({ [SETTINGS]: { hooks: {} } }), { env: { CLAUDE_CODE_SAFE_MODE: '1' } }),
    ).toEqual(
      expect.arrayContaining(
        matching(/^claude-hooks fail.*missing, edited.*init --host claude/, /^claude-switch fail/),
      ),
    );

    shop.git('worktree', 'add', '-q', '../linked');
    const linked = await problemsWith({}, { cwd: join(shop.dir, 'linked') });
    expect(linked).toContainEqual(expect.stringMatching(/^claude-hooks fail.*linked worktree/));
  });

  test('a machine without socat is told so', async () => {
    const shop = withoutCodex(project());
    const bin = join(shop.dir, 'bin');
    mkdirSync(bin);
    for (const folder of shop.env.PATH.split(delimiter).filter(existsSync)) {
      const names = readdirSync(folder).filter((name) => /^(node|git|claude|bwrap|sh|bash)$/.test(name));
      for (const name of names) if (!existsSync(join(bin, name))) symlinkSync(join(folder, name), join(bin, name));
    }
    const { stdout } = await shop.kit([...INIT, '--sandbox', '--no-trial'], { env: { PATH: bin } });
    expect(stdout).toMatch(/needs `socat`.*will not run/s);
    expect(stdout).not.toContain('`bwrap`');
  });

  test("in a package, the repository's own local settings win, and init says so", async () => {
    const shop = withoutCodex(project({ 'pkg/package.json': '{}', '.gitignore': '.codex\n' }));
    shop.write({ [LOCAL]: '{"sandbox": {"enabled": false}}' });
    const init = () => shop.kit([...INIT, '--sandbox'], { cwd: shop.path('pkg') });
    const overruled = await init();
    expect(`${overruled.exitCode} ${overruled.stdout}`).toMatch(/^1 .*`sandbox.enabled` in \S+repo\/\.claude\S+ wins/s);
    shop.write({ [LOCAL]: null });
    expect((await init()).stdout).toMatch(/Git ignores \.codex\/lh.*Next: run `claude`/s);
  });

  test('both hosts share a repository, and each can go alone, on a machine with either', async () => {
    const shop = project();
    const [bare, config] = [everything(shop), userConfig(shop)];
    await shop.init();
    const codexAlone = contents(shop.repo);
    const outsideGit = (files) => Object.entries(files).filter(([name]) => !name.startsWith('.git/'));
    await shop.kit([...INIT, '--sandbox']);
    expect((await shop.kit(['doctor', '--no-checks', '--host', 'claude'])).stdout).not.toMatch(/Codex|`codex/);
    expect(contents(shop.repo)).toMatchObject(Object.fromEntries(outsideGit(codexAlone)));
    expect((await shop.kit(['init', '--executor-model', 'opus'])).stderr).toContain('Say with --host');

    shop.write({ '.claude/agents/lh_reviewer.md': null, '.codex/agents/lh_reviewer.toml': null });
    expect((await shop.kit(['init'])).stdout).toMatch(/lh_reviewer\.toml.*lh_reviewer\.md.*run `codex` or `claude`/s);
    shop.commit();

    const clone = withoutCodex(project());
    clone.git('pull', '-q', '--rebase', '--allow-unrelated-histories', shop.repo, 'main');
    expect((await clone.kit(['init', '--sandbox'])).stdout).toMatch(/Codex too.*Next: run `claude` and/s);
    expect((await doctor(clone)).ready).toBe(true);
    await clone.kit(['uninstall', '--yes', '--host', 'claude']);
    expect(outsideGit(contents(clone.repo))).toEqual(outsideGit(codexAlone));

    expect((await shop.kit(['uninstall', '--yes', '--host', 'codex', '--purge'])).exitCode).toBe(2);
    expect((await shop.kit(['uninstall', '--yes', '--host', 'codex'])).stdout).toContain('It stays for Claude Code.');
    expect([userConfig(shop), shop.exists('.codex/config.toml'), shop.exists('.codex/agents')]).toEqual([
      config,
      false,
      false,
    ]);
    expect((await doctor(shop)).ready).toBe(true);
    expect((await shop.kit(['uninstall', '--yes', '--host', 'codex'])).stdout).toContain(
      'not installed here for Codex',
    );
    await shop.kit(['uninstall', '--yes', '--host', 'claude']);
    expect(everything(shop)).toEqual(bare);
  });
});
