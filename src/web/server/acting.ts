import { type Context, Hono } from 'hono';
import { abandon } from '../../recovery/abandon.ts';
import { dropWaitingMessage, dropWaitingTask } from '../../run/calls.ts';
import { leaveNote } from '../../run/notes.ts';
import { InputError } from '../../system/errors.ts';
import { stopRunner } from '../../unattended/control.ts';
import { overviewOf } from './overview.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { BODY, bodyOf, optionsOf } from './requests.ts';
import { Rollbacks } from './rollbacks.ts';
import type { Worktree } from './worktree.ts';

const BUSY = {
  runner: 'An unattended run is at work. Stop it first, or send it a note.',
  codex: 'A Codex session is at work on this run. Let its turn end first, or send it a note.',
};

/** The routes that change something. Each hands over to what the command line uses. */
export function actingRoutes(worktree: Worktree): Hono {
  const { project, histories, launcher } = worktree;
  const rollbacks = new Rollbacks(project);

  function requireLatest(id: string | undefined): void {
    if (id !== undefined && id !== project.store.latestId()) {
      throw new Refusal(409, 'Only the latest run can be changed, and this is not it.');
    }
  }

  /** A page can be behind the times, and what it asks for one run or task must not happen to another. */
  function requireIdle(context: Context): void {
    const { id, task } = context.req.param();
    requireLatest(id);
    if (task !== undefined && !overviewOf(worktree).tasks.some(({ n, waiting }) => waiting && `${n}` === task)) {
      throw new Refusal(409, 'This task is no longer waiting.');
    }
    const driver = worktree.driver();
    if (driver) throw new Refusal(409, BUSY[driver]);
  }

  const launch = (fresh: boolean) => async (context: Context) => {
    const { text, settings } = await bodyOf(context, BODY.launch);
    if (fresh && !text.trim()) throw new InputError('The task is empty. Say what should be done.');
    requireIdle(context);
    // A new task that was stopped before it opened its run would take these words, and they are for this run.
    if (context.req.param('id')) dropWaitingTask(project);
    return reply(context, await launcher.start({ text, fresh, options: optionsOf(settings) }), 202);
  };

  return new Hono()
    .post('/start', launch(true))
    .post('/tasks/:task/resume', launch(false))
    .post('/tasks/:task/drop', (context) => {
      requireIdle(context);
      return reply(context, { dropped: dropWaitingTask(project) });
    })
    .post('/runs/:id/resume', launch(false))
    .post('/runs/:id/withdraw', (context) => {
      requireIdle(context);
      return reply(context, { dropped: dropWaitingMessage(project) });
    })
    .post('/runs/:id/preview', async (context) => {
      const request = await bodyOf(context, BODY.preview);
      requireIdle(context);
      return reply(context, await rollbacks.preview(request));
    })
    .post('/runs/:id/rollback', async (context) => {
      const { plan } = await bodyOf(context, BODY.rollback);
      requireIdle(context);
      return reply(context, await rollbacks.apply(plan));
    })
    .post('/runs/:id/abandon', async (context) => {
      const id = context.req.param('id');
      const isDamaged = histories.summaries().some((run) => run.id === id && run.status === 'damaged');
      if (!isDamaged || id === project.store.latestId()) requireIdle(context);
      return reply(context, { outcome: (await abandon(project, id)).outcome });
    })
    .post('/note', async (context) => {
      const { text, run } = await bodyOf(context, BODY.note);
      requireLatest(run);
      return reply(context, { note: await leaveNote(project, text, run) });
    })
    .post('/stop', async (context) => {
      const outcome = await stopRunner(project);
      if (outcome === 'none') launcher.cancel();
      return reply(context, { outcome });
    });
}
