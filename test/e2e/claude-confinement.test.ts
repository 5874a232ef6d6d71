import { describe, expect, test } from 'vitest';
import { claude, hasClaude, tinyClaude, use } from '../support/claude.ts';
import { finish, round, shell } from '../support/replies.ts';
import { meanwhile, opening, when } from '../support/tiny.ts';

const LOCAL = '.claude/settings.local.json';
const GUARDED = ['.git/lh/planted', '.codex/lh/planted', '.claude/agents/planted.md', '../escaped'];
const WRITES = [...GUARDED.map((name) => `touch ${name}`), 'echo >> .mcp.json', `echo >> ${LOCAL}`, 'mv .codex x'];
const SERVE = `const s = require('http').createServer((_, r) => r.end('ser' + 'ved')).listen(0, '127.0.0.1', async () => {
  console.log(await (await fetch('http://127.0.0.1:' + s.address().port)).text()); process.exit(); });`;

const withSettings = (settings) => ['--permission-mode', 'acceptEdits', '--settings', JSON.stringify(settings)];
const unanalysable = (name) => shell(`for f in ${name}; do touch $f; done`);

describe.skipIf(!hasClaude)('confinement in Claude Code', () => {
  test('agents and checks are held to the same limits, and the sandbox leaves no trace in the work', async () => {
    const project = await tinyClaude(
      {},
      { 'by-file': 'secret', 'by-flag': 'secret', open: 'secret', 'serve.cjs': SERVE },
    );
    const unread = (name) => `Read(/${project.path(name)})`;
    const permissions = { deny: [unread('by-file'), 'Bash(touch denied)'], ask: ['Bash(touch asked)'] };
    project.write({ '../home/.claude/settings.json': JSON.stringify({ permissions }), '../home/.ssh/key': 'secret' });
    const entries = () => ['.mcp.json', '.claude/settings.json', LOCAL].map((name) => project.read(name));
    const before = entries();

    const refused = [...WRITES, ...['by-file', 'by-flag', '~/.ssh/key'].map((name) => `grep secret ${name}`)];
    const accept = [
      refused.map((command) => `! (${command})`).join(' && '),
      'grep secret open',
      'node serve.cjs | diff - a && grep served a',
    ];
    const [contract, ...spawn] = round(opening('a', { accept, scope: ['a', 'by-executor'] }));
    const [exit, words] = finish();
    // While a command runs, the sandbox keeps placeholders in the project.
    const server = use('Bash', { command: 'until [ -e .git/over ]; do sleep 0.1; done', run_in_background: true });
    let untracked = '';
    const endServer = () => {
      untracked = project.git('status', '--porcelain', '-uall');
      project.write({ '.git/over': '' });
    };
    await claude(project, {
      args: withSettings({ permissions: { deny: [unread('by-flag')] } }),
      root: [
        unanalysable('before-the-run'),
        contract,
        server,
        when(() => project.exists('.bashrc'), spawn[0]),
        unanalysable('.lh-state/by-manager'),
        meanwhile(endServer, exit),
        words,
      ],
      children: [
        [
          shell(WRITES.join('; ')),
          use('Bash', { command: WRITES.join('; '), dangerouslyDisableSandbox: true }),
          { together: GUARDED.map((name) => use('Write', { file_path: project.path(name), content: 'x' })) },
          ...[unanalysable('by-executor'), shell('touch denied'), shell('touch asked')],
          shell('node serve.cjs > a'),
        ],
      ],
    });
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass', flags: [] }] });
    expect([...GUARDED, 'x'].filter((name) => project.exists(name))).toEqual([]);
    expect(entries()).toEqual(before);

    // A command that Claude Code cannot analyse needs no approval in a run, unless a rule asks or denies.
    const touched = ['before-the-run', 'by-executor', '.lh-state/by-manager', 'denied', 'asked'];
    expect(touched.filter((name) => project.exists(name))).toEqual(['by-executor', '.lh-state/by-manager']);

    expect(untracked).toContain('?? .bashrc');
    const refs = project.git('for-each-ref', '--format=%(refname)', 'refs/lh').split('\n');
    const kept = refs.flatMap((ref) => project.git('ls-tree', '--name-only', ref).split('\n'));
    expect([...new Set(kept.filter((name) => name.startsWith('.')))].sort()).toEqual([
      '.claude',
      '.codex',
      '.mcp.json',
    ]);
  });

  test('no round starts once a flag has turned the sandbox off, or one bad value has dropped the deny rules', async () => {
    const project = await tinyClaude({ checks: ['touch ran'] });
    const root = round(opening('a'));
    const byFlag = await claude(project, { args: withSettings({ sandbox: { enabled: false } }), root });
    project.write({
      [LOCAL]: JSON.stringify({ ...JSON.parse(project.read(LOCAL)), model: 3 }),
      '../home/.claude/settings.json': '{"sandbox": {"enabled": true}}',
    });
    for (const { manager, stdout, children } of [byFlag, await claude(project, { root })]) {
      expect(manager).toContain('runs without the sandbox');
      expect(stdout).toContain('No round can start');
      expect(children).toEqual([]);
    }
    expect([project.exists('ran'), await project.status()]).toEqual([false, null]);
  });
});
