// What only the real Claude Code shows: its events, their order, and what it does with the hooks' answers.
// test/hosts/claude.slow.test.ts has the rest.
import { describe, expect, test } from 'vitest';
import { repeatNudge } from '../../templates/ledger.ts';
import { claude, hasClaude, startClaude, tinyClaude, use } from '../support/claude.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, judgement, next, REFUSED, review, round, say, shell, spawn, write } from '../support/replies.ts';
import { SimulatedClaude } from '../support/simulated-claude.ts';
import { hang, maker, meanwhile, occurrences, opening, step, tiny, until, verdicts } from '../support/tiny.ts';

/** An MCP server whose one tool gives a picture of one pixel. */
const CAMERA = `
const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC';
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'c', version: '1' } },
    'tools/list': { tools: [{ name: 'shoot', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'image', mimeType: 'image/png', data }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

describe.skipIf(!hasClaude)('the loop in Claude Code', () => {
  test('a whole run, with no Codex', async () => {
    const lines = Array.from({ length: 200 }, (_, n) => `line ${n} of a file that is long enough\n`).join('');
    const project = await tinyClaude(
      { review: 'final', repairs: 10, locked: ['README.md'], checks: [{ run: '! grep -H more {files}', on: 'edit' }] },
      { 'a.txt': lines, 'b.txt': lines, 'c.txt': lines },
    );
    project.write({ 'CLAUDE.md': 'Be brief.\n' });
    const camera = JSON.stringify({ mcpServers: { camera: { command: process.execPath, args: ['-e', CAMERA] } } });
    const asks = { subagent_type: 'fork', isolation: 'worktree', model: 'haiku', run_in_background: true };
    const spawned = ({ text }) => /agentId: (\w+)/.exec(text)?.[1];
    const { manager, children, requests, stdout } = await claude(project, {
      prompt: 'The password is swordfish.',
      args: ['--mcp-config', camera, '--allowedTools', 'mcp__camera', '--permission-mode', 'acceptEdits'],
      root: [
        use('Read', { file_path: project.path('a.txt') }),
        ...Array(2).fill(shell('cat b.txt')),
        write({ 'c.txt': 'Its own edit.' }),
        meanwhile(() => project.write({ 'a.txt': 'new\n', 'b.txt': 'new\n' }), shell('true')),
        ...Array(2).fill(shell('grep -c new a.txt')),
        ...round(opening('a')),
        next(step('a')),
        use('Agent', { description: 'A step', prompt: 'The password is swordfish.', ...asks }),
        (request) => use('SendMessage', { to: spawned(request), summary: 'More', message: 'One more thing' }),
        write({ own: 'The manager wrote this.' }),
        ...[...finish(), ...review(), ...review(), ...finish()],
      ],
      children: [
        [REFUSED.rateLimit],
        [
          spawn(),
          // More than Claude Code's own limit on sending an agent back.
          ...Array(9).fill(say('Done.')),
          shell('echo more >> README.md'),
          write({ 'README.md': 'A project.', a: 'a' }),
        ],
        [REFUSED.rateLimit],
        [use('mcp__camera__shoot', {}), judgement('pass')],
      ],
    });
    const run = await project.status();
    expect(run).toMatchObject({ status: 'complete', request: 'The password is swordfish.' });
    expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
    expect(stdout).toContain('Run complete');
    const by = [{ agent: 'claude', model: requests[0].body.model }];
    expect(run.agents).toEqual({ manager: by, executor: by, reviewer: by });
    expect(run.usage.tokens).toBeGreaterThan(0);

    // The CLAUDE.md hides the protocol, so a hook gives it.
    expect(occurrences(manager, '## Long tasks')).toBe(1);
    expect(manager).toContain('may not have reached you');

    // The ledger tells of a stale read by Read or by a command, nudges, and answers no read from memory.
    const warnings = manager.slice(manager.lastIndexOf('Its own edit.')).match(/\[lh\].*/s)?.[0];
    expect(warnings.match(/\w\.txt(?= has)/g).sort()).toEqual(['a.txt', 'b.txt']);
    expect(manager).toContain(repeatNudge('grep -c new a.txt'));
    expect(occurrences(manager, '\nline 199 of')).toBe(2);

    // An executor is fresh, here and in the foreground whatever the spawn asks, and takes no follow-up.
    expect(children).toHaveLength(4);
    expect(children[1]).toMatch(/executor of round 2.*Step: Make a/s);
    expect(children[1]).not.toContain('swordfish');
    expect(new Set(requests.map(({ body }) => body.model)).size).toBe(1);
    expect(manager).toContain('That agent takes no more messages');
    expect(occurrences(manager, '[lh] Round 2: PASS')).toBe(1);
    expect(project.exists('own')).toBe(false);

    // An edit is checked at once.
    expect(children[1]).toMatch(/\[lh\][^\n]*\n?[^\n]*README\.md[^\n]*locked/);
    expect(children[1]).toContain('README.md:more');

    expect(manager).toMatch(/executor's model request failed.*429.*reviewer's model request failed.*Review: PASS/s);
    expect(children[3]).toContain('The password is swordfish.');
    expect(project.verified()).toContain('Screenshots: `1-shoot.png`');
  });

  test('a compaction loses no brief, a kill leaves no hook running, and the run goes on in Codex and back', async () => {
    // Compilers keep a cache there from one check to the next.
    const checks = ['touch "$LH_PROBE_CACHE/built"'];
    const project = await (await tiny({ checks })).init(undefined, 'claude');
    project.write({ 'CLAUDE.md': '@AGENTS.md\n' });
    const isFull = ({ role, turn }) => turn === (role === 'root' ? 2 : 1);
    const { child, requests, ended } = await startClaude(project, {
      root: [...round(opening('a', {}, 'c')), shell('true'), ...round(step('b'))],
      children: [
        [shell('echo early'), shell('true'), ...maker('a')],
        [write({ b: 'b' }), hang],
      ],
      tokens: (request) => (isFull(request) && request.index === 0 ? 990_000 : 10),
    });
    await until(() => requests.some(({ role, index, turn }) => role === 'child' && index === 1 && turn === 1));
    kill([{ pid: child.pid, command: '' }]);
    const { manager, children } = await ended;
    // A killed Claude Code leaves the relay of its own sandbox.
    await until(() => processesOf(project).every(({ command }) => command.includes('socat')));
    kill(processesOf(project));

    expect(occurrences(requests[0].text, '## Long tasks')).toBe(1);
    expect(requests[0].text).not.toContain('may not have reached you');
    expect(children[0]).toMatch(/A summary\..*executor of round 1.*Step: Make a/s);
    expect(occurrences(children[0], 'executor of round 1')).toBe(1);
    expect(manager).toMatch(/A summary\..*Make the files/s);
    expect(manager).not.toContain('[lh] Round 1: PASS');
    expect((await project.status()).rounds[1]).toMatchObject({
      verdict: 'interrupted',
      reasons: ['its Claude Code session ended'],
    });

    const codex = await project.play({
      root: [...round(step('b')), next({ stop: 'ask', why: 'Go on?' }), say('Go on?')],
      children: [[say('It was there.')]],
    });
    expect(codex.manager).toContain('Make the files');
    using again = new SimulatedClaude(project);
    await again.fire('UserPromptSubmit', { prompt: 'Go on.' });
    await again.round(step('c'), { c: 'c' });
    await again.finish();
    expect(await verdicts(project)).toEqual(['pass', 'interrupted', 'pass', 'pass']);
    expect((await project.status()).status).toBe('complete');
  });
});
