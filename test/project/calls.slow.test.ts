// A task has a journal from the moment at which it arrives.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readCalls, waitingMessage, withdrawMessage } from '../../src/project/calls.ts';
import { findProject } from '../../src/project/project.ts';
import { planPrune } from '../../src/recovery/prune.ts';
import { finish, round, say } from '../support/replies.ts';
import { DONE, plans, run } from '../support/scripted-run.ts';
import { maker, opening, tiny } from '../support/tiny.ts';

const ASKS = { manager: [plans({ stop: 'ask', why: 'Which colour?' })] };
const makes = (name) => ({ manager: [plans(opening(name)), DONE], executor: [`touch ${name}`] });

test('a task, its question and its run share one journal, and until the run opens the one before is the latest', async () => {
  const repo = await tiny();
  const project = await findProject(repo.repo);
  const { store } = project;
  await run(repo, ['--task', 'Make a'], makes('a'));
  await run(repo, ['--task', 'Paint it'], ASKS);
  const [first, second] = store.folders();
  expect([store.ids(), store.latestId(), store.pendingId()]).toEqual([[first], first, second]);
  expect(readFileSync(store.journal(second), 'utf8')).toMatch(/Paint it.*Which colour/s);
  expect((await planPrune(project, true)).runs).toEqual([first]);

  await run(repo, ['--resume', '--task', 'Blue'], makes('b'));
  expect([store.ids(), store.pendingId()]).toEqual([[first, second], undefined]);
  expect(readCalls(project).all.map(({ n, run }) => [n, run])).toEqual([
    [1, first],
    [2, second],
    [3, second],
  ]);
  expect(readdirSync(project.repo.privateDir)).not.toContain('calls');
});

test('a waiting task does not come back once the user has opened a run in a session', async () => {
  const repo = await tiny();
  const project = await findProject(repo.repo);
  await run(repo, ['--task', 'Paint it'], ASKS);
  expect(waitingMessage(project)).toMatchObject({ text: 'Paint it', opensRun: true });

  await repo.play({
    prompt: 'Make a',
    root: [...round(opening('a')), ...finish(), say('Done.')],
    children: [maker('a')],
  });
  expect(await repo.status()).toMatchObject({
    id: expect.stringMatching(/^1-/),
    request: 'Make a',
    status: 'complete',
  });
  expect(readCalls(project)).toMatchObject({ waiting: undefined, tasks: [{ after: null, calls: [{ run: null }] }] });
});

async function withFormat2Task() {
  const repo = await tiny();
  const call = {
    ...{ n: 1, runner: { pid: 1 }, run: null, takesUp: false, question: 'Which colour?', failure: null, tokens: 7 },
    ...{ startedAt: '2026-08-10T09:17:00.000Z', endedAt: '2026-08-10T09:17:30.000Z', doing: null },
    message: { text: 'Paint it', opensRun: true, after: { run: null, followUps: 0 }, done: ['test -f b'] },
    ending: { cause: 'idle', why: 'the manager asks: Which colour?' },
  };
  mkdirSync(repo.path('.git/lh/calls'));
  writeFileSync(repo.path('.git/lh/calls/1.json'), JSON.stringify(call));
  return { repo, project: await findProject(repo.repo) };
}

test('a task that waits in a file of format 2 is taken up, with its question, its criteria and its cost', async () => {
  const { repo, project } = await withFormat2Task();
  const { prompts } = await run(repo, ['--resume', '--task', 'Blue'], makes('b'));
  expect(prompts.manager[0]).toMatch(/Paint it\s+.*Which colour\?.*\s+Blue/);
  const { id, done } = await repo.status();
  expect(done[0]).toMatchObject({ text: 'test -f b', by: 'user' });
  expect(readCalls(project).all).toMatchObject([
    { n: 1, run: id, usage: { tokens: 7, seconds: 30 } },
    { n: 2, run: id },
  ]);
});

test('such a task can be withdrawn, and stays on record', async () => {
  const { project } = await withFormat2Task();
  expect([await withdrawMessage(project), await withdrawMessage(project)]).toEqual([true, false]);
  expect(readCalls(project).latest).toMatchObject({ task: 'Paint it' });
});
