import { type Context, Hono } from 'hono';
import { InputError } from '../../system/errors.ts';
import { callView, type TaskView } from './call-views.ts';
import { figuresOf } from './diffs.ts';
import { readArtifact, readLog } from './files.ts';
import { Refusal, reply } from './http.ts';
import { lessonsView } from './lessons-view.ts';
import { overviewOf } from './overview.ts';
import { finalAuditView, roundOf, roundView } from './round-view.ts';
import { runView, usageView } from './run-view.ts';
import type { InWorktree, Worktrees } from './worktrees.ts';

function whole(name: string, text = '0'): number {
  if (!/^\d{1,9}$/.test(text)) throw new InputError(`\`${name}\` must be a whole number.`);
  return Number(text);
}

type Asked = Context<InWorktree>;

const projectOf = (context: Asked) => context.var.worktree.project;
const report = (context: Asked) => context.var.worktree.runs.report(context.req.param('id') ?? '');
const logs = (context: Asked) => projectOf(context).store.logs(report(context).id);
const number = (context: Asked) => whole('n', context.req.param('n'));
const offset = (context: Asked) => whole('offset', context.req.query('offset'));

function wanted(context: Asked) {
  const { round, part, tree } = context.req.query();
  return { round: round === undefined ? undefined : roundOf(report(context), whole('round', round)), part, tree };
}

const span = (context: Asked) => context.var.worktree.diffs.span(report(context), wanted(context));
const figures = (context: Asked) => figuresOf(report(context), wanted(context));

function task(context: Asked): TaskView {
  const found = context.var.worktree.runs.calls().tasks.find((one) => one.calls[0]?.n === number(context));
  if (!found) throw new Refusal(404, 'There is no such task, or it has opened its run.');
  return { text: found.calls.at(-1)?.task ?? '', done: found.done, calls: found.calls.map(callView) };
}

/** The routes that change nothing. */
export function readingRoutes(worktrees: Worktrees): Hono<InWorktree> {
  const views: Record<string, (context: Asked) => object | Promise<object>> = {
    '/overview': async (context) => overviewOf(context.var.worktree, await worktrees.all()),
    '/lessons': (context) => lessonsView(projectOf(context)),
    '/tasks/:n': task,
    '/runs/:id': (context) => runView(report(context)),
    '/runs/:id/usage': (context) => usageView(report(context)),
    '/runs/:id/rounds/:n': (context) => roundView(report(context), logs(context), number(context)),
    '/runs/:id/audits/:n': (context) => finalAuditView(report(context), logs(context), number(context)),
    '/runs/:id/changes': async (context) =>
      context.var.worktree.diffs.files(await span(context), offset(context), figures(context)),
    '/runs/:id/changes/:n': async (context) =>
      context.var.worktree.diffs.lines(await span(context), number(context), offset(context), figures(context)),
    '/runs/:id/logs/:name': (context) => ({ text: readLog(logs(context), context.req.param('name') ?? '') }),
  };
  const routes = new Hono<InWorktree>();
  for (const [path, view] of Object.entries(views))
    routes.get(path, async (context) => reply(context, await view(context)));
  // Whatever its name says, a browser gets nothing here that it would draw or run.
  return routes.get('/runs/:id/artifact', (context) =>
    context.body(new Uint8Array(readArtifact(report(context), logs(context), context.req.query('file') ?? '')), 200, {
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
    }),
  );
}
