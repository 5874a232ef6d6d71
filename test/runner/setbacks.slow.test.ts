// Failed requests, limits and time-outs, for each role, and what is on record afterwards.
import { expect, test } from 'vitest';
import { latestCall, readCalls } from '../../src/project/calls.ts';
import { recordFault } from '../../src/project/hook-log.ts';
import { findProject } from '../../src/project/project.ts';
import { finish, REFUSED, review, round, say } from '../support/replies.ts';
import { DONE, judges, plans, run, spawnRun, startRun } from '../support/scripted-run.ts';
import { hang, maker, opening, step, tiny, until, verdicts } from '../support/tiny.ts';

const GO = ['--json', '--task', 'Make b'];
const RESUME = ['--json', '--resume'];
const ofType = (json, wanted) => json.filter(({ type }) => type === wanted);

const fails = (kind, message, more = {}) => ({ failure: { kind, message, ...more } });
const limit = (seconds) =>
  fails('limit', 'You have hit your usage limit', { resetsAt: new Date(Date.now() + seconds * 1000).toISOString() });

test('a lasting error in any role ends the call at once and fails nothing', async () => {
  const repo = await tiny({ review: 'final', max_failures: 1 });
  const error = fails('lasting', 'Quota exceeded');
  async function expectEnd(role, args, scripts) {
    const { json, exitCode, prompts } = await run(repo, args, scripts);
    const why = expect.stringMatching(`the ${role}'s model request failed: Quota exceeded`);
    const status = role === 'manager' ? 'not-started' : 'open';
    expect({ exitCode, ...json.at(-1) }).toMatchObject({ exitCode: 1, status, cause: 'failed', summary: why });
    expect(prompts[role]).toHaveLength(1);
    expect(latestCall(await findProject(repo.repo))).toMatchObject({ ending: { why }, failure: { role } });
  }
  await expectEnd('manager', GO, { manager: [error] });
  await expectEnd('executor', RESUME, { manager: [plans(opening('b'))], executor: [error] });
  await expectEnd('reviewer', RESUME, { manager: [plans(step('b')), DONE], executor: ['touch b'], reviewer: [error] });
  await expectEnd('reviewer', RESUME, { reviewer: [error] });
  await expectEnd('reviewer', RESUME, { reviewer: [error] });
  expect((await repo.kit(['status'])).stdout).toMatch(/`run` ended at .*Quota exceeded/);
});

test('a usage limit is waited out in each role, at no cost, and all that was used is on record', async () => {
  const repo = await tiny({ review: 'final', max_failures: 1 });
  const hit = limit(3600);
  const manages = (shell) => ({ shell, tokens: 10 });
  const { json, exitCode, waits } = await run(repo, [...GO, '--retries', '0', '--max-rounds', '2'], {
    manager: [hit, ...[plans(opening('b')), plans(step('b')), DONE, 'echo Go on.', 'echo Go on.'].map(manages)],
    executor: [hit, { shell: 'touch b', tokens: 2000 }],
    reviewer: [hit, hit, { shell: judges('pass'), tokens: 1000 }],
  });
  expect(exitCode).toBe(0);
  expect(ofType(json, 'wait').map(({ role }) => role)).toEqual(['manager', 'executor', 'reviewer', 'reviewer']);
  expect(waits).toEqual(ofType(json, 'wait').map(({ until }) => until));
  expect(waits.filter((until) => until < hit.failure.resetsAt)).toEqual([]);
  expect(ofType(json, 'retry')).toEqual([]);

  const { rounds, usage } = await repo.status();
  expect(rounds).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringMatching(/executor's .* usage limit/)] },
    { verdict: 'pass', usage: { tokens: 2010, roles: { manager: { tokens: 10 }, executor: { tokens: 2000 } } } },
  ]);
  expect(usage).toMatchObject({ tokens: json.at(-1).tokens, roles: { reviewer: { tokens: 1000 } } });
});

