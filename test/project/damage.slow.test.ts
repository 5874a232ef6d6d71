// Damage to what the kit keeps beside its journals must stop no hook, and must not pass unseen where it costs something.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompts, rememberPrompt } from '../../src/project/prompts.ts';
import { finish, round, say } from '../support/replies.ts';
import { scratch } from '../support/scratch.ts';
import { maker, meanwhile, opening, step, tiny, verdicts } from '../support/tiny.ts';

const DAMAGE = { 'cut short': '{"said":[{"tu', 'filled with zeros': '\0\0\0\0', 'of another shape': 'null' };

const storedIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));

test.each(Object.entries(DAMAGE))('a stored prompt that is %s costs no other prompt', (_, damage) => {
  const folder = scratch();
  const remember = (turn, text, problem) => rememberPrompt(folder, 's', { turn, text }, { problem });
  remember('1', 'First', 'as first left');
  appendFileSync(join(folder, 'prompts/s.jsonl'), `\n${damage}`);
  remember('1', 'Steering', 'as an agent left it');
  remember('2', 'Second', 'as left next');
  const { said, damaged } = readPrompts(folder, 's');
  expect([damaged, ...said.map(({ text, policy }) => `${text}: ${policy.problem}`)]).toEqual([
    true,
    ...['First: as first left', 'Steering: as first left', 'Second: as left next'],
  ]);
});

test('a run opens although its request was lost, and is flagged for that', async () => {
  const project = await tiny();
  const damage = () => {
    for (const file of storedIn(project.path('.git/lh/prompts'), /jsonl$/))
      writeFileSync(file, readFileSync(file).subarray(0, 30));
  };
  const [first, ...rest] = [...round(opening('a')), ...finish()];
  const { notices } = await project.play({ root: [meanwhile(damage, first), ...rest], children: [maker('a')] });
  expect(notices).not.toContain('lh-codex-kit failed');
  expect(await project.status()).toMatchObject({
    status: 'complete',
    flags: [expect.stringContaining("a stored message of the user's was damaged")],
  });
});

test.each([DAMAGE['cut short'], '{}'])('a run with a plan goes on when each stored file holds %s', async (damage) => {
  const project = await tiny({}, { 'PLAN.md': '- [ ] Make a\n- [ ] Make b\n' });
  await using session = await project.session();
  await session.turn({
    prompt: 'Work through PLAN.md.',
    root: [...round(opening('a', { plan_file: 'PLAN.md', closes: ['p1'] }, 'b')), say('Later.'), say('Later.')],
    children: [maker('a')],
  });
  // To go on without the record of ignored files could leak one, so that alone stops the run, with advice.
  const files = storedIn(project.path('.git/lh'), /(?<!ignored)\.json$/);
  expect(files.join()).toMatch(/plan-as-left/);
  for (const file of files) writeFileSync(file, damage);
  const { notices } = await session.turn({
    root: [...round(step('b', { closes: ['p2'] })), ...finish()],
    children: [maker('b')],
  });
  expect(notices).not.toContain('lh-codex-kit failed');
  expect([await verdicts(project), (await project.status()).status]).toEqual([['pass', 'pass'], 'complete']);
});
