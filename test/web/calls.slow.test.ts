// What the workbench's server tells of calls of `run`, and how it starts them.

import { expect, onTestFinished, test } from 'vitest';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { kill, processesOf } from '../support/processes.ts';
import { DONE, plans, run, serveAgent, startRun } from '../support/scripted-run.ts';
import { opening, step, tiny, until } from '../support/tiny.ts';
import { startWeb } from '../support/workbench.ts';

async function watch(fixture) {
  const web = await startWeb(fixture);
  onTestFinished(() => {
    web.close();
    kill(processesOf(fixture));
  });
  const post = async (path, text = '') =>
    (await web.call(`/api/${path}`, { body: { text, settings: { agent: 'own' } } })).json;
  const settled = async () => {
    await until(async () => (await web.get('overview')).driver === null);
    return web.get('overview');
  };
  return { ...web, post, settled };
}

const FAILING = {
  manager: (failure) => ({ manager: [{ failure }] }),
  executor: (failure, isFirst) => ({ manager: [plans(isFirst ? opening('b') : step('b'))], executor: [{ failure }] }),
  reviewer: (failure) => ({ manager: [DONE], reviewer: [{ failure }] }),
};

const FAILURES = [
  { kind: 'lasting', message: 'The model `gpt-0` does not exist' },
  { kind: 'lasting', message: 'Incorrect API key provided', fix: 'Sign in' },
  { kind: 'passing', message: 'exceeded retry limit, last status: 429' },
];

test.each(Object.keys(FAILING))("each provider error in the %s is shown, in the provider's words", async (role) => {
  const fixture = await tiny({ review: 'final', max_failures: 1 });
  if (role === 'reviewer') {
    await run(fixture, ['--task', 'Make b', '--max-rounds', '1'], {
      manager: [plans(opening('b'))],
      executor: ['touch b'],
    });
  }
  const web = await watch(fixture);
  for (const [index, failure] of FAILURES.entries()) {
    const isFirst = index === 0 && role !== 'reviewer';
    await run(
      fixture,
      [...(isFirst ? ['--task', 'Make b'] : ['--resume']), '--retries', '0'],
      FAILING[role](failure, isFirst),
    );
    const why = expect.stringMatching(`^The ${role}'s model request failed: ${failure.message}`);
    const { tasks, runs } = await web.get('overview');
    if (role === 'manager') {
      expect([runs, tasks]).toMatchObject([[], [{ goal: 'Make b', state: 'failed', waiting: true }]]);
      expect((await web.get('tasks/1')).calls[index].ending).toMatchObject({ tone: 'bad', why });
    } else {
      const { ending, pause, timeline } = await web.get(`runs/${runs[0].id}`);
      expect([runs[0].state, ending]).toMatchObject([pause ? 'paused' : 'failed', { tone: 'bad', why }]);
      expect(timeline.at(-1)).toMatchObject({ tone: 'bad', details: [why] });
    }
  }
});

