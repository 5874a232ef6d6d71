import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finish, judgement, next, review, round, say, shell, spawn } from '../support/replies.ts';
import { run } from '../support/runner.ts';
import { maker, occurrences, opening, step, tiny } from '../support/tiny.ts';

const states = async (repo) => (await repo.status()).plan.map(({ id, state }) => `${id} ${state}`).join(', ');
const ticker = (name) => [shell(`touch ${name}; sed -i 's/\\[ \\]/[x]/' PLAN.md`), say('All ticked.')];

test("run --plan works through a checklist over several calls, with the user's edits and without an agent's ticks", async () => {
  const plan = '\ufeff# Files\r\n\r\n- [X] Start\r\n- [ ] File a\r\n  - in lower case\r\n- [ ] File b\r\n';
  const repo = await tiny({ review: 'final' }, { 'PLAN.md': plan, 'EMPTY.md': 'Nothing yet.\n' });
  for (const [file, words] of [
    ['EMPTY.md', 'EMPTY.md has no items'],
    ['gone.md', 'there is no such file'],
    ['.codex', 'not a regular file'],
  ]) {
    expect(await repo.kit(['run', '--plan', file])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(words),
    });
  }
  const first = await run(repo, ['--plan', 'PLAN.md', '--max-rounds', '1'], {
    roots: [[...round(opening('a', { closes: ['p2'] })), ...finish()]],
    children: [ticker('a')],
  });
  expect(first.managers[0].text).toContain('- p2: File a\n- p3: File b');
  expect(first.children[0].text).toContain('p2: File a\n  > - in lower case');
  expect(first.stdout).toMatch(
    /PLAN.md is the plan: 3 items, 1 ticked.*\(plan: 2 of 3\).*NOT complete.*File b \(p3\)/s,
  );
  expect((await repo.kit(['status'])).stdout).toMatch(/Plan: 2 of 3 done\n +p3 {2}File b/);
  await repo.kit(['rollback', '0', '--yes']);
  expect(await states(repo)).toBe('p1 done, p2 open, p3 open');
  await repo.kit(['rollback', '--undo', '--yes']);

  repo.write({ 'PLAN.md': repo.read('PLAN.md').replace('- [X]', '- [ ] File c\r\n- [X]') });
  const second = await run(repo, ['--resume', '--plan', 'PLAN.md'], {
    roots: [
      [
        next({ stop: 'done', retire: { p3: 'Hard' } }),
        say('Done.'),
        say('Done.'),
        ...round(step('b', { closes: ['p3', 'p4'] })),
        ...finish(),
        ...review(),
      ],
    ],
    children: [maker('b'), [judgement('pass')]],
  });
  for (const words of [
    '2 of 3 done',
    'The user edited their plan (p4)',
    'only after the user has spoken',
    'has 2 open items',
  ]) {
    expect(second.managers[0].text).toContain(words);
  }
  expect(second.children[1].text).toMatch(
    /Round 2 \(Make b\) changed b \(added\) .*, and closed 2 items:\n- p4: File c\n- p3: File b/,
  );
  expect([second.exitCode, await states(repo)]).toEqual([0, 'p4 done, p1 done, p2 done, p3 done']);
  expect((await repo.kit(['report'])).stdout).toMatch(
    /## Plan: 4 of 4 done\n\n- File c \(p4, the user's, closed by round 2\)/,
  );
  expect(repo.verified()).toMatch(/## Plan\n.*Round 1 — PASS.*2 of 3.*Rolled back.*1 of 3.*plan changed.*4 of 4/s);

  repo.write({ 'PLAN.md': `${repo.read('PLAN.md')}- [ ] File d\r\n` });
  await run(repo, ['--resume'], { roots: [[next({ stop: 'blocked', why: 'No d' }), say('Blocked.')]] });
  expect(await repo.status()).toMatchObject({ status: 'paused', plan: { 4: { id: 'p5', state: 'open', by: 'user' } } });
});

test('a plan that has opened no run yet is kept, and takes in edits too', async () => {
  const repo = await tiny({}, { 'PLAN.md': '- [ ] File a\n' });
  await run(repo, ['--plan', 'PLAN.md'], {
    roots: [[ticker('x')[0], next({ stop: 'ask', why: 'Only a?' }), say('?')]],
  });
  repo.write({ 'PLAN.md': `${repo.read('PLAN.md')}- [ ] File b\n` });
  await run(repo, ['--resume', '--task', 'No.', '--max-rounds', '1'], {
    roots: [round(opening('b', { closes: 'p2' }))],
    children: [maker('b')],
  });
  expect(await states(repo)).toBe('p1 open, p2 done');
});

test("plan_file pins only a file that is the user's and that the agent may read, even one that git ignores", async () => {
  const repo = await tiny({}, { '.gitignore': 'PLAN.md\n', 'secret/list.md': '- Hush\n', 'OLD.md': '- Old\n' });
  writeFileSync(join(repo.dir, 'outside.md'), '- Hush\n');
  symlinkSync(join(repo.dir, 'outside.md'), repo.path('link.md'));
  repo.write({ 'PLAN.md': '- [ ] File a\n- [ ] File b\n- [ ] File c\n' });
  const tries = ['../outside.md', 'link.md', 'secret/list.md', 'gone.md', 'MINE.md'].flatMap((file) => [
    next(opening('a', { plan_file: file })),
    spawn(),
  ]);
  const first = await repo.codex({
    prompt: 'Work through my list. Leave MINE.md alone.',
    args: [],
    config: {
      default_permissions: 'mine',
      permissions: {
        mine: { extends: ':workspace', filesystem: { ':workspace_roots': { 'secret/list.md': 'deny' } } },
      },
    },
    root: [
      shell('echo "- Nothing" > MINE.md'),
      ...tries,
      ...round(opening('a', { plan_file: 'PLAN.md', closes: ['File a'] })),
      next({ stop: 'ask', why: 'More?' }),
    ],
    children: [ticker('a')],
  });
  expect(occurrences(first.manager, 'no file of this repository that you may read')).toBe(4);
  expect(first.manager).toContain('an agent may have changed "MINE.md"');
  expect(first.manager).not.toContain('Hush');
  expect(first.manager).toContain('Closed p1. Plan: 1 of 3 done. Open:\n- p2: File b');

  repo.write({ 'PLAN.md': repo.read('PLAN.md').replace('- [x] File c', '- [ ] Tidy up') });
  const second = await repo.codex({
    prompt: 'Forget b.',
    root: [
      next({ stop: 'done', retire: { p4: 'Too new' } }),
      say('Done.'),
      next(step('d', { plan_file: 'OLD.md' })),
      spawn(),
      ...round(step('d', { plan_file: 'PLAN.md', closes: ['p4'], retire: { p2: 'The user said so' } })),
      ...finish(),
    ],
    children: [maker('d')],
  });
  expect(second.manager).toContain('ask the user to name the file');
  expect(second.manager).toContain('p4 is an item of the user');
  expect([(await repo.status()).status, await states(repo)]).toEqual([
    'complete',
    'p1 done, p2 dropped, p4 done, p3 dropped',
  ]);
});
