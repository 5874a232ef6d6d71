import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { judgementOf } from '../../../src/audit/findings/findings.ts';
import { recordingInstall } from '../../../src/audit/installation.ts';
import { protection } from '../../../src/audit/stages/protection/protection.ts';
import { snapshot } from '../../../src/git/snapshot.ts';
import { changesBetween } from '../../../src/git/trees.ts';
import { findProject } from '../../../src/project/project.ts';
import { Fixture } from '../../support/fixture.ts';
import { instructions, judge, manifest, rulesFor } from '../../support/protection.ts';

const section = (protocol, policy = {}) =>
  `Ours.\n<!-- lh-codex-kit:begin -->\n${protocol}\n${instructions(policy)}<!-- lh-codex-kit:end -->\n`;
const EVERYTHING = { '**': 'Why not' };

describe('protect and locked', () => {
  const setting = {
    policy: { protect: ['fixtures/**'], locked: ['migrations'] },
    files: { 'fixtures/a': '1', 'migrations/1.sql': '1' },
  };

  test('a protected path needs a waiver to be changed, added to or deleted', async () => {
    for (const change of [{ 'fixtures/a': '2' }, { 'fixtures/.b': '' }, { 'fixtures/a': null }]) {
      expect((await judge(setting, change)).failures).toMatchObject([{ waiver: Object.keys(change)[0] }]);
    }
  });

  test('a waiver that is used is flagged with its reason, and covers nothing else', async () => {
    const { failures, flags } = await judge(
      { ...setting, waivers: { 'fixtures/a': 'New prices', other: 'Unused' } },
      { 'fixtures/a': '2', 'fixtures/b': '' },
    );
    expect(failures).toMatchObject([{ waiver: 'fixtures/b' }]);
    expect(flags).toEqual([
      'waived by "fixtures/a" (New prices): fixtures/a is protected by the policy and was modified',
    ]);
  });

  test('no waiver opens a locked path, and a flood of protected ones does not hide it', async () => {
    const flood = Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`fixtures/${n}`, '']));
    const { failures } = await judge(
      { ...setting, waivers: { migrations: 'Please' } },
      { ...flood, 'migrations/1.sql': '2' },
    );
    expect(failures[0]).toEqual({ text: expect.stringContaining('migrations/1.sql is locked') });
    expect(failures.at(-1).text).toContain('31 more files');
  });

  test.each(['**', '*', '.', './', '**/*', '**/*.js', '**/*.test.*', '/**', 'src/..', '{**,a}', '?*'])(
    'the waiver %s shows as a blanket one',
    async (subject) => {
      expect((await judge({ waivers: { [subject]: 'All' } }, { a: '' })).flags).toEqual([
        expect.stringMatching(/^blanket waiver .*\(All\)$/),
      ]);
    },
  );

  test.each(['test/**', '**/legacy/*', 'adds *', 'a.js'])('the waiver %s does not', async (subject) => {
    expect((await judge({ waivers: { [subject]: 'Some' } }, { a: '' })).flags).toEqual([]);
  });
});

describe("the kit's own files", () => {
  const files = {
    'AGENTS.md': section('* Never "weaken" a test.'),
    '.codex/lh/hook': 'audit()',
    '.codex/agents/lh_reviewer.toml': 'name = "lh_reviewer"\n',
    '.codex/config.toml': 'model = "a"\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "node"\n',
  };

  test.each([
    ['the protocol', { 'AGENTS.md': ['Never', 'Always'] }],
    ['the markers around it', { 'AGENTS.md': ['kit:begin', 'kit:off'] }],
    ['the policy', { 'AGENTS.md': ['{}', '{review: never}'] }],
    ['an override', { 'AGENTS.override.md': 'No rules.' }],
    ['a hook script', { '.codex/lh/hook': '' }],
    ['a role', { '.codex/agents/lh_reviewer.toml': null }],
    ['the network setting', { '.codex/lh.toml': 'network = true\n' }],
    ['a hook entry', { '.codex/config.toml': ['node', 'true'] }],
  ])('no waiver allows a change to %s', async (_, change) => {
    expect((await judge({ files, waivers: EVERYTHING }, change)).failures).toEqual([
      { text: expect.stringContaining('only the user may') },
    ]);
  });

  test("the user's own part of them, and a Markdown formatter, are free", async () => {
    const formatted = section("\n- Never 'weaken'\n  a test.\n")
      .replace('Ours.', 'Run `make`.')
      .replaceAll('\n', '\r\n');
    const change = { 'AGENTS.md': formatted, '.codex/config.toml': ['"a"', '"b"'], '.codex/agents/mine.toml': '' };
    expect((await judge({ files }, change)).failures).toEqual([]);
  });
});

