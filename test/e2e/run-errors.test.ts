// What a provider can answer, for each role, and what is on record afterwards.
import { expect, test } from 'vitest';
import { latestCall, readCalls } from '../../src/journal/calls.ts';
import { findProject } from '../../src/project/project.ts';
import { finish, judgement, next, REFUSED, review, say } from '../support/replies.ts';
import { manages, run, startRun } from '../support/runner.ts';
import { hang, maker, tiny, until } from '../support/tiny.ts';

const ofType = (json, wanted) => json.filter(({ type }) => type === wanted);

/** How each role comes to make its first request, in a run that is as far as that role. */
const STRIKES = {
  manager: (error) => ({ root: [error] }),
  executor: (error) => ({ root: [...manages('b', 'b'), hang], children: [[error]] }),
  reviewer: (error) => ({ root: [...finish(), ...review(), hang], children: [[error]] }),
};

/** A run whose one round has passed, and which is not finished. */
async function awaitingReview() {
  const repo = await tiny({ review: 'final' });
  await run(repo, ['--task', 'Make b', '--max-rounds', '1'], { root: manages('b', 'b'), children: [maker('b')] });
  return repo;
}

test.each(Object.keys(STRIKES))('a lasting error in the %s ends the call at once and fails nothing', async (role) => {
  const repo = role === 'reviewer' ? await awaitingReview() : await tiny({ max_failures: 1 });
  const errors = [
    [REFUSED.wrongModel, 'gpt-0` does not exist'],
    [REFUSED.signedOut, 'Incorrect API key'],
    [REFUSED.noQuota, 'Quota exceeded'],
  ];
  for (const [index, [error, words]] of errors.entries()) {
    const what = index === 0 && role !== 'reviewer' ? ['--task', 'Make b'] : ['--resume'];
    const { json, managers, exitCode } = await run(repo, ['--json', ...what], STRIKES[role](error));
    const why = expect.stringMatching(`the ${role}'s model request failed: .*${words}`);
    const status = role === 'manager' ? 'not-started' : 'open';
    expect({ exitCode, ...json.at(-1) }).toMatchObject({ exitCode: 1, status, cause: 'failed', summary: why });
    expect(managers).toHaveLength(1);
    expect(latestCall(await findProject(repo.repo))).toMatchObject({ ending: { why }, failure: { role } });
  }
  expect((await repo.kit(['status'])).stdout).toMatch(/`run` ended at .*Quota exceeded/);
});

test('a usage limit is waited out in each role, at no cost, and all that was used is on record', async () => {
  const repo = await tiny({ review: 'final', max_failures: 1 });
  const limit = REFUSED.usageLimit(2);
  const reviews = [...review(), hang];
  const { json, requests, exitCode } = await run(
    repo,
    ['--json', '--task', 'Make b', '--retries', '0', '--max-rounds', '2'],
    {
      roots: [
        [limit],
        [...manages('b', 'b'), hang],
        manages('b'),
        [...finish(), ...reviews],
        [say('Go on.'), ...reviews],
        [say('Go on.'), ...review()],
      ],
      children: [[limit], maker('b'), [limit], [limit], [judgement('pass')]],
      tokens: ({ role }) => (role === 'root' ? 9 : 999),
    },
  );
  expect(exitCode).toBe(0);
  const waits = ofType(json, 'wait');
  expect(waits.map(({ role }) => role)).toEqual(['manager', 'executor', 'reviewer', 'reviewer']);
  expect(performance.timeOrigin + requests[1].at).toBeGreaterThan(Date.parse(waits[0].until) - 500);
  expect(ofType(json, 'retry')).toEqual([]);

  const { rounds, usage } = await repo.status();
  expect(rounds).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringMatching(/executor's .* usage limit/)] },
    { verdict: 'pass', usage: { tokens: 2040, roles: { manager: { tokens: 40 }, executor: { tokens: 2000 } } } },
  ]);
  expect(usage).toMatchObject({ tokens: json.at(-1).tokens, roles: { reviewer: { tokens: 1000 } } });
  expect(usage.seconds).toBeGreaterThan(0);
  expect(usage.seconds).toBeLessThan(json.at(-1).seconds);
});

test('a task that opens no run is on record through a wait, a stop, a kill and a question', async () => {
  const repo = await tiny();
  const project = await findProject(repo.repo);
  const waiting = async (args) => {
    const started = await startRun(repo, args, { root: [REFUSED.usageLimit(3 * 86_400)] });
    await until(() => latestCall(project)?.doing?.what === 'waiting');
    return started;
  };
  const first = await waiting(['--task', 'Paint it']);
  expect(Date.parse(latestCall(project).doing.until) - Date.now()).toBeGreaterThan(2.9 * 86_400_000);
  expect((await repo.kit(['status'])).stdout).toMatch(/^STARTING {2}Paint it\n.*waiting until \d{4}-.*usage limit/);
  await repo.kit(['stop']);
  expect((await first.ended).requests).toHaveLength(1);

  const second = await waiting(['--resume']);
  second.child.kill('SIGKILL');
  await second.ended;
  const asked = await run(repo, ['--resume'], { root: [next({ stop: 'ask', why: 'Which colour?' })] });
  expect(asked.stdout).toContain('NOT started: the manager asks: Which colour?');
  expect(JSON.parse((await repo.kit(['status', '--json'])).stdout)).toMatchObject({
    run: null,
    call: { task: 'Paint it', question: 'Which colour?', failure: null },
  });

  const answered = await run(repo, ['--resume', '--task', 'Blue'], {
    root: [...manages('b', 'b'), ...finish()],
    children: [maker('b')],
  });
  expect(answered.managers[0].text).toMatch(/Paint it\s+.*Which colour\?.*\s+Blue/);
  const { id } = await repo.status();
  expect(readCalls(project).map(({ run, ending }) => [run, ending.cause])).toEqual(
    ['stopped', 'killed', 'idle', 'settled'].map((cause) => [id, cause]),
  );
  expect((await repo.kit(['log'])).stdout).toMatch(/## Usage\n- Round 1: .*## Calls.*stopped.*killed.*Which colour/s);
});

test("in plain codex, a pause for failed requests gives the provider's words, and usage is on record too", async () => {
  const repo = await tiny({ review: 'final', max_failures: 1 });
  await repo.codex({ root: manages('b', 'b'), children: [[REFUSED.wrongModel]] });
  expect((await repo.status()).pause.why).toMatch(/max_failures.*executor's model request failed.*does not exist/);

  const reviewing = [...review(), say('It failed.')];
  const { requests } = await repo.codex({
    root: [...manages('b'), ...finish(), ...reviewing, ...reviewing],
    children: [maker('b'), [REFUSED.rateLimit], [REFUSED.rateLimit]],
  });
  const { pause, usage } = await repo.status();
  expect(pause.why).toMatch(/unreviewed: the reviewer's model request failed.*429/);
  // Four requests of the first manager were answered, and all here but the reviewers'.
  expect(usage.tokens).toBe(11 * (4 + requests.length - 2));
});
