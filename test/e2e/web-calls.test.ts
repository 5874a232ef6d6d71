// What the workbench's server tells of a call of `run` that goes wrong, on the real Codex.
import { expect, onTestFinished, test } from 'vitest';
import { kill, processesOf } from '../support/processes.ts';
import { finish, next, REFUSED, review } from '../support/replies.ts';
import { manages, run } from '../support/runner.ts';
import { hang, maker, tiny, until } from '../support/tiny.ts';
import { startWeb } from '../support/workbench.ts';

async function watch(fixture) {
  const web = await startWeb(fixture);
  onTestFinished(async () => {
    await web.close();
    kill(processesOf(fixture));
  });
  const post = async (path, text = '') => (await web.call(`/api/${path}`, { body: { text } })).json;
  const settled = async () => {
    await until(async () => (await web.get('overview')).driver === null);
    return web.get('overview');
  };
  const script = async (replies) => onTestFinished((await fixture.serve(replies)).close);
  return { ...web, post, settled, script };
}

const STRIKES = {
  manager: (error) => ({ root: [error] }),
  executor: (error) => ({ root: manages('b', 'b'), children: [[error]] }),
  reviewer: (error) => ({ root: [...finish(), ...review()], children: [[error]] }),
};

const ERRORS = [
  [REFUSED.wrongModel, 'gpt-0` does not exist'],
  [REFUSED.signedOut, 'Incorrect API key'],
  [REFUSED.rateLimit, '429'],
];

test.each(Object.keys(STRIKES))("each provider error in the %s is shown, in the provider's words", async (role) => {
  const fixture = await tiny({ review: 'final', max_failures: 1 });
  if (role === 'reviewer') {
    await run(fixture, ['--task', 'Make b', '--max-rounds', '1'], { root: manages('b', 'b'), children: [maker('b')] });
  }
  const web = await watch(fixture);
  for (const [index, [error, words]] of ERRORS.entries()) {
    const what = index === 0 && role !== 'reviewer' ? ['--task', 'Make b'] : ['--resume'];
    await run(fixture, [...what, '--retries', '0'], STRIKES[role](error));
    const why = expect.stringMatching(`^The ${role}'s model request failed: .*${words}`);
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
  await run(fixture, ['--task', 'Make a'], { root: [...manages('a', 'a'), ...finish()], children: [maker('a')] });
  const first = await watch(fixture);
  const { id } = await fixture.status();
  const late = await first.call('/api/note', { body: { text: 'Only about a.', run: id } });
  expect(late.json).toEqual({ note: 'too-late' });

  await first.script({ roots: [[REFUSED.usageLimit(7200)], [next({ stop: 'ask', why: 'Which colour?' })]] });
  expect(await first.post('start', 'Paint b')).toEqual({ refusal: null });
  await until(async () => (await first.get('overview')).activity.what === 'waiting');
  const { activity, tasks, runs } = await first.get('overview');
  expect(activity).toMatchObject({ isLimit: true, failure: expect.stringMatching(/manager's .*usage limit/) });
  expect(Date.parse(activity.until) - Date.now()).toBeGreaterThan(7_000_000);
  expect([tasks[0].state, runs[0].state]).toEqual(['waiting', 'complete']);
  await first.post('stop');
  expect((await first.settled()).tasks[0].state).toBe('stopped');
  await first.post('tasks/2/resume');
  await first.close();

  const web = await watch(fixture);
  expect(web.port).toBe(first.port);
  expect((await web.settled()).tasks).toMatchObject([{ n: 2, goal: 'Paint b', state: 'question', after: id }]);
  expect((await web.get('tasks/2')).calls.at(-1).question).toBe('Which colour?');
  const model = await fixture.serve({ root: manages('b', 'b'), children: [[hang]] });
  onTestFinished(model.close);
  await web.post('tasks/2/resume', 'Green.');
  await until(() => model.requests.some(({ role }) => role === 'child'));
  await web.post('stop');
  const after = await web.settled();
  expect([after.tasks, after.runs[0].state]).toEqual([[], 'stopped']);
  expect((await web.get(`runs/${after.runs[0].id}`)).request).toMatch(/^Paint b.*Which colour.*Green\.$/s);
  expect((await web.get(`runs/${after.runs[0].id}/usage`)).calls.map(({ n }) => n)).toEqual([2, 3, 4]);
  expect((await web.get(`runs/${id}`)).unreadNotes).toEqual(['Only about a.']);
  expect(model.requests.filter(({ text }) => text.includes('Only about a.'))).toEqual([]);
  expect((await web.call('/api/tasks/2/drop', { body: {} })).status).toBe(409);
});
