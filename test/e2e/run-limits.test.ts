import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { finish, round, say, shell } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { hang, maker, opening, tiny } from '../support/tiny.ts';

const ofType = (json, wanted) => json.filter(({ type }) => type === wanted);

test('a failed request is retried with back-off a bounded number of times, the task is kept, and rounds are counted', async () => {
  const repo = await tiny();
  const failed = await run(repo, ['--json', '--task', 'Make b', '--retries', '1'], {
    roots: [[{ status: 500 }], [{ status: 429 }]],
  });
  expect(failed.exitCode).toBe(1);
  expect(failed.requests).toHaveLength(2);
  expect(failed.requests[1].at - failed.requests[0].at).toBeGreaterThan(2000);
  expect(failed.json.at(-1)).toMatchObject({
    status: 'not-started',
    summary: expect.stringMatching(/429.*tried 2 times.*task is kept/s),
  });

  const resumed = await run(repo, ['--json', '--resume', '--max-rounds', '2'], {
    roots: [manages('b', 'c'), manages('b')],
    children: [[{ status: 429 }], maker('b')],
  });
  expect(resumed.managers).toHaveLength(2);
  expect(resumed.json.at(-1).summary).toMatch(/--max-rounds.*Passed:\n {2}- Round 2.*Not done:\n {2}- `test -f c`/s);
  expect(ofType(resumed.json, 'retry')).toMatchObject([
    { why: expect.stringMatching(/executor.*429/), waitSeconds: 2 },
  ]);
  expect(await repo.status()).toMatchObject({ request: 'Make b', followUps: [] });
});

test("a time-out is called one and recovered from, and waits for an executor or a check are not the manager's", async () => {
  const seconds = 10;
  const repo = await tiny();
  const slowly = async () => {
    await sleep(seconds * 1000);
    return say('Made it.');
  };
  const result = await run(repo, ['--task', 'Make b', '--manager-timeout', String(seconds)], {
    roots: [[hang], [...round(opening('b', { done: [{ run: `sleep ${seconds}` }] })), ...finish()]],
    children: [[maker('b')[0], slowly]],
  });
  expect(result.stdout.match(/Starting a fresh manager.*/g)).toEqual([
    `Starting a fresh manager: the manager timed out after ${seconds} s (--manager-timeout)`,
  ]);
  expect(result.exitCode).toBe(0);
  expect((await repo.status()).request).toBe('Make b');
});

test("an executor's time-out ends its manager's turn, and the next manager is told of it", async () => {
  const repo = await tiny({ executor_timeout: 1 });
  const result = await run(repo, ['--task', 'Make b'], {
    roots: [manages('b', 'b'), [shell('echo "stop: blocked\nwhy: Too slow" > .lh-state/next.yaml')]],
    children: [[hang]],
  });
  expect(result.stdout).toMatch(/Round 1 INTERRUPTED: Make b — the executor timed out/);
  expect(result.managers[1].text).toContain('the executor timed out');
  expect(result.stdout).toMatch(/NOT complete: the manager says it is blocked: Too slow.*--resume --task/s);
  expect(result.exitCode).toBe(1);
});

test('the budgets for tokens and time bite in the middle of a turn, and an idle manager does not loop', async () => {
  const repo = await tiny();
  const byTokens = await run(repo, ['--json', '--task', 'Go', '--max-tokens', '5k'], {
    root: manages('b', 'c'),
    children: [[shell('true'), hang]],
    tokens: ({ role }) => (role === 'child' ? 5000 : 10),
  });
  expect(ofType(byTokens.json, 'round')).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringContaining('--max-tokens')] },
  ]);

  const byTime = await run(repo, ['--json', '--resume', '--max-minutes', '0.05'], { root: [hang] });
  expect(byTime.json.at(-1).summary).toContain('--max-minutes');
  for (const { exitCode, json } of [byTokens, byTime]) {
    expect({ exitCode, ...json.at(-1) }).toMatchObject({ exitCode: 1, status: 'open', cause: 'budget' });
  }

  const idle = await run(repo, ['--json', '--resume']);
  expect(idle.managers).toHaveLength(1);
  expect(idle.json.at(-1)).toMatchObject({ status: 'paused', summary: expect.stringContaining('Final audit: ') });
});

test('a first manager that does nothing is the last, a failed hook is reported, and silent hooks end the run', async () => {
  const repo = await tiny();
  // The prompt's hook needs a folder here.
  mkdirSync(repo.path('.git/lh'), { recursive: true });
  writeFileSync(repo.path('.git/lh/prompts'), '');
  const idle = await run(repo, ['--task', 'Make b'], { root: [say('\x1b[2JAll done!')] });
  expect(idle.exitCode).toBe(1);
  expect(idle.requests).toHaveLength(1);
  expect(idle.stdout).toContain('NOT started: the manager started no round. It said (not evidence): All done!');
  expect(idle.stdout).toMatch(/The UserPromptSubmit hook failed: .*doctor/);

  const script = readdirSync(repo.path('.codex/lh')).find((name) => name.startsWith('loop.'));
  repo.write({ [`.codex/lh/${script}`]: '' });
  const { json, exitCode } = await run(repo, ['--json', '--resume'], { root: [shell('true'), hang] });
  expect({ exitCode, ...json.at(-1) }).toMatchObject({ exitCode: 1, cause: 'unchecked', status: 'not-started' });
});
