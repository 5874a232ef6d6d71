import { type Context, Hono } from 'hono';
import { InputError } from '../../system/errors.ts';
import { readArtifact } from './artifacts.ts';
import { callView } from './call-views.ts';
import { lessonsView } from './lessons-view.ts';
import { readLog } from './logs.ts';
import { overviewOf } from './overview.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { finalAuditView, roundOf, roundView } from './round-view.ts';
import { runView, usageView } from './run-view.ts';
import type { TaskView } from './views.ts';
import type { InWorktree, Worktrees } from './worktrees.ts';

function whole(name: string, text = '0'): number {
  if (!/^\d{1,9}$/.test(text)) throw new InputError(`\`${name}\` must be a whole number.`);
  return Number(text);
}

type Asked = Context<InWorktree>;

const projectOf = (context: Asked) => context.var.worktree.project;
const history = (context: Asked) => context.var.worktree.histories.of(context.req.param('id') ?? '');
const logs = (context: Asked) => projectOf(context).store.logs(history(context).run.id);
const calls = (context: Asked) => context.var.worktree.calls.read();
const runsCalls = (context: Asked) => calls(context).all.filter(({ run }) => run === context.req.param('id'));
const number = (context: Asked) => whole('n', context.req.param('n'));
const offset = (context: Asked) => whole('offset', context.req.query('offset'));

function span(context: Asked) {
  const { round: n, part, tree } = context.req.query();
  const round = n === undefined ? undefined : roundOf(history(context), whole('round', n));
  return context.var.worktree.spans.of(history(context), { round, part, tree });
}

function task(context: Asked): TaskView {
  const found = calls(context).tasks.find((one) => one.calls[0]?.n === number(context));
  if (!found) throw new Refusal(404, 'There is no such task, or it has opened its run.');
  return { text: found.calls.at(-1)?.task ?? '', calls: found.calls.map(callView) };
}

/** The routes that change nothing. */
export function readingRoutes(worktrees: Worktrees): Hono<InWorktree> {
  const views: Record<string, (context: Asked) => object | Promise<object>> = {
    '/overview': async (context) => overviewOf(context.var.worktree, await worktrees.all()),
    '/lessons': (context) => lessonsView(projectOf(context)),
    '/tasks/:n': task,
    '/runs/:id': (context) => runView(history(context), runsCalls(context), calls(context).waiting),
    '/runs/:id/usage': (context) => usageView(history(context), runsCalls(context)),
    '/runs/:id/rounds/:n': (context) => roundView(projectOf(context), history(context), number(context)),
    '/runs/:id/audits/:n': (context) => finalAuditView(projectOf(context), history(context), number(context)),
    '/runs/:id/changes': async (context) => context.var.worktree.diffs.files(await span(context), offset(context)),
    '/runs/:id/changes/:n': async (context) =>
      context.var.worktree.diffs.lines(await span(context), number(context), offset(context)),
    '/runs/:id/logs/:name': (context) => ({ text: readLog(logs(context), context.req.param('name') ?? '') }),
  };
  const routes = new Hono<InWorktree>();
  for (const [path, view] of Object.entries(views))
    routes.get(path, async (context) => reply(context, await view(context)));
  // Whatever its name says, a browser gets nothing here that it would draw or run.
  return routes.get('/runs/:id/artifact', (context) =>
    context.body(new Uint8Array(readArtifact(history(context), logs(context), context.req.query('file') ?? '')), 200, {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
    }),
  );
}
