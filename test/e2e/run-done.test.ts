import { expect, test } from 'vitest';
import { finish, next, round, say, spawn } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';

const theirs = ({ done }) => done.flatMap(({ by, text }) => (by === 'user' ? text : []));

test("the user's `--done` outlasts a failed call, a contract that retires it and a new goal, and can be added to", async () => {
  const repo = await tiny();
  await run(repo, ['--task', 'Make b', '--done', 'test -f c', '--retries', '0'], { root: [{ status: 500 }] });
  const first = await run(repo, ['--resume'], {
    roots: [[...manages('b', 'b'), ...finish()], [next({ stop: 'ask', why: 'Must c be there?' })]],
    children: [maker('b')],
  });
  expect(first.managers[0].text).toMatch(/the user requires.*\n- test -f c/);
  expect(first.managers[1].text).toContain("d1 (the user's own): test -f c");
  expect(first.exitCode).toBe(1);
  expect((await repo.status()).finalAudit).toMatchObject({ passed: false, reasons: [expect.stringContaining('d1')] });

  const second = await run(repo, ['--resume', '--task', 'Yes', '--done', 'test -f c', '--done', 'test -f d'], {
    roots: [
      [
        ...[next(step('c', { retire: [{ d1: 'The user has spoken' }] })), spawn()],
        ...round(opening('c', { goal: 'Something else', replaces: true })),
        ...finish(),
      ],
      [...manages('d'), ...finish()],
    ],
    children: [maker('c'), maker('d')],
  });
  expect(second.managers[0].text).toContain("d1 is the user's own criterion");
  expect(second.managers).toHaveLength(2);
  expect(second.exitCode).toBe(0);
  expect(theirs(await repo.status())).toEqual(['test -f c', 'test -f d']);

  const reopened = await run(repo, ['--resume', '--done', 'test -f e'], {
    root: [next({ stop: 'ask', why: 'Why e?' }), say('?')],
  });
  expect(reopened.stdout).toMatch(/Not done:.*test -f e/s);
  expect(repo.verified()).toMatch(/The user requires.*test -f e/s);
});
