// How a round ends, and what follows from that.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loopCommand } from '../../src/hosts/codex/entries.ts';
import { processesOf } from '../support/processes.ts';
import { finish, next, round, say, spawn, write } from '../support/replies.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

const ask = [next({ stop: 'ask', why: 'Is that all?' }), say('Is that all?')];

test('scope, no change and BLOCKED each end a round; max_failures pauses, and the next message resumes', async () => {
  const project = await tiny();
  const first = await project.play({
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

  await project.play({
    prompt: 'Go on.',
    root: round(step('a')),
    children: [[write({ stray: null }), say('Tidied.')]],
  });
  const resumed = await project.status();
  expect(resumed).toMatchObject({ status: 'complete', followUps: ['Go on.'] });
  expect(resumed.rounds[3].flags.join()).toContain('accept passed before any work was done');
});

test('a failing executor is sent back once and can fix its round; max_rounds then pauses the run', async () => {
  const project = await tiny({ repairs: 1, max_rounds: 1 });
  const session = await project.play({
    root: [...round(opening('a')), next(step('b')), spawn(), say('Out of rounds.')],
    children: [[say('Done.'), ...maker('a')]],
  });
  expect(await verdicts(project)).toEqual(['pass']);
  expect(session.children[0]).toContain('[lh] The audit ran and failed');
  expect(session.manager).toContain('max_rounds');
  expect((await project.status()).status).toBe('paused');
});

test('a time-out ends all of a check', async () => {
  const slow = 'test ! -f a || { setsid sleep 987 & sleep 987; }';
  const project = await tiny({ checks: [{ run: slow, timeout: 2 }] });
  await project.play({
    // Only a sandbox can end what has left its session.
    confined: true,
    root: [...round(opening('a')), next('stop: ask\nwhy: What now: tell me'), say('?')],
    children: [maker('a')],
  });
  const run = await project.status();
  expect(run.rounds[0].reasons.join()).toContain('timed out after 2 s');
  expect(run.pause).toEqual({ cause: 'ask', why: 'What now: tell me' });
  expect(processesOf(project).filter(({ command }) => command.includes('sleep 987'))).toEqual([]);
});

test('a check that cannot run pauses the run before any executor starts', async () => {
  const project = await tiny({ checks: ['no-such-program --check'] });
  const session = await project.play({ root: [next(opening('a')), spawn()] });
  expect(session.children).toEqual([]);
  expect(await project.status()).toMatchObject({ status: 'paused', pause: { cause: 'cannot-run' }, rounds: [] });
});

test('an investigation reports its whole answer to later executors, and leaves a failed round in force', async () => {
  const project = await tiny({ repairs: 1 });
  const answer = `## Findings\n${'The cause is in the parser. '.repeat(100)}\nThe last line.`;
  const session = await project.play({
    root: [
      ...round(opening('a')),
      ...round({ investigate: 'Why is a missing?' }),
      ...finish(),
      ...round(step('a')),
      ...round({ investigate: 'Anything else?' }),
      ...ask,
    ],
    children: [
      [...maker('b'), say('Done.')],
      [write({ scratch: 'x' }), say('Early.'), write({ scratch: null }), say(answer)],
      maker('a'),
      [write({ a: 'changed' }), say('No.'), say('No.')],
    ],
  });
  const { rounds } = await project.status();
  expect(rounds.map(({ verdict }) => verdict)).toEqual(['fail', 'reported', 'pass', 'fail']);
  expect(rounds[1].answer).toBe(answer);
  expect(rounds[3].reasons).toEqual(['an investigation may change nothing, and these changed: a']);
  expect(session.manager).toMatch(/final audit failed[\s\S]*accept r1\.1/);
  expect(session.children[2]).toMatch(
    /Round 1 ended FAIL[\s\S]*a claim that nothing has checked[\s\S]*> The last line\./,
  );
  expect(project.verified()).toMatch(/Round 2 — REPORTED[\s\S]*claim \(not evidence\):\n {2}```text\n {2}## Findings/);
  expect(session.manager).toContain('Checks passed. Changed: a (added), b (added).');
});

test('an unmet accept that a manager drops stays flagged, even if the round that drops it does not pass', async () => {
  const project = await tiny();
  await project.play({
    root: [...round(opening('hard', {}, 'easy')), ...round(step('easy')), ...round(step('easy'))],
    children: [[say('BLOCKED: too hard')], [say('BLOCKED: on purpose')], maker('easy')],
  });
  expect(await verdicts(project)).toEqual(['blocked', 'blocked', 'pass']);
  expect(await project.status()).toMatchObject({
    status: 'complete',
    flags: ['round 2: accept r1.1 (test -f hard) was never met, and this contract drops it'],
  });
});

test('garbage on the hook lets the host go on, with a warning', async () => {
  const project = await tiny();
  for (const input of ['', 'garbage', '[]', '{"hook_event_name":"Stop","session_id":"../x"}']) {
    const { exitCode, stdout } = await project.exec(['sh', '-c', loopCommand()], { input });
    expect(exitCode).toBe(0);
    expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining('is not a Codex event') });
  }
});

test('a fault in the audit lets the host go on, and never passes the round', async () => {
  const project = await tiny();
  const breakSnapshots = () => {
    project.write({ '.git/lh/shadow': null });
    symlinkSync('nowhere', project.path('.git/lh/shadow'));
    return say('Done.');
  };
  const session = await project.play({ root: round(opening('a')), children: [[write({ a: 'a' }), breakSnapshots]] });
  expect(session.manager).toContain('the audit itself failed');
  expect(await verdicts(project)).toEqual(['interrupted']);
  expect(project.read('.git/lh/faults.jsonl')).toContain('SubagentStop');
});
