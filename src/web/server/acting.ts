import { type Context, Hono } from 'hono';
import { withdrawFollowUp, withdrawTask } from '../../project/calls.ts';
import { leaveNote } from '../../project/notes.ts';
import { publishMemory } from '../../project/state-folder.ts';
import { abandon } from '../../recovery/abandon.ts';
import { stopRunner } from '../../runner/control.ts';
import { deliver } from '../../runner/worktree/deliver.ts';
import { requireFreeBranch } from '../../runner/worktree/open.ts';
import { InputError } from '../../system/errors.ts';
import { hostOf } from './activity.ts';
import { FieldError, Refusal, reply } from './http.ts';
import { listingOf } from './overview.ts';
import { BODY, bodyOf, optionsOf, requireAgents } from './requests.ts';
import type { InWorktree, Worktree, Worktrees } from './worktrees.ts';

const RUNNER_BUSY = 'An unattended run is at work. Stop it first, or send it a note.';

function requireLatest({ project }: Worktree, id: string | undefined): void {
  if (id !== undefined && id !== project.store.latestId()) {
    throw new Refusal(409, 'Only the latest run can be changed, and this is not it.');
  }
}

/** A page can be behind the times, and what it asks for one run or task must not happen to another. */
function idle(context: Context<InWorktree>, worktree = context.var.worktree): Worktree {
  const { id, task } = context.req.param();
  requireLatest(worktree, id);
  if (task !== undefined && !listingOf(worktree).tasks.some(({ n, waiting }) => waiting && `${n}` === task)) {
    throw new Refusal(409, 'This task is no longer waiting.');
  }
  const driver = worktree.driver();
  if (!driver) return worktree;
  if (driver === 'runner') throw new Refusal(409, RUNNER_BUSY);
  const host = hostOf(worktree.runs.latest());
  throw new Refusal(409, `A ${host} session is at work on this run. Let its turn end first, or send it a note.`);
}

async function resume(context: Context<InWorktree>): Promise<Response> {
  const { text, settings } = await bodyOf(context, BODY.resume);
  const { project, launcher } = idle(context);
  if (text !== '' && !text.trim()) throw new InputError('Your message has only spaces. Write something, or clear it.');
  requireAgents(project, settings);
  // A new task that was stopped before it opened its run would take these words, and they are for this run.
  if (context.req.param('id')) await withdrawTask(project);
  return reply(context, await launcher.start({ text, fresh: false, options: optionsOf(settings) }), 202);
}

/** A task starts where its form says, whichever worktree the page was showing. */
async function start(context: Context<InWorktree>, worktrees: Worktrees): Promise<Response> {
  const { text, settings, done, replaces, worktree: name } = await bodyOf(context, BODY.start);
  const { home } = worktrees;
  if (!text.trim()) throw new InputError('The task is empty. Say what should be done.');
  requireAgents(home.project, settings);
  if (name !== undefined) {
    await requireFreeBranch(home.project, name).catch((error) => {
      throw error instanceof InputError ? new FieldError('worktree', error.message) : error;
    });
  }
  const worktree = name === undefined ? home : await worktrees.named(name);
  const launcher = name === undefined ? home.launcher : worktrees.launcherFor(name);
  if (launcher.running) throw new Refusal(409, RUNNER_BUSY);
  if (worktree && idle(context, worktree).runs.calls().waiting?.opensRun && !replaces) {
    throw new Refusal(409, 'Another task is waiting there. Answer it or drop it first.');
  }
  return reply(context, await launcher.start({ text, fresh: true, options: optionsOf({ ...settings, done }) }), 202);
}

/** A worktree's branch may have rounds of the follow-up that were rolled back. */
async function takeBack(context: Context<InWorktree>): Promise<Response> {
  const { project } = idle(context);
  const id = context.req.param('id') ?? '';
  const dropped = await withdrawFollowUp(project, id);
  await deliver(project, id);
  await publishMemory(project);
  return reply(context, { dropped });
}

/** The routes that change something. Each hands over to what the command line uses. */
export function actingRoutes(worktrees: Worktrees): Hono<InWorktree> {
  return new Hono<InWorktree>()
    .post('/start', (context) => start(context, worktrees))
    .post('/tasks/:task/resume', resume)
    .post('/tasks/:task/drop', async (context) =>
      reply(context, { dropped: await withdrawTask(idle(context).project) }),
    )
    .post('/runs/:id/resume', resume)
    .post('/runs/:id/withdraw', takeBack)
    .post('/runs/:id/preview', async (context) => {
      const request = await bodyOf(context, BODY.preview);
      return reply(context, await idle(context).rollbacks.preview(request));
    })
    .post('/runs/:id/rollback', async (context) => {
      const { plan } = await bodyOf(context, BODY.rollback);
      return reply(context, await idle(context).rollbacks.apply(plan));
    })
    .post('/runs/:id/abandon', async (context) => {
      const { project, runs } = context.var.worktree;
      const id = context.req.param('id');
      const isDamaged = runs.summaries().some((run) => run.id === id && run.status === 'damaged');
      if (!isDamaged || id === project.store.latestId()) idle(context);
      return reply(context, { outcome: (await abandon(project, id)).outcome });
    })
    .post('/note', async (context) => {
      const { worktree } = context.var;
      const { text, run } = await bodyOf(context, BODY.note);
      requireLatest(worktree, run);
      return reply(context, { note: await leaveNote(worktree.project, text, run) });
    })
    .post('/stop', async (context) => {
      const { project, launcher } = context.var.worktree;
      const outcome = await stopRunner(project);
      if (outcome === 'none') launcher.cancel();
      return reply(context, { outcome });
    });
}
