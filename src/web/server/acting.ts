import { type Context, Hono } from 'hono';
import { abandon } from '../../recovery/abandon.ts';
import { dropWaitingTask } from '../../run/calls.ts';
import { leaveNote } from '../../run/notes.ts';
import type { Project } from '../../run/project.ts';
import { InputError } from '../../system/errors.ts';
import { stopRunner } from '../../unattended/control.ts';
import { driverOf } from './driver.ts';
import type { Histories } from './histories.ts';
import type { Launcher } from './launcher.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { BODY, bodyOf, optionsOf } from './requests.ts';
import { Rollbacks } from './rollbacks.ts';

const BUSY = {
  runner: 'An unattended run is at work. Stop it first, or send it a note.',
  codex: 'A Codex session is at work on this run. Let its turn end first, or send it a note.',
};

/** The routes that change something. Each hands over to what the command line uses. */
export function actingRoutes(project: Project, histories: Histories, launcher: Launcher): Hono {
  const rollbacks = new Rollbacks(project);

  /** A page can be behind the times, and what it asks for one run must not happen to another. */
  function requireIdle(context: Context): void {
    const id = context.req.param('id');
    if (id !== undefined && id !== project.store.latestId()) {
      throw new Refusal(409, 'Only the latest run can be changed, and this is not it.');
    }
    const driver = driverOf(project, histories, launcher);
    if (driver) throw new Refusal(409, BUSY[driver]);
  }

  const launch = (fresh: boolean) => async (context: Context) => {
    const { text, settings } = await bodyOf(context, BODY.launch);
    if (fresh && !text.trim()) throw new InputError('The task is empty. Say what should be done.');
    requireIdle(context);
    // A new task that was stopped before it opened its run would take these words, and they are for this run.
    if (!fresh) dropWaitingTask(project);
    launcher.start({ text, fresh, options: optionsOf(settings) });
    return reply(context, {}, 202);
  };

  return new Hono()
    .post('/start', launch(true))
    .post('/runs/:id/resume', launch(false))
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
      requireIdle(context);
      return reply(context, { outcome: (await abandon(project)).outcome });
    })
    .post('/note', async (context) =>
      reply(context, { note: await leaveNote(project, (await bodyOf(context, BODY.note)).text) }),
    )
    .post('/stop', async (context) => {
      const outcome = await stopRunner(project);
      if (outcome === 'none') launcher.cancel();
      return reply(context, { outcome });
    });
}
