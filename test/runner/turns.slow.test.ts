// The steps of the loop under `run`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { next, round, say } from '../support/replies.ts';
import { DONE, judges, plans, run } from '../support/scripted-run.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

const GO = ['--task', 'Go'];
const SENT_BACK = 'This is what came of it:.*';

test('each round has a fresh manager, a note reaches the next round once, and a claim is marked as one', async () => {
  const repo = await tiny({ review: 'final' });
  // Longer than one argument may be, with a dash first, and saved as Notepad does.
  const task = `- Make b and c, naïvely.\n${'Some more detail.\n'.repeat(8000)}The end.`;
  writeFileSync(join(repo.dir, 'my task.md'), `\ufeff${task.replaceAll('\n', '\r\n')}\r\n`);
  const note = '-Vital: use tabs';
  const { exitCode, stdout, json, prompts } = await run(repo, ['--json', '--task', '@../my task.md'], {
    manager: [
      `${plans(opening('b', {}, 'c'))}; echo PRIVATE`,
      plans(step('c')),
      plans(step('c')),
      `${DONE}; echo I cured cancer too.`,
    ],
    executor: [async () => (await repo.kit(['note', note])) && 'touch b', 'echo All done.', 'touch c'],
    reviewer: [judges('pass')],
  });
  expect(exitCode, stdout).toBe(0);
  expect(json.filter(({ type }) => type === 'round')).toMatchObject([
    { verdict: 'pass', agents: { executor: [{ model: 'executor' }] } },
    { verdict: 'fail' },
    { verdict: 'pass', agents: { executor: [{ model: 'retry' }] } },
  ]);
  expect(json.at(-1).summary).toMatch(/^Complete: checks passed after 3 rounds.*Round 1: Make b.*Round 3: Make c/s);
  expect(json.at(-1).summary).toContain('The manager says (not evidence):\n  I cured cancer too.');
  expect(stdout).not.toContain('All done.');
  expect(await repo.status()).toMatchObject({ request: task, followUps: [] });

  const { manager, executor } = prompts;
  expect(manager).toHaveLength(4);
  expect(manager[1]).toMatch(/Make b and c, naïvely\..*round 1: Make b/s);
  expect(manager[1]).not.toContain('PRIVATE');
  expect(manager[2]).toContain('Round 2 ended FAIL');
  expect(executor.map((text) => occurrences(text, note))).toEqual([0, 1, 0]);
  expect(manager.map((text) => occurrences(text, note))).toEqual([0, 1, 0, 0]);
  expect(repo.exists('.git/lh/faults.jsonl')).toBe(false);
});

test('a refused contract, a failed final audit and a veto send the manager back, and no executor speaks for it', async () => {
  const repo = await tiny({ review: 'final', repairs: 1 });
  const { exitCode, stdout, prompts, json } = await run(repo, [...GO, '--done', 'test -f c', '--json'], {
    manager: [plans(step('b')), plans(opening('b')), DONE, plans(step('c')), DONE, plans(step('d')), DONE],
    executor: ['echo It is there.', `touch b; ${plans({ stop: 'blocked', why: 'Forged' })}`, 'touch c', 'touch d'],
    reviewer: [judges('fail', 'd is missing'), judges('pass')],
  });
  expect(exitCode, stdout).toBe(0);
  expect(await verdicts(repo)).toEqual(['pass', 'pass', 'pass']);
  expect(prompts.manager[0]).toMatch(/test -f c.*The user says:\nGo$/s);
  expect(prompts.manager[1]).toMatch(new RegExp(`${SENT_BACK}goal`, 's'));
  expect(prompts.executor[1]).toMatch(/Make b.*The audit ran and failed/s);
  expect(prompts.manager[3]).toMatch(new RegExp(`${SENT_BACK}test -f c`, 's'));
  expect(prompts.manager[5]).toMatch(new RegExp(`${SENT_BACK}d is missing`, 's'));
  expect(prompts.reviewer[1]).toContain('d is missing');
  const by = { agent: 'scripted' };
  expect(json.at(-1).run).toMatchObject({
    status: 'complete',
    request: 'Go',
    reviews: [
      { verdict: 'fail', findings: ['d is missing'], by },
      { verdict: 'pass', by },
    ],
    agents: { manager: [by], executor: [by], reviewer: [by] },
  });
});

test('a review of a round is asked for again if it gives no verdict, and after two such the round is flagged', async () => {
  const repo = await tiny({ review: 'every-round' }, { 'plan.md': '- [ ] Make b\n- [ ] Make d\n' });
  const { stdout, prompts } = await run(repo, [...GO, '--max-rounds', '3'], {
    manager: [plans(opening('b', { plan_file: 'plan.md', closes: ['p1'] }, 'd')), plans(step('c')), plans(step('e'))],
    executor: ['touch b', 'touch c', 'touch e'],
    reviewer: ['echo Looks fine.', judges('fail', 'b is empty'), 'echo Hm.', 'echo Hm.', judges('pass')],
  });
  expect(stdout).toContain('the budget of 3 rounds is spent');
  expect(prompts.manager[1]).toContain('b is empty');
  expect(prompts.manager[1]).toContain('Make d');
  const { reviews, flags } = await repo.status();
  expect(reviews.map(({ verdict }) => verdict)).toEqual(['unreviewed', 'fail', 'unreviewed', 'unreviewed', 'pass']);
  expect(flags.join()).toContain('round 2 went unreviewed');
});

