// When a run opens, and when none does.
import { expect, onTestFinished, test } from 'vitest';
import { CLAUDE } from '../../src/hosts/claude/host.ts';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { answerHook } from '../../src/loop/session/hook.ts';
import { enterEnvironment } from '../support/environment.ts';
import { finish, next, round, say, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';

test('a short task meets no gate and no check, and an explorer is left alone', async () => {
  const project = await tiny({ checks: ['touch ran-a-check'] });
  const session = await project.play({
    prompt: 'Fix the typo.',
    root: [write({ 'README.md': 'Fixed.\n' }), spawn({ agent_type: 'explorer' }), wait(), say('Fixed.')],
    children: [[say('Nothing else.')]],
  });
  expect(session.requests.filter(({ role }) => role === 'root')).toHaveLength(4);
  expect(session.children[0]).toContain('Fix the typo.');
  expect(project.read('README.md')).toBe('Fixed.\n');
  expect(project.exists('ran-a-check')).toBe(false);
  expect(await project.status()).toBeNull();
  expect(project.git('for-each-ref', 'refs/lh')).toBe('');
});

test('LH_DISABLE=1 is announced, and only a user of Codex is told to restart its daemon', async () => {
  onTestFinished(enterEnvironment({ LH_DISABLE: '1' }));
  const sessionStart = JSON.stringify({ hook_event_name: 'SessionStart' });
  const noticeOf = async (host) => JSON.parse(await answerHook(host, '.', sessionStart)).systemMessage;
  expect(await noticeOf(CLAUDE)).toBe('[lh] Off: LH_DISABLE=1 is set, so nothing is checked.');
  expect(await noticeOf(CODEX)).toMatch(/^\[lh\] Off.* run `codex app-server daemon restart`/);
});

test('a bad contract or policy is refused with its cause, and opens no run', async () => {
  const project = await tiny();
  const head = 'goal: G\ndone: [true]\nstep: S\n';
  const { manager } = await project.play({
    root: [
      spawn(),
      ...[
        `${head}acept:\n  - run: test -f a`,
        `${head}accept:\n  - run: ! test -f a`,
        'step: S\naccept: test -f a',
      ].flatMap((text) => [next(text), spawn()]),
      shell('yes "# filler" | head -c 70000 > .lh-state/next.yaml'),
      spawn(),
    ],
  });
  expect(manager).toContain('No contract is waiting');
  expect(manager).toContain('line 4: `acept` is not a known key. Did you mean `accept`?');
  expect(manager).toContain('line 5: `run` starts with !');
  expect(manager).toContain('No run is open. Add `goal:`');
  expect(manager).toContain('the limit is 64 KB');

  project.setPolicy('max_round: 3\n');
  const second = await project.play({ root: [next(opening('a')), spawn()] });
  expect(second.manager).toMatch(/AGENTS\.md, line \d+: `max_round` is not a known key\. Did you mean `max_rounds`\?/);
  expect(await project.status()).toBeNull();
});

test("what a manager changes just before it opens the run is flagged, and the user's earlier changes are not", async () => {
  const project = await tiny({}, { 'test/hard.txt': 'A hard test.\n' });
  project.write({ 'README.md': 'Work in progress.\n' });
  await project.play({ root: [shell('rm test/hard.txt'), ...round(opening('a'))], children: [maker('a')] });
  expect((await project.status()).flags).toEqual([
    expect.stringMatching(/before the run opened.*: test\/hard\.txt \(deleted\)$/),
  ]);
});

test('a second task replaces an open run only on request, and after a complete one opens its own', async () => {
  const project = await tiny();
  await project.play({ root: [...round(opening('a', {}, 'never')), next({ stop: 'ask' })], children: [maker('a')] });
  const second = await project.play({
    prompt: 'Forget that; make b.',
    root: [next(opening('b', { goal: 'Make b' })), spawn(), ...round(opening('b', { goal: 'Make b', replaces: true }))],
    children: [maker('b')],
  });
  expect(second.manager).toContain('A run is open with another goal');
  expect(await project.status()).toMatchObject({
    status: 'complete',
    request: 'Forget that; make b.',
    rounds: [{ n: 1 }],
  });
  await project.play({ prompt: 'Now c.', root: round(opening('c')), children: [maker('c')] });
  expect((await project.kit(['log', '--all'])).stdout.match(/ABANDONED|COMPLETE/g)).toEqual([
    'ABANDONED',
    'COMPLETE',
    'COMPLETE',
  ]);
});

test('from a subdirectory, commands and scope are read from there, and its own settings are not', async () => {
  const project = await tiny({ checks: ['test -f README.md'] }, { 'app/src/.keep': '' });
  project.write({ 'app/.codex/lh.toml': 'nonsense' });
  await project.play({
    cwd: 'app',
    root: [...round(opening('src/a', { scope: ['src'] })), ...finish()],
    children: [maker('src/a')],
  });
  expect((await project.status()).status).toBe('complete');
  expect(project.read('app/.lh-state/verified.md')).toBe(project.verified());
  expect(project.verified()).toContain('`app/src/a` (added)');
  expect(project.git('status', '--porcelain', '-uall')).not.toContain('.lh-state');
});

test('in plan mode no round starts and no gate holds the turn', async () => {
  const project = await tiny();
  await using session = await project.session();
  await session.turn({ root: [...round(opening('a', {}, 'b')), next({ stop: 'ask' })], children: [maker('a')] });
  const { manager } = await session.turn({ planning: true, root: [next(step('b')), spawn(), next({ stop: 'done' })] });
  expect(manager).toContain('The session is in plan mode');
  expect(manager).not.toContain('final audit failed');
  expect(await project.status()).toMatchObject({ status: 'open', rounds: [{ verdict: 'pass' }] });
});