test("after a complete run, a new task's wait and question outlast the server, and its answer opens a run", async () => {
  const fixture = await tiny();
  await run(fixture, ['--task', 'Make a'], { manager: [plans(opening('a')), DONE], executor: ['touch a'] });
  const prompts = await serveAgent(fixture, {
    manager: [plans({ stop: 'ask', why: 'Which colour?' }), plans(opening('b'))],
    executor: ['sleep 600'],
  });
  const first = await watch(fixture);
  const { id } = await fixture.status();
  const late = await first.call('/api/note', { body: { text: 'Only about a.', run: id } });
  expect(late.json).toEqual({ note: 'too-late' });

  const resetsAt = new Date(Date.now() + 7_200_000).toISOString();
  const failure = { kind: 'limit', message: 'You have hit your usage limit.', resetsAt };
  const limited = startRun(fixture, ['--task', 'Paint b'], { manager: [{ failure }] }, { waits: true });
  await until(async () => (await first.get('overview')).activity?.what === 'waiting');
  const { activity, tasks, runs } = await first.get('overview');
  // Not the route to stop it: that would wait for this very process to end.
  limited.interrupt();
  await limited.ended;
  expect(activity).toMatchObject({ isLimit: true, failure: expect.stringMatching(/manager's .*usage limit/) });
  expect(activity.until >= resetsAt).toBe(true);
  expect([tasks[0].state, runs[0].state]).toEqual(['waiting', 'complete']);
  expect((await first.settled()).tasks[0].state).toBe('stopped');
  expect(await first.post('tasks/2/resume')).toEqual({ refusal: null });
  first.close();

  const web = await watch(fixture);
  expect(web.port).toBe(first.port);
  expect((await web.settled()).tasks).toMatchObject([{ n: 2, goal: 'Paint b', state: 'question', after: id }]);
  expect((await web.get('tasks/2')).calls.at(-1).question).toBe('Which colour?');
  await web.post('tasks/2/resume', 'Green.');
  await until(() => prompts.executor.length > 0);
  await web.post('stop');
  const after = await web.settled();
  expect([after.tasks, after.runs[0].state]).toEqual([[], 'stopped']);
  expect((await web.get(`runs/${after.runs[0].id}`)).request).toMatch(/^Paint b.*Which colour.*Green\.$/s);
  expect((await web.get(`runs/${after.runs[0].id}/usage`)).calls.map(({ n }) => n)).toEqual([2, 3, 4]);
  expect((await web.get(`runs/${id}`)).unreadNotes).toEqual(['Only about a.']);
  expect(JSON.stringify(prompts)).not.toContain('Only about a.');
  expect((await web.call('/api/tasks/2/drop', { body: {} })).status).toBe(409);
});

test('each choice in the form reaches `run` as one option', async () => {
  const fixture = new Fixture();
  fixture.cli = ['sh', '-c', 'printf "%s\\n" "$@" >&2', 'sh'];
  const settings = { agent: 'claude', model: 'large', 'executor-effort': 'low', 'max-rounds': '3' };
  const { json } = await (await watch(fixture)).call('/api/start', {
    body: { text: 'Go', settings, done: 'npm test' },
  });
  expect(json.refusal.split('\n')).toEqual([
    ...['run', '--json', expect.stringMatching(/^--task=@/)],
    ...['--agent=claude', '--model=large', '--executor-effort=low', '--max-rounds=3', '--done=npm test'],
  ]);
});

test('a follow-up that no work rests on can be taken back, and the run is complete again', async () => {
  const fixture = await tiny();
  await run(fixture, ['--task', 'Make a'], { manager: [plans(opening('a')), DONE], executor: ['touch a'] });
  const web = await watch(fixture);
  const complete = await fixture.status();
  const path = `runs/${complete.id}`;
  const takeBack = async () => (await web.call(`/api/${path}/withdraw`, { body: {} })).json.dropped;

  await run(fixture, ['--resume', '--task', 'And b', '--done', 'test -f b'], { manager: [{ failure: FAILURES[0] }] });
  expect(await web.get(path)).toMatchObject({ status: 'open', reopenedFor: ['And b'] });
  expect(await takeBack()).toBe(true);
  expect(await fixture.status()).toMatchObject({
    status: 'complete',
    followUps: [],
    done: complete.done,
    finalAudit: complete.finalAudit,
  });
  expect([(await web.get('overview')).runs[0].state, (await web.get(path)).ending]).toEqual(['complete', null]);

  await run(fixture, ['--resume', '--task', 'And c'], {
    manager: [plans(step('c')), { failure: FAILURES[0] }],
    executor: ['touch c'],
  });
  expect([(await web.get(path)).reopenedFor, await takeBack()]).toEqual([null, false]);
  await kit(fixture, ['rollback', '1', '--yes']);
  expect([await takeBack(), (await fixture.status()).status, fixture.exists('c')]).toEqual([true, 'complete', false]);
});

test('a task starts where its form says, drops no other unasked, and is refused in the words of the form', async () => {
  const fixture = await tiny();
  const ask = { manager: [plans({ stop: 'ask', why: 'Which?' })] };
  await run(fixture, ['--worktree', 'side', '--task', 'Paint it', '--done', 'test -f paint'], ask);
  await run(fixture, ['--worktree', 'busy', '--task', 'Go', '--max-rounds', '1'], {
    manager: [plans(opening('a', {}, 'b'))],
    executor: ['touch a'],
  });
  await serveAgent(fixture, { manager: Array(2).fill(ask.manager[0]) });
  const web = await watch(fixture);
  const start = (body, query = '') =>
    web.call(`/api/start${query}`, { body: { text: 'New', settings: { agent: 'own' }, ...body } });

  expect((await web.get('overview')).leading).toBe('busy');
  expect(await web.get('tasks/1?worktree=side')).toMatchObject({ text: 'Paint it', done: ['test -f paint'] });
  expect(await start({ worktree: 'side' })).toMatchObject({
    status: 409,
    json: { error: expect.stringContaining('waiting') },
  });
  expect((await start({ worktree: 'main' })).json).toMatchObject({ field: 'worktree' });
  expect((await start({ worktree: 'busy' })).json.refusal).toMatch(
    /^A run is still open.* on its own page, or drop it first with “Abandon”\.$/,
  );
  const [{ id }] = (await web.get('overview?worktree=busy')).runs;
  expect((await web.get(`runs/${id}?worktree=busy`)).ending.why).toMatch(/spent \(the rounds under “Stop after”\)$/);
  expect((await web.post('tasks/1/resume?worktree=side', '  \n')).error).toContain('only spaces');

  expect((await start({}, '?worktree=side')).json).toEqual({ refusal: null });
  expect(await web.settled()).toMatchObject({ leading: null, tasks: [{ goal: 'New', waiting: true }] });
  expect((await start({ text: 'Newer', replaces: true })).json).toEqual({ refusal: null });
  expect((await web.settled()).tasks).toMatchObject([{ goal: 'Newer' }, { state: 'dropped' }]);
});

test('rounds that could not be committed are told of while the run is unfinished too', async () => {
  const fixture = await tiny({}, { '.gitattributes': 'a filter=broken\n' });
  fixture.git('config', 'filter.broken.clean', 'false');
  const scripts = { manager: [plans(opening('a')), plans({ stop: 'ask', why: 'More?' })], executor: ['echo a > a'] };
  await run(fixture, ['--worktree', 'side', '--task', 'Go'], scripts);
  const web = await watch(fixture);
  const view = async () => web.get(`runs/${(await web.get('overview?worktree=side')).runs[0].id}?worktree=side`);
  expect(await view()).toMatchObject({
    pause: { cause: 'ask' },
    branchProblem: expect.stringContaining('NOT all on the branch'),
  });
  fixture.git('config', 'filter.broken.clean', 'cat');
  await run(fixture, ['--worktree', 'side', '--resume'], { manager: [DONE] });
  expect(await view()).toMatchObject({ status: 'complete', branchProblem: null });
});
