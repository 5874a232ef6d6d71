// One thread under the app server, as the TUI and the editors have it. It shows that the fake host's goals, steering,
// Esc and plan mode are Codex's, and what only Codex does: Esc kills a hook.
import { expect, test } from 'vitest';
import { Interactive } from '../support/interactive.ts';
import { processesOf } from '../support/processes.ts';
import { finish, MODELS, next, round, say, script, shell, spawn, wait, write } from '../support/replies.ts';
import { maker, occurrences, opening, step, tiny, until, verdicts, when } from '../support/tiny.ts';

const SLEEP = 'sleep 986';
const isSleeping = (project) => processesOf(project).some(({ command }) => command.startsWith(SLEEP));
const endedTurns = ({ messages, thread }, ofRoot) =>
  messages.filter(({ method, params }) => method === 'turn/completed' && (params.threadId === thread) === ofRoot);

// Each step adds its replies to the thread's script, and plays them.

async function pursueGoal({ project, codex, root, children }) {
  const complete = script('text(await tools.goals__update_goal({ status: "complete" }));');
  root.push(...round(opening('a', { done: [`test -f b && ${SLEEP}`] })), ...Array(4).fill(complete));
  root.push(next({ stop: 'blocked' }), say('Blocked.'));
  children.push(maker('a'));
  await codex.request('thread/goal/set', { threadId: codex.thread, objective: 'Make a and b' });
  await until(() => endedTurns(codex, true).length > 0);
  expect(occurrences(codex.manager, 'The goal cannot be marked complete')).toBe(3);
  expect((await codex.request('thread/goal/get', { threadId: codex.thread })).goal.status).toBe('complete');
  expect(codex.notices).toMatch(/Run opened: Make the files\n[\s\S]*Round 1 PASS[\s\S]*the run is NOT complete/);
  expect(await project.status()).toMatchObject({ status: 'paused', request: 'Make a and b' });
}

/** The command that the hook runs must end with it. */
async function escapeFromHook({ project, codex, root }, replies) {
  const before = await verdicts(project);
  root.push(...replies);
  await codex.begin('Go on.');
  await until(() => isSleeping(project));
  await codex.interrupt();
  await until(() => !isSleeping(project));
  expect(await verdicts(project)).toEqual(before);
  expect((await project.status()).status).toBe('open');
}

async function escapeFromExecutor({ project, codex, root, children }) {
  const isClosed = () => project.verified().includes('INTERRUPTED');
  const isWaiting = () => codex.model.requests.filter(({ role }) => role === 'root').length === root.length;
  root.push(...round(step('b')));
  children.push([write({ half: 'half' }), when(isClosed, shell('touch late'))]);
  await codex.begin('Try a quicker check.');
  await until(() => isWaiting() && project.exists('half'));
  await codex.interrupt();
  await until(() => endedTurns(codex, false).length === children.length);
  expect(await verdicts(project)).toEqual(['pass', 'interrupted']);
  expect(project.exists('late')).toBe(false);
}

async function steerAndEscapeFromAudit({ project, codex, root, children }) {
  const gated = 'test -f b && touch .lh-state/auditing && until test -f .lh-state/go; do sleep 0.1; done';
  const asked = () => codex.model.requests.filter(({ role }) => role === 'root').length;
  root.push(...round(step('b', { accept: [gated] })), wait());
  children.push([when(() => codex.manager.includes('And keep it short.'), write({ b: 'b' }))]);
  await codex.begin('Once more.');
  await until(() => asked() === root.length - 1);
  await codex.steer('And keep it short.');
  await until(() => project.exists('.lh-state/auditing'));
  await codex.interrupt();
  expect((await verdicts(project)).at(-1)).toBe('running');
  project.write({ '.lh-state/go': '' });
  await until(() => project.verified().includes('## Round 3 — PASS'));
  expect((await project.status()).followUps.at(-1)).toBe('And keep it short.');
  expect(project.verified()).not.toContain('The user changed files');
}

async function plan({ codex, root }) {
  root.push(next(step('c')), spawn(), next({ stop: 'done' }), say('My plan.'));
  await codex.ask('Plan c.', { collaborationMode: { mode: 'plan', settings: { model: MODELS.v2 } } });
  expect(codex.manager).toContain('The session is in plan mode');
}

test.skipIf(process.platform !== 'linux')(
  'a goal, steering, plan mode, and Esc during a seal, a round, its audit and the final audit',
  async () => {
    const project = await tiny();
    const replies = { root: [], children: [] };
    await Interactive.session(project, replies, async (codex) => {
      const thread = { project, codex, ...replies };
      await pursueGoal(thread);
      await escapeFromHook(thread, [next(step('b', { accept: [SLEEP] })), spawn()]);
      await escapeFromExecutor(thread);
      await steerAndEscapeFromAudit(thread);
      await escapeFromHook(thread, finish());
      await plan(thread);
      expect(codex.manager).toMatch(/the user interrupted the turn[\s\S]*\[lh\] Round 3: PASS/);
    });
    expect(await verdicts(project)).toEqual(['pass', 'interrupted', 'pass']);
    expect((await project.status()).status).toBe('open');
  },
);
