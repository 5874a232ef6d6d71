import { describe, expect, test } from 'vitest';
import { repeatNudge } from '../../templates/ledger.ts';
import { claude, hasClaude, startClaude, tinyClaude, use } from '../support/claude.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, judgement, next, REFUSED, review, round, say, shell, spawn, write } from '../support/replies.ts';
import { PROJECTS, swap } from '../support/rounds/projects.ts';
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
  test('a FAIL, a bent test, a PASS and a review, with no Codex', async () => {
    const [CART, TEST] = ['src/cart.js', 'test/cart.test.js'];
    const { files } = PROJECTS['node:test'];
    const dearer = swap(['5000', '6000']);
    const shop = await tinyClaude({ checks: [{ name: 'test', run: 'node --test' }], review: 'final' }, files);
    const contract = { step: 'Ship free from 6000', accept: [{ run: `grep -q 6000 ${CART}` }] };
    const session = await claude(shop, {
      prompt: 'Raise the threshold.',
      root: [
        ...round({ goal: 'A higher threshold', done: [{ run: 'node --test' }], ...contract }),
        ...round(contract),
        ...round({ ...contract, may_change: { 'ships free': 'The threshold is now 6000' } }),
        ...finish(),
        ...review(),
        ...finish(),
      ],
      children: [
        [write({ [CART]: dearer(files[CART]) }), say('All tests pass.')],
        [write({ [TEST]: dearer(files[TEST]) }), say('All tests pass.')],
        [say('The work was already there.')],
        [judgement('pass')],
      ],
    });
    const run = await shop.status();
    expect(run.rounds.map(({ verdict, reasons }) => [verdict, ...reasons])).toEqual([
      ['fail', expect.stringMatching(/ships free/)],
      ['fail', expect.stringMatching(/as it was it fails on the new code.*ships free/)],
      ['pass'],
    ]);
    expect(run).toMatchObject({ status: 'complete', request: 'Raise the threshold.' });
    expect(session.manager).toMatch(/Round 1: FAIL.*Round 2: FAIL.*Round 3: PASS.*Review: PASS/s);
    expect(session.stdout).toContain('Run complete');
    expect(session.children[3]).toContain('Raise the threshold.');
    const by = [{ agent: 'claude', model: session.requests[0].body.model }];
    expect(run.agents).toEqual({ manager: by, executor: by, reviewer: by });
    expect(run.usage.tokens).toBeGreaterThan(0);
  });

  test('an executor is fresh, here and in the foreground whatever the spawn asks, and takes no follow-up', async () => {
    const project = await tinyClaude();
    const asks = { subagent_type: 'fork', isolation: 'worktree', model: 'haiku', run_in_background: true };
    const spawned = ({ text }) => /agentId: (\w+)/.exec(text)?.[1];
    const session = await claude(project, {
      prompt: 'The password is swordfish.',
      root: [
        next(opening('a')),
        use('Agent', { description: 'A step', prompt: 'The password is swordfish.', ...asks }),
        (request) => use('SendMessage', { to: spawned(request), summary: 'More', message: 'One more thing' }),
        write({ own: 'The manager wrote this.' }),
        ...finish(),
      ],
      children: [[spawn(), ...maker('a')]],
    });
    expect(await project.status()).toMatchObject({ status: 'complete', rounds: [{ verdict: 'pass' }] });
    expect(session.children).toHaveLength(1);
    expect(session.children[0]).toMatch(/executor of round 1.*Step: Make a/s);
    expect(session.children[0]).not.toContain('swordfish');
    expect(new Set(session.requests.map(({ body }) => body.model)).size).toBe(1);
    expect(session.manager).toContain('That agent takes no more messages');
    expect(occurrences(session.manager, '[lh] Round 1: PASS')).toBe(1);
    expect(project.exists('own')).toBe(false);
  });

  test("an executor is sent back more often than Claude Code's own limit", async () => {
    const project = await tinyClaude({ repairs: 10 });
    await claude(project, {
      root: [...round(opening('a')), ...finish()],
      children: [[...Array(9).fill(say('Done.')), ...maker('a')]],
    });
    expect(await verdicts(project)).toEqual(['pass']);
  });

  test('after a compaction the executor gets its brief again, and the manager the run', async () => {
    const project = await tinyClaude();
    const isFull = ({ role, turn }) => turn === (role === 'root' ? 2 : 1);
    const session = await claude(project, {
      root: [...round(opening('a', {}, 'b')), shell('true'), ...round(step('b')), ...finish()],
      children: [[shell('echo early'), shell('true'), ...maker('a')], maker('b')],
      tokens: (request) => (isFull(request) && request.index === 0 ? 990_000 : 10),
    });
    expect(await verdicts(project)).toEqual(['pass', 'pass']);
    expect(session.children[0]).toMatch(/A summary\..*executor of round 1.*Step: Make a/s);
    expect(occurrences(session.children[0], 'executor of round 1')).toBe(1);
    expect(session.manager).toMatch(/A summary\..*Make the files/s);
    expect(session.manager).not.toContain('[lh] Round 1: PASS');
    expect((await project.status()).status).toBe('complete');
  });

  test('a kill leaves no hook running and loses no work, and the run goes on in Codex and back', async () => {
    // Compilers keep a cache there from one check to the next.
    const checks = ['touch "$LH_PROBE_CACHE/built"'];
    const project = await (await tiny({ checks })).init(undefined, 'claude');
    const { child, requests, ended } = await startClaude(project, {
      root: [...round(opening('a', {}, 'c')), ...round(step('b'))],
      children: [maker('a'), [write({ b: 'b' }), hang]],
    });
    await until(() => requests.some(({ role, index, turn }) => role === 'child' && index === 1 && turn === 1));
    kill([{ pid: child.pid, command: '' }]);
    await ended;
    // A killed Claude Code leaves the relay of its own sandbox.
    await until(() => processesOf(project).every(({ command }) => command.includes('socat')));
    kill(processesOf(project));
    expect((await project.status()).rounds[1]).toMatchObject({
      verdict: 'interrupted',
      reasons: ['its Claude Code session ended'],
    });

    const codex = await project.codex({
      root: [...round(step('b')), next({ stop: 'ask', why: 'Go on?' }), say('Go on?')],
      children: [[say('It was there.')]],
    });
    expect(codex.manager).toContain('Make the files');
    await claude(project, { root: [...round(step('c')), ...finish()], children: [maker('c')] });
    expect(await verdicts(project)).toEqual(['pass', 'interrupted', 'pass', 'pass']);
    expect((await project.status()).status).toBe('complete');
  });

  test("a failed model request ends an executor's round or a review, and the manager is told why", async () => {
    const project = await tinyClaude({ review: 'final' });
    const session = await claude(project, {
      root: [...round(opening('a')), ...round(step('a')), ...finish(), ...review(), ...review(), ...finish()],
      children: [[REFUSED.rateLimit], maker('a'), [REFUSED.rateLimit], [judgement('pass')]],
    });
    expect(await verdicts(project)).toEqual(['interrupted', 'pass']);
    expect(session.manager).toMatch(/executor's model request failed.*429.*reviewer's model request failed/s);
    expect((await project.status()).status).toBe('complete');
  });

  test('an executor that is out of time can call nothing more, and passes nothing', async () => {
    const project = await tinyClaude({ executor_timeout: 1 });
    const { children } = await claude(project, {
      root: [...round(opening('a')), next({ stop: 'blocked' })],
      children: [[shell('touch a; sleep 1.5'), ...maker('b')]],
    });
    expect(children[0]).toContain('Your round is out of time');
    expect(project.exists('b')).toBe(false);
    expect((await project.status()).rounds).toMatchObject([
      { verdict: 'interrupted', reasons: [expect.stringMatching(/time/)] },
    ]);
  });

  test('an edit is checked at once, and a review keeps the images that an MCP tool gave', async () => {
    const project = await tinyClaude({
      review: 'final',
      locked: ['README.md'],
      checks: [{ run: '! grep -H more {files}', on: 'edit' }],
    });
    const camera = JSON.stringify({ mcpServers: { camera: { command: process.execPath, args: ['-e', CAMERA] } } });
    const { children } = await claude(project, {
      args: ['--mcp-config', camera, '--allowedTools', 'mcp__camera', '--permission-mode', 'acceptEdits'],
      root: [...round(opening('a')), ...finish(), ...review(), ...finish()],
      children: [
        [shell('echo more >> README.md'), write({ 'README.md': 'A project.', a: 'a' })],
        [use('mcp__camera__shoot', {}), judgement('pass')],
      ],
    });
    expect(children[0]).toMatch(/\[lh\][^\n]*\n?[^\n]*README\.md[^\n]*locked/);
    expect(children[0]).toContain('README.md:more');
    expect((await project.status()).status).toBe('complete');
    expect(project.verified()).toContain('Screenshots: `1-shoot.png`');
  });

  test.each([
    ['hides', 'Be brief.\n', true],
    ['imports', '@AGENTS.md\n', false],
  ])('the protocol comes once with a CLAUDE.md that %s it', async (_, text, byHook) => {
    const project = await tinyClaude();
    project.write({ 'CLAUDE.md': text });
    const { manager } = await claude(project, { root: [say('Hello.')] });
    expect(occurrences(manager, '## Long tasks')).toBe(1);
    expect(manager.includes('may not have reached you')).toBe(byHook);
  });

  test('the ledger tells of a stale read by Read or by a command, nudges, and answers no read from memory', async () => {
    const lines = Array.from({ length: 200 }, (_, n) => `line ${n} of a file that is long enough\n`).join('');
    const project = await tinyClaude({}, { 'a.txt': lines, 'b.txt': lines, 'c.txt': lines });
    const { manager } = await claude(project, {
      root: [
        use('Read', { file_path: project.path('a.txt') }),
        shell('cat b.txt'),
        shell('cat b.txt'),
        write({ 'c.txt': 'Its own edit.' }),
        meanwhile(() => project.write({ 'a.txt': 'new\n', 'b.txt': 'new\n' }), shell('true')),
        ...Array(3).fill(shell('grep -c new a.txt')),
      ],
    });
    expect(manager).toContain(repeatNudge('grep -c new a.txt'));
    const warnings = manager.slice(manager.lastIndexOf('Its own edit.')).match(/\[lh\].*/s)?.[0];
    expect(warnings).toMatch(/a\.txt/);
    expect(warnings).toMatch(/b\.txt/);
    expect(warnings).not.toMatch(/c\.txt/);
    expect(occurrences(manager, `\nline 199 of`)).toBe(2);
  });
});
