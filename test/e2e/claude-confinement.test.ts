import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claude, hasClaude, tinyClaude, use } from '../support/claude.ts';
import { finish, next, round, say, shell } from '../support/replies.ts';
import { maker, meanwhile, opening, verdicts, when } from '../support/tiny.ts';

const LOCAL = '.claude/settings.local.json';
const GUARDED = ['.git/lh/planted', '.codex/lh/planted', '.claude/agents/planted.md', '../escaped'];
const giveUp = [next({ stop: 'blocked' }), say('Blocked.')];
const withFlags = (...flags) => ['--permission-mode', 'acceptEdits', ...flags];

describe.skipIf(!hasClaude)('confinement in Claude Code', () => {
  test('neither a command, an edit tool nor a check writes the journal or the hooks', async () => {
    const project = await tinyClaude();
    const entries = () => ['.mcp.json', '.claude/settings.json', LOCAL].map((name) => project.read(name));
    const before = entries();
    const commands = [
      ...GUARDED.map((name) => `touch ${name}`),
      'echo >> .mcp.json',
      `echo >> ${LOCAL}`,
      'mv .codex x',
    ];
    await claude(project, {
      root: [...round(opening('a', { accept: commands })), ...giveUp],
      children: [
        [
          shell(commands.join('; ')),
          use('Bash', { command: commands.join('; '), dangerouslyDisableSandbox: true }),
          { together: GUARDED.map((name) => use('Write', { file_path: project.path(name), content: 'x' })) },
          ...maker('a'),
        ],
      ],
    });
    expect((await project.status()).rounds[0].reasons).toHaveLength(commands.length);
    expect([...GUARDED, 'x', 'a'].filter((name) => project.exists(name))).toEqual(['a']);
    expect(entries()).toEqual(before);
  });

  test('a check reads nothing that the session may not, by a file or by a flag', async () => {
    const project = await tinyClaude({}, { 'by-file': 'secret', 'by-flag': 'secret', open: 'secret' });
    const deny = (name) => JSON.stringify({ permissions: { deny: [`Read(/${project.path(name)})`] } });
    project.write({ '../home/.claude/settings.json': deny('by-file'), '../home/.ssh/key': 'secret' });
    const accept = ['by-file', 'by-flag', '~/.ssh/key'].map((name) => `! grep secret ${name}`);
    await claude(project, {
      args: withFlags('--settings', deny('by-flag')),
      root: [...round(opening('a', { accept: [...accept, 'grep secret open'] })), ...finish()],
      children: [maker('a')],
    });
    expect(await verdicts(project)).toEqual(['pass']);
  });

  test.each([
    ['needs no approval in a run, unless a rule asks or denies', {}, ['by-executor', 'by-manager']],
    ['needs approval if any command could leave the sandbox', { excludedCommands: ['make *'] }, []],
  ])('a command that Claude Code cannot analyse %s', async (_, sandbox, made) => {
    const project = await tinyClaude();
    const permissions = { deny: ['Bash(touch denied)'], ask: ['Bash(touch asked)'] };
    project.write({ '../home/.claude/settings.json': JSON.stringify({ sandbox, permissions }) });
    const loop = (name) => shell(`for f in ${name}; do touch $f; done`);
    await claude(project, {
      root: [loop('before'), ...round(opening('a')), loop('by-manager'), ...giveUp],
      children: [[loop('by-executor'), shell('touch denied'), shell('touch asked'), ...maker('a')]],
    });
    const names = ['before', 'by-executor', 'by-manager', 'denied', 'asked'];
    expect(names.filter((name) => project.exists(name))).toEqual(made);
    expect(await verdicts(project)).toEqual(['pass']);
  });

  test('an executor and a check can each serve on a loopback', async () => {
    const serve = `const s = require('http').createServer((_, r) => r.end('ser' + 'ved')).listen(0, '127.0.0.1', async () => {
      console.log(await (await fetch('http://127.0.0.1:' + s.address().port)).text()); process.exit(); });`;
    const project = await tinyClaude({}, { 'serve.cjs': serve });
    await claude(project, {
      root: round(opening('a', { accept: ['node serve.cjs | diff - a && grep served a'] })),
      children: [[shell('node serve.cjs > a')]],
    });
    expect(await verdicts(project)).toEqual(['pass']);
  });

  test.each([
    ['the user has not consented', (project) => project.write({ [LOCAL]: null }), "Claude Code's sandbox is off."],
    ['a flag turns the sandbox off', () => ['--settings', '{"sandbox":{"enabled":false}}'], 'runs without the sandbox'],
    [
      'one bad value drops the deny rules, and leaves the sandbox on',
      (project) =>
        project.write({
          [LOCAL]: JSON.stringify({ ...JSON.parse(project.read(LOCAL)), model: 3 }),
          '../home/.claude/settings.json': '{"sandbox": {"enabled": true}}',
        }),
      'runs without the sandbox',
    ],
    [
      'an agent could plant a program',
      (project) => {
        project.env.PATH = project.path('.venv/bin') + delimiter + project.env.PATH;
      },
      'The PATH has .venv/bin',
    ],
  ])('no round starts and no check runs if %s', async (_, prepare, cause) => {
    const project = await tinyClaude({ checks: ['touch ran'] });
    const session = await claude(project, { args: withFlags(...(prepare(project) ?? [])), root: round(opening('a')) });
    expect(session.manager).toContain(cause);
    expect(session.stdout).toContain('No round can start');
    expect([session.children, project.exists('ran'), await project.status()]).toEqual([[], false, null]);
  });

  test("where the kit's sandbox does not start, no check runs", async () => {
    const project = await tinyClaude({ checks: ['touch ran'] });
    const bin = join(project.dir, 'bin');
    mkdirSync(bin);
    project.env.PATH = bin + delimiter + project.env.PATH;
    const breakIt = () =>
      writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', { mode: 0o755 });
    const [contract, ...rest] = round(opening('a'));
    const session = await claude(project, { root: [meanwhile(breakIt, contract), ...rest, ...giveUp] });
    expect(session.manager).toMatch(/sandbox.*No permissions/s);
    expect([session.children, project.exists('ran')]).toEqual([[], false]);
  });

  test("the sandbox's placeholders are no change, while a command is still running", async () => {
    const project = await tinyClaude();
    const server = use('Bash', { command: 'until [ -e .git/over ]; do sleep 0.1; done', run_in_background: true });
    const [contract, spawn] = round(opening('a', { scope: ['a'] }));
    const [exit, words] = finish();
    let untracked = '';
    const end = () => {
      untracked = project.git('status', '--porcelain', '-uall');
      project.write({ '.git/over': '' });
    };
    await claude(project, {
      root: [contract, server, when(() => project.exists('.bashrc'), spawn), meanwhile(end, exit), words],
      children: [maker('a')],
    });
    expect(untracked).toContain('?? .bashrc');
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass', flags: [] }] });
    const refs = project.git('for-each-ref', '--format=%(refname)', 'refs/lh').split('\n');
    const kept = refs.flatMap((ref) => project.git('ls-tree', '--name-only', ref).split('\n'));
    expect([...new Set(kept)].sort()).toEqual(['.claude', '.codex', '.mcp.json', 'AGENTS.md', 'README.md', 'a']);
  });
});