test('a task that opens no run is on record through a wait, a stop, a kill and a question', async () => {
  const repo = await tiny();
  const project = await findProject(repo.repo);
  const first = startRun(repo, ['--task', 'Paint it'], { manager: [limit(3 * 86_400)] }, { waits: true });
  await until(() => latestCall(project)?.doing?.what === 'waiting');
  expect(Date.parse(latestCall(project).doing.until) - Date.now()).toBeGreaterThan(2.9 * 86_400_000);
  expect((await repo.kit(['status'])).stdout).toMatch(/^STARTING {2}Paint it\n.*waiting until \d{4}-.*usage limit/);
  first.interrupt();
  expect((await first.ended).prompts.manager).toHaveLength(1);

  const second = await spawnRun(repo, ['--resume'], { manager: [hang] });
  await until(() => second.prompts.manager.length > 0);
  second.child.kill('SIGKILL');
  await second.ended;
  const asked = await run(repo, ['--resume'], { manager: [plans({ stop: 'ask', why: 'Which colour?' })] });
  expect(asked.stdout).toContain('NOT started: the manager asks: Which colour?');
  expect(JSON.parse((await repo.kit(['status', '--json'])).stdout)).toMatchObject({
    run: null,
    call: { task: 'Paint it', question: 'Which colour?', failure: null },
  });

  const answered = await run(repo, ['--resume', '--task', 'Blue'], {
    manager: [plans(opening('b')), DONE],
    executor: [{ shell: 'touch b', tokens: 5 }],
  });
  expect(answered.prompts.manager[0]).toMatch(/Paint it\s+.*Which colour\?.*\s+Blue/);
  const { id } = await repo.status();
  expect(readCalls(project).all.map(({ run, ending }) => [run, ending.cause])).toEqual(
    ['stopped', 'killed', 'idle', 'settled'].map((cause) => [id, cause]),
  );
  expect((await repo.kit(['log'])).stdout).toMatch(/## Usage\n- Round 1: .*## Calls.*stopped.*killed.*Which colour/s);
});

test("in a plain session, a pause for failed requests gives the provider's words, and usage is on record too", async () => {
  const repo = await tiny({ review: 'final', max_failures: 1 });
  await repo.play({ root: round(opening('b')), children: [[REFUSED.wrongModel]] });
  expect((await repo.status()).pause.why).toMatch(/max_failures.*executor's model request failed.*does not exist/);

  const reviewing = [...review(), say('It failed.')];
  const busy = { status: 429, error: { message: 'Too many requests' } };
  const { requests } = await repo.play({
    root: [...round(step('b')), ...finish(), ...reviewing, ...reviewing],
    children: [maker('b'), [busy], [busy]],
  });
  const { pause, usage } = await repo.status();
  expect(pause.why).toMatch(/unreviewed: the reviewer's model request failed: Too many requests/);
  // Four requests of the first manager were answered, and all here but the reviewers'.
  expect(usage.tokens).toBe(11 * (4 + requests.length - 2));
});

test('a failed request is retried with back-off a bounded number of times, the task is kept, and rounds are counted', async () => {
  const repo = await tiny();
  const failed = await run(repo, [...GO, '--retries', '1'], {
    manager: [fails('passing', '500'), fails('passing', '429')],
  });
  expect([failed.exitCode, failed.prompts.manager.length, failed.waits.length]).toEqual([1, 2, 1]);
  expect(failed.json.at(-1)).toMatchObject({
    status: 'not-started',
    summary: expect.stringMatching(/429.*tried 2 times.*task is kept/s),
  });

  const { json, prompts } = await run(repo, [...RESUME, '--max-rounds', '3'], {
    manager: [plans(opening('b', {}, 'c')), plans(step('b')), plans(step('b'))],
    executor: [fails('passing', '429'), 'echo Out of memory >&2; exit 3', 'touch b'],
  });
  expect(prompts.executor).toHaveLength(3);
  expect(json.at(-1).summary).toMatch(/--max-rounds.*Passed:\n {2}- Round 3.*Not done:\n {2}- `test -f c`/s);
  expect(ofType(json, 'retry')).toMatchObject([
    { why: expect.stringMatching(/executor.*429/), waitSeconds: 2 },
    { why: expect.stringMatching(/executor failed: .*Out of memory/), waitSeconds: 4 },
  ]);
  expect(await repo.status()).toMatchObject({ request: 'Make b', followUps: [] });
  expect(await verdicts(repo)).toEqual(['interrupted', 'interrupted', 'pass']);
});

test("a manager's time-out is called one, three end the call, and no other's time is the manager's", async () => {
  const repo = await tiny({ review: 'final' });
  const stuck = await run(repo, [...GO, '--manager-timeout', '0.1'], { manager: [hang, hang, hang] });
  expect(stuck.json.at(-1)).toMatchObject({
    cause: 'timeout',
    summary: expect.stringContaining('3 managers in a row got nowhere; the last time, the manager timed out'),
  });

  const slow = 'sleep 1.1';
  const { stdout, exitCode } = await run(repo, ['--resume', '--manager-timeout', '1'], {
    manager: [hang, plans(opening('b', { done: [{ run: `test -f b && ${slow}` }] })), DONE],
    executor: [`touch b; ${slow}`],
    reviewer: [`${slow}; ${judges('pass')}`],
  });
  expect(stdout.match(/Starting a fresh manager.*/g)).toEqual([
    'Starting a fresh manager: the manager timed out after 1 s (--manager-timeout)',
  ]);
  expect(exitCode).toBe(0);
  expect(await repo.status()).toMatchObject({ request: 'Make b', usage: { seconds: expect.toSatisfy((n) => n > 0) } });
});

test('an executor or a reviewer that overstays is ended, and the next manager is told', async () => {
  const repo = await tiny({ executor_timeout: 1, review: 'every-round' });
  const { stdout, prompts, exitCode } = await run(repo, ['--task', 'Make b'], {
    manager: [plans(opening('b')), plans(step('b')), plans({ stop: 'blocked', why: 'Too slow' })],
    executor: [hang, 'touch b'],
    reviewer: [hang, judges('pass')],
  });
  expect(stdout).toMatch(/Round 1 INTERRUPTED: Make b — the executor timed out/);
  expect(prompts.manager[1]).toMatch(/the executor timed out.*executor_timeout/);
  expect(stdout).toMatch(/NOT complete: the manager says it is blocked: Too slow.*--resume --task/s);
  expect(exitCode).toBe(1);
  expect((await repo.status()).reviews).toMatchObject([
    { verdict: 'unreviewed', findings: [expect.stringContaining('the reviewer timed out')] },
    { verdict: 'pass' },
  ]);
});

test('the budgets for tokens and time bite in the middle of a turn, and an idle manager does not loop', async () => {
  const repo = await tiny();
  const byTokens = await run(repo, [...GO, '--max-tokens', '5k'], {
    manager: [plans(opening('b', {}, 'c'))],
    executor: [{ shell: 'sleep 600', tokens: 5000 }],
  });
  expect(ofType(byTokens.json, 'round')).toMatchObject([
    { verdict: 'interrupted', reasons: [expect.stringContaining('--max-tokens')] },
  ]);

  const byTime = await run(repo, [...RESUME, '--max-minutes', '0.01'], { manager: [hang] });
  expect(byTime.json.at(-1).summary).toContain('--max-minutes');
  for (const { exitCode, json } of [byTokens, byTime]) {
    expect({ exitCode, ...json.at(-1) }).toMatchObject({ exitCode: 1, status: 'open', cause: 'budget' });
  }

  const idle = await run(repo, RESUME);
  // It is sent back three times.
  expect([idle.prompts.manager.length, ofType(idle.json, 'retry')]).toEqual([4, []]);
  expect(idle.json.at(-1)).toMatchObject({ status: 'paused', summary: expect.stringContaining('Final audit: ') });
});

test("a first manager that does nothing is the last, and a fault of the hook server's is reported", async () => {
  const repo = await tiny();
  const idles = () => {
    recordFault(repo.path('.git/lh'), 'PreToolUse', 'The disk is gone');
    return "printf '\\033[2JAll done!'";
  };
  const { exitCode, stdout, prompts } = await run(repo, ['--task', 'Make b'], { manager: [idles] });
  expect([exitCode, prompts.manager.length]).toEqual([1, 1]);
  expect(stdout).toContain('NOT started: the manager started no round. It said (not evidence): All done!');
  expect(stdout).toMatch(/The PreToolUse hook failed: The disk is gone.*doctor/);
});
