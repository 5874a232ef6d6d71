import { type Context, Hono } from 'hono';
import { InputError } from '../../system/errors.ts';
import { callView } from './call-views.ts';
import { Diffs } from './diffs.ts';
import { readLog } from './logs.ts';
import { overviewOf } from './overview.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { finalAuditView, roundOf, roundView } from './round-view.ts';
import { runView, usageView } from './run-view.ts';
import { Spans } from './spans.ts';
import type { TaskView } from './views.ts';
import type { Worktree } from './worktree.ts';

function whole(name: string, text = '0'): number {
  if (!/^\d{1,9}$/.test(text)) throw new InputError(`\`${name}\` must be a whole number.`);
  return Number(text);
}

/** The routes that change nothing. */
export function readingRoutes(worktree: Worktree): Hono {
  const { project, histories, calls } = worktree;
  const [diffs, spans] = [new Diffs(project.repo), new Spans(project)];
  const history = (context: Context) => histories.of(context.req.param('id') ?? '');
  const callsOf = (context: Context) => calls.read().all.filter(({ run }) => run === context.req.param('id'));
  const number = (context: Context) => whole('n', context.req.param('n'));
  const offset = (context: Context) => whole('offset', context.req.query('offset'));

  function span(context: Context) {
    const { round: n, part, tree } = context.req.query();
    const round = n === undefined ? undefined : roundOf(history(context), whole('round', n));
    return spans.of(history(context), { round, part, tree });
  }

  function task(n: number): TaskView {
    const found = calls.read().tasks.find((one) => one.calls[0]?.n === n);
    if (!found) throw new Refusal(404, 'There is no such task, or it has opened its run.');
    return { text: found.calls.at(-1)?.task ?? '', calls: found.calls.map(callView) };
  }

  return new Hono()
    .get('/overview', (context) => reply(context, overviewOf(worktree)))
    .get('/tasks/:n', (context) => reply(context, task(number(context))))
    .get('/runs/:id', (context) => reply(context, runView(history(context), callsOf(context), calls.read().waiting)))
    .get('/runs/:id/usage', (context) => reply(context, usageView(history(context), callsOf(context))))
    .get('/runs/:id/rounds/:n', (context) => reply(context, roundView(project, history(context), number(context))))
    .get('/runs/:id/audits/:n', (context) => reply(context, finalAuditView(project, history(context), number(context))))
    .get('/runs/:id/changes', async (context) =>
      reply(context, await diffs.files(await span(context), offset(context))),
    )
    .get('/runs/:id/changes/:n', async (context) =>
      reply(context, await diffs.lines(await span(context), number(context), offset(context))),
    )
    .get('/runs/:id/logs/:name', (context) =>
      reply(context, { text: readLog(project.store.logs(history(context).run.id), context.req.param('name')) }),
    );
}
