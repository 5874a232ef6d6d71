import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loopCommand } from '../../src/hosts/codex/entries.ts';
import { processesOf } from '../support/processes.ts';
import { finish, followUp, next, round, say, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('a short task meets no gate and no check, and an explorer is left alone', async () => {
  const project = await tiny({ checks: ['touch ran-a-check'] });
  const session = await project.codex({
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

test('LH_DISABLE=1 turns every hook off', async () => {
  const project = await tiny();
  await project.codex({ env: { LH_DISABLE: '1' }, root: round(opening('a')), children: [maker('a')] });
  expect(project.exists('a')).toBe(true);
  expect(project.exists('.git/lh/last-hook')).toBe(false);
  expect(await project.status()).toBeNull();
});

test.each([
  ['v2', { fork_turns: 'all', agent_type: 'worker', task_name: 'same' }],
  ['v1', { fork_context: true, message: 'The password is swordfish' }],
] as const)('%s: executors are fresh whatever the spawn asks, and take no follow-up', async (protocol, asks) => {
  const project = await tiny();
  const session = await project.codex({
    protocol,
    prompt: 'The password is swordfish.',
    root: [next(opening('a')), spawn(asks), wait(), followUp(), next(step('b')), spawn(asks), wait(), say('Done.')],
    children: [maker('a'), [spawn({}), ...maker('b')]],
  });
  expect(await verdicts(project)).toEqual(['pass', 'pass']);
  expect((await project.status()).status).toBe('complete');
  expect(session.children).toHaveLength(2);
  for (const child of session.children) expect(child).not.toContain('swordfish');
  expect(session.children[1]).toMatch(/executor of round 2[\s\S]*Step: Make b[\s\S]*round 1: Make a/);
  expect(session.manager).toContain('That agent takes no more messages');
  expect(occurrences(session.manager, '[lh] Round 1: PASS')).toBe(1);
});

test('from a subdirectory, commands and scope are read from there, and a lookalike script is not run', async () => {
  const lookalike = "require('fs').writeFileSync('hijacked', '')";
  const project = await tiny({ checks: ['test -f README.md'] }, { 'app/src/.keep': '' });
  project.write({ [`app/${/\.codex[^']+/.exec(loopCommand())[0]}`]: lookalike, 'app/.codex/lh.toml': 'nonsense' });
  await project.codex({
    cwd: 'app',
    root: [...round(opening('src/a', { scope: ['src'] })), ...finish()],
    children: [maker('src/a')],
  });
  expect((await project.status()).status).toBe('complete');
  expect(project.exists('app/hijacked')).toBe(false);
  expect(project.read('app/.lh-state/verified.md')).toBe(project.verified());
  expect(project.verified()).toContain('`app/src/a` (added)');
  expect(project.git('status', '--porcelain', '-uall')).not.toContain('.lh-state');
});

test('a contract gains nothing from the hooks: its commands are confined, and links in .lh-state are not followed', async () => {
  const project = await tiny();
  const outside = join(project.dir, 'outside.txt');
  writeFileSync(outside, 'precious');
  const escapes = [
    `echo gone > '${outside}'`,
    'touch ../escaped',
    'touch .git/planted',
    'echo "network = true" > .codex/lh.toml',
  ];
  await project.codex({
    root: [
      ...round(opening('a', { accept: escapes.map((run) => ({ run })) })),
      shell(`ln -sf '${outside}' .lh-state/verified.md`),
      next({ stop: 'blocked', why: 'The sandbox holds.' }),
      say('Blocked.'),
    ],
    children: [[shell(`touch a; rm -r .lh-state; ln -s '${project.dir}' .lh-state`), say('Done.')]],
  });
  const run = await project.status();
  expect(run.rounds[0].reasons).toHaveLength(escapes.length);
  expect(run).toMatchObject({ status: 'paused', pause: { cause: 'blocked' } });
  expect(readFileSync(outside, 'utf8')).toBe('precious');
  expect(readdirSync(project.dir).sort()).toEqual(['home', 'outside.txt', 'repo']);
  expect(['.git/planted', '.codex/lh.toml'].filter((name) => project.exists(name))).toEqual([]);
  expect(project.verified()).toContain('## Round 1 — FAIL');
});

test("checks have the session's own permissions: none to write in a read-only one, more with --add-dir", async () => {
  const project = await tiny();
  const contract = (run) => `goal: Write\ndone: ["true"]\nstep: Write\naccept:\n  - run: ${run}\n`;
  project.write({ '.lh-state/next.yaml': contract('touch written') });
  await project.codex({ args: ['-s', 'read-only'], root: [spawn(), wait()] });
  expect(await verdicts(project)).toEqual(['fail']);
  expect(project.exists('written')).toBe(false);

  const extra = join(project.dir, 'repo-extra');
  project.write({ '../repo-extra/.keep': '', '.lh-state/next.yaml': contract(`touch '${extra}/written'`) });
  await project.codex({
    args: ['-s', 'workspace-write', '--add-dir', extra],
    root: [spawn(), wait()],
    children: [maker('a')],
  });
  expect(existsSync(join(extra, 'written'))).toBe(true);
});

test('a manager that never gives in is sent back three times, and then the run pauses', async () => {
  const project = await tiny();
  const session = await project.codex({ root: round(opening('a', {}, 'never')), children: [maker('a')] });
  expect(session.exitCode).toBe(0);
  expect(occurrences(session.manager, '[lh] Not done: the final audit failed')).toBe(3);
  expect(await project.status()).toMatchObject({ status: 'paused', pause: { cause: 'limit' } });
  expect(project.verified()).not.toContain('Run complete');
});

test('scope, no change and BLOCKED each end a round; max_failures pauses, and the next message resumes', async () => {
  const project = await tiny();
  const first = await project.codex({
    root: [
      ...round(opening('a')),
      ...round(step('a')),
      ...round(step('a', { scope: ['a'] })),
      next(step('a')),
      spawn(),
      say('Stuck.'),
    ],
    children: [[say('Already done.')], [say('**BLOCKED:** no access')], [write({ a: 'a', stray: 'b' }), say('Done.')]],
  });
  const run = await project.status();
  expect(run.rounds.map(({ verdict }) => verdict)).toEqual(['fail', 'blocked', 'fail']);
  expect(run.rounds[0].reasons).toContain('nothing changed since the last checkpoint');
  expect(run.rounds[1].reasons).toEqual(['the executor claims it is blocked: no access']);
  expect(run.rounds[2].reasons).toEqual(['changed outside the scope: stray']);
  expect(run.pause.why).toContain('max_failures');
  expect(first.children).toHaveLength(3);

  await project.codex({
    prompt: 'Go on.',
    root: round(step('a')),
    children: [[write({ stray: null }), say('Tidied.')]],
  });
  const resumed = await project.status();
  expect(resumed).toMatchObject({ status: 'complete', followUps: ['Go on.'] });
  expect(resumed.rounds[3].flags.join()).toContain('accept passed before any work was done');
});

test('a failing executor is sent back once and can mend its round; max_rounds then pauses the run', async () => {
  const project = await tiny({ repairs: 1, max_rounds: 1 });
  const session = await project.codex({
    root: [...round(opening('a')), next(step('b')), spawn(), say('Out of rounds.')],
    children: [[say('Done.'), ...maker('a')]],
  });
  expect(await verdicts(project)).toEqual(['pass']);
  expect(session.children[0]).toContain('[lh] The audit ran and failed');
  expect(session.manager).toContain('max_rounds');
  expect((await project.status()).status).toBe('paused');
});

test('a bad contract or policy is refused with its cause, and opens no run', async () => {
  const project = await tiny();
  const head = 'goal: G\ndone: [true]\nstep: S\n';
  const { manager } = await project.codex({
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
  const second = await project.codex({ root: [next(opening('a')), spawn()] });
  expect(second.manager).toMatch(/AGENTS\.md, line \d+: `max_round` is not a known key\. Did you mean `max_rounds`\?/);
  expect(await project.status()).toBeNull();
});

test('a time-out ends all of a check, and a check that cannot run pauses the run', async () => {
  const slow = 'test ! -f a || { setsid sleep 987 & sleep 987; }';
  const project = await tiny({ checks: [{ run: slow, timeout: 6 }] });
  await project.codex({
    root: [...round(opening('a')), next('stop: ask\nwhy: What now: tell me'), say('?')],
    children: [maker('a')],
  });
  const run = await project.status();
  expect(run.rounds[0].reasons.join()).toContain('timed out after 6 s');
  expect(run.pause).toEqual({ cause: 'ask', why: 'What now: tell me' });
  expect(processesOf(project).filter(({ command }) => command.includes('sleep 987'))).toEqual([]);

  const other = await tiny({ checks: ['no-such-program --check'] });
  const session = await other.codex({ root: [next(opening('a')), spawn()] });
  expect(session.children).toEqual([]);
  expect(await other.status()).toMatchObject({ status: 'paused', pause: { cause: 'cannot-run' }, rounds: [] });
});

test('garbage on the hook, or a fault in it, lets Codex go on with a warning and never passes a round', async () => {
  const project = await tiny();
  for (const input of ['', 'garbage', '[]', '{"hook_event_name":"Stop","session_id":"../x"}']) {
    const { exitCode, stdout } = await project.exec(['sh', '-c', loopCommand()], { input });
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining('is not a Codex event') });
  }
  const breakSnapshots = () => {
    project.write({ '.git/lh/shadow': null });
    symlinkSync('nowhere', project.path('.git/lh/shadow'));
    return say('Done.');
  };
  const session = await project.codex({ root: round(opening('a')), children: [[write({ a: 'a' }), breakSnapshots]] });
  expect(session.exitCode).toBe(0);
  expect(session.manager).toContain('the audit itself failed');
  expect(await verdicts(project)).toEqual(['interrupted']);
  expect(project.read('.git/lh/faults.jsonl')).toContain('SubagentStop');
});