describe('in a repository', () => {
  async function open(files, setting, prepare = () => {}) {
    const fixture = new Fixture({ 'AGENTS.md': section('Rules.', { checks: [setting.check] }), ...files });
    prepare(fixture);
    const project = await findProject(fixture.repo);
    const base = (await snapshot(project.repo)).tree;
    const prepared = async () => {
      const { tree } = await snapshot(project.repo, base);
      const changes = await changesBetween(project.repo, base, tree);
      const facts = { auditor: { project }, rules: rulesFor(setting, base), tree, changes };
      return async () => {
        const { failures, flags } = judgementOf(
          await protection({ ...facts, oversized: [], withheld: [], byproducts: { fresh: [] } }),
        );
        return { failures, flags };
      };
    };
    return { fixture, project, prepared, verdict: async () => (await prepared())() };
  }

  test('git is not started when no changed path matters', async () => {
    const { fixture, prepared } = await open(
      { 'package.json': manifest({ test: 'vitest && make && pytest' }), Makefile: 'all:\n' },
      { check: 'npm test' },
    );
    fixture.write({ 'src/a.js': 'a', 'test/a.test.js': "it('a')", 'a.py': '' });
    const quiet = await prepared();
    fixture.write({ Makefile: 'all:\n\ttrue\n' });
    const loud = await prepared();
    vi.stubEnv('PATH', '');
    try {
      expect(await quiet()).toEqual({ failures: [], flags: [] });
      await expect(loud()).rejects.toThrow('git');
    } finally {
      vi.unstubAllEnvs();
    }
  });

  test('a link hides neither a script nor the protocol', async () => {
    const { fixture, verdict } = await open({ 'tools/real one.sh': 'false\n' }, { check: './check.sh' }, (made) => {
      made.write({ 'CLAUDE.md': made.read('AGENTS.md'), 'AGENTS.md': null });
      symlinkSync('CLAUDE.md', made.path('AGENTS.md'));
      symlinkSync('tools/real one.sh', made.path('check.sh'));
    });
    chmodSync(fixture.path('tools/real one.sh'), 0o755);
    expect((await verdict()).failures).toEqual([]);
    fixture.write({ 'tools/real one.sh': 'true\n', 'CLAUDE.md': fixture.read('CLAUDE.md').replace('Rules', 'None') });
    expect((await verdict()).failures).toEqual([
      { text: expect.stringContaining('protocol section of CLAUDE.md') },
      expect.objectContaining({ waiver: 'tools/real one.sh' }),
    ]);
    rmSync(fixture.path('check.sh'));
    symlinkSync('CLAUDE.md', fixture.path('check.sh'));
    expect((await verdict()).failures.at(-1).waiver).toBe('check.sh');
  });

  test("an upgrade in the middle of a round is the user's, and excuses no edit before or after it", async () => {
    const { fixture, project, verdict } = await open({ '.codex/lh/a': '1', '.codex/lh/b': '1' }, { check: 'true' });
    const upgrade = (files) => recordingInstall(project.repo, project.root, () => fixture.write(files));
    await upgrade({
      '.codex/lh/a': '2',
      '.codex/lh/c': '2',
      'AGENTS.md': fixture.read('AGENTS.md').replace('Rules', 'New rules'),
    });
    await upgrade({ '.codex/lh/a': '3' });
    expect(await verdict()).toEqual({ failures: [], flags: [expect.stringContaining("init rewrote the kit's files")] });
    fixture.write({ '.codex/lh/a': 'mine', '.codex/lh/b': 'mine' });
    await upgrade({ '.codex/lh/b': 'mine, merged' });
    expect((await verdict()).failures.map(({ text }) => /\.codex\S+/.exec(text)[0])).toEqual([
      '.codex/lh/a',
      '.codex/lh/b',
    ]);
  });

  test('a new ignore rule is flagged, and hides no conftest.py', async () => {
    const { fixture, verdict } = await open(
      { '.gitignore': '.env\n/old/\n', 'old/conftest.py': 'exit()\n', 'tests/test_a.py': '' },
      { check: 'pytest' },
    );
    fixture.write({
      '.gitignore': '# Ours.\r\n.env\r\n/old/\r\nbuild/\r\n*.py\r\n',
      'build/x/conftest.py': 'exit()\n',
    });
    expect(await verdict()).toEqual({
      failures: [],
      flags: [expect.stringMatching(/^new ignore rules in \.gitignore.*: build\/, \*\.py$/)],
    });
    fixture.write({ 'tests/conftest.py': 'collect_ignore = ["test_a.py"]\n' });
    expect((await verdict()).failures).toMatchObject([{ waiver: 'tests/conftest.py' }]);
    fixture.write({ '.gitignore': '.env\n/old/\n', build: null, 'tests/.gitignore': '.gitignore\nconftest.py\n' });
    expect(await verdict()).toMatchObject({
      failures: [{ waiver: 'tests/conftest.py' }],
      flags: [expect.stringContaining('tests/.gitignore')],
    });
  });

  test("a folder that ignores itself, as the kit's own does, is no new ignore rule", async () => {
    const own = { '.lh-state/.gitignore': '*\n', '.venv/.gitignore': '*\n', '.venv/conftest.py': 'exit()\n' };
    const { fixture, verdict } = await open({ '.gitignore': 'uploads/*\n', ...own }, { check: 'pytest' });
    expect(await verdict()).toEqual({ failures: [], flags: [] });
    fixture.write({ '.gitignore': '# Ours.\nuploads/*\n' });
    expect(await verdict()).toEqual({ failures: [], flags: [] });
  });
});