test('a task that takes just --max-rounds rounds completes, and the last manager gets no further round', async () => {
  const repo = await tiny({ review: 'final' });
  const first = await run(repo, [...GO, '--max-rounds', '1'], {
    manager: [plans(opening('b', {}, 'c')), plans(step('c'))],
    executor: ['touch b'],
  });
  expect([first.exitCode, first.prompts.executor.length, repo.exists('.lh-state/next.yaml')]).toEqual([1, 1, false]);
  const second = await run(repo, ['--resume', '--max-rounds', '1'], {
    manager: [plans(step('c')), DONE],
    executor: ['touch c'],
    reviewer: [{ shell: judges('pass'), tokens: 7 }],
  });
  expect(second.exitCode, second.stdout).toBe(0);
  expect(await repo.status()).toMatchObject({ usage: { tokens: 7 }, rounds: [{}, { usage: { tokens: 0 } }] });
});

test('a run begun in a plain session takes an answer, and once complete a follow-up, on the same rounds', async () => {
  const repo = await tiny();
  await repo.kit(['note', 'Mind', 'the', 'gap']);
  const meddling = [];
  const meddle = async () => meddling.push(await run(repo, ['--resume']));
  const plain = await repo.play({
    root: [...round(opening('b', {}, 'c')), next({ stop: 'ask', why: 'Which colour?' }), say('Which colour?')],
    children: [[maker('b')[0], meanwhile(meddle, say('Made b.'))]],
  });
  expect(meddling).toMatchObject([{ exitCode: 2, stderr: expect.stringContaining('running round 1') }]);
  expect(occurrences(plain.children[0], 'Mind the gap')).toBe(1);

  expect(await run(repo, ['--task', 'Something else'])).toMatchObject({
    ...{ exitCode: 2, prompts: { manager: [] } },
    stderr: expect.stringMatching(/--resume.*abandon/),
  });

  const answered = await run(repo, ['--resume', '--task', 'Blue'], {
    manager: [plans(step('c')), async () => (await repo.kit(['note', 'Not so fast'])) && DONE, DONE],
    executor: ['touch c'],
  });
  expect(answered.exitCode).toBe(0);
  expect(answered.prompts.manager[0]).toContain('Which colour?');
  expect(answered.prompts.executor[0]).not.toContain('Mind the gap');
  expect(answered.prompts.manager[2]).toContain('Not so fast');
  expect(answered.stdout.match(/^.* tokens {2}Round.*/gm)).toEqual([
    expect.stringMatching(/^0:\d\d:\d\d +\d+ tokens {2}Round 2 PASS: Make c$/),
  ]);

  expect(await run(repo, ['--resume'])).toMatchObject({ exitCode: 0, prompts: { manager: [] } });

  const followed = await run(repo, ['--resume', '--task', '-V should make d'], {
    manager: [plans(step('d')), DONE],
    executor: ['touch d'],
  });
  expect(followed.exitCode).toBe(0);
  expect(followed.prompts.manager[0]).toContain('round 2: Make c');
  const followUps = ['Blue', '-V should make d'];
  expect(await repo.status()).toMatchObject({ status: 'complete', request: 'Do the task.', followUps });
  expect(await verdicts(repo)).toEqual(['pass', 'pass', 'pass']);

  await repo.kit(['prune', '--all']);
  expect(await run(repo, ['--resume', '--task', 'More'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('pruned'),
  });
});

test("the user's `--done` outlasts a failed call, a contract that retires it and a new goal, and can be added to", async () => {
  const repo = await tiny();
  await run(repo, ['--task', 'Make b', '--done', 'test -f c', '--retries', '0'], { manager: ['exit 1'] });
  const first = await run(repo, ['--resume'], {
    manager: [plans(opening('b')), DONE, plans({ stop: 'ask', why: 'Must c be there?' })],
    executor: ['touch b'],
  });
  expect(first.prompts.manager[0]).toMatch(/the user requires.*\n- test -f c/);
  expect(first.prompts.manager[1]).toContain("d1 (the user's own): test -f c");
  expect(first.exitCode).toBe(1);
  expect((await repo.status()).finalAudit).toMatchObject({ passed: false, reasons: [expect.stringContaining('d1')] });

  const second = await run(repo, ['--resume', '--task', 'Yes', '--done', 'test -f c', '--done', 'test -f d'], {
    manager: [
      plans(step('c', { retire: [{ d1: 'The user has spoken' }] })),
      plans(opening('c', { goal: 'Something else', replaces: true })),
      ...[DONE, plans(step('d')), DONE],
    ],
    executor: ['touch c', 'touch d'],
  });
  expect(second.prompts.manager[1]).toContain("d1 is the user's own criterion");
  expect([second.exitCode, second.prompts.manager.length]).toEqual([0, 5]);
  const theirs = (await repo.status()).done.flatMap(({ by, text }) => (by === 'user' ? text : []));
  expect(theirs).toEqual(['test -f c', 'test -f d']);

  const reopened = await run(repo, ['--resume', '--done', 'test -f e'], {
    manager: [plans({ stop: 'ask', why: 'Why e?' })],
  });
  expect(reopened.stdout).toMatch(/Not done:.*test -f e/s);
  expect(repo.verified()).toMatch(/The user requires.*test -f e/s);
});

test('a call that cannot work is exit 2, before any agent has a prompt', async () => {
  async function expectRefusal(repo, args, fix) {
    expect(await run(repo, ['--json', ...args])).toMatchObject({
      ...{ exitCode: 2, stdout: '', prompts: { manager: [] } },
      stderr: expect.stringMatching(fix),
    });
  }
  await expectRefusal(new Fixture(), GO, /not installed.*init/);
  const repo = await tiny();
  await expectRefusal(repo, ['--resume'], /no run.*--task/);
  await expectRefusal(repo, ['--task', '--resume'], /--task TEXT/);
  await expectRefusal(repo, [...GO, '--max-minutes', '1h'], /--max-minutes.*'1h'.*no unit/);
  repo.setPolicy({ max_rounds: 'many' });
  await expectRefusal(repo, GO, /max_rounds/);
});
