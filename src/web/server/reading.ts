import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import { readLedgerFigures } from '../../ledger/figures.ts';
import type { Project } from '../../run/project.ts';
import { InputError } from '../../system/errors.ts';
import { Diffs, type Span } from './diffs.ts';
import { driverOf } from './driver.ts';
import type { Histories } from './histories.ts';
import type { Launcher } from './launcher.ts';
import { readLog } from './logs.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { finalAuditView, roundOf, roundView, runView } from './run-view.ts';
import type { Overview } from './views.ts';

function whole(name: string, text = '0'): number {
  if (!/^\d{1,9}$/.test(text)) throw new InputError(`\`${name}\` must be a whole number.`);
  return Number(text);
}

/** The routes that change nothing. */
export function readingRoutes(project: Project, histories: Histories, launcher: Launcher): Hono {
  const diffs = new Diffs(project.repo);
  const history = (context: Context) => histories.of(context.req.param('id') ?? '');
  const number = (context: Context) => whole('n', context.req.param('n'));
  const offset = (context: Context) => whole('offset', context.req.query('offset'));

  /** One round's changes, or with no round all from the baseline to the latest checkpoint. */
  function span(context: Context): Span {
    const asked = context.req.query('round');
    const { run } = history(context);
    if (asked === undefined) return [run.baseline.tree, run.base.tree];
    const { base, saved } = roundOf(history(context), whole('round', asked));
    if (!saved) throw new Refusal(404, 'This round saved no tree.');
    return [base.tree, saved.tree];
  }

  const overview = (): Overview => ({
    name: basename(project.root),
    installed: project.installed,
    runs: histories.summaries(),
    driver: driverOf(project, histories, launcher),
    launch: launcher.latest(),
    ledger: readLedgerFigures(project.repo.privateDir),
  });

  return new Hono()
    .get('/overview', (context) => reply(context, overview()))
    .get('/runs/:id', (context) => reply(context, runView(history(context))))
    .get('/runs/:id/rounds/:n', (context) => reply(context, roundView(history(context), number(context))))
    .get('/runs/:id/audits/:n', (context) => reply(context, finalAuditView(history(context), number(context))))
    .get('/runs/:id/changes', async (context) => reply(context, await diffs.files(span(context), offset(context))))
    .get('/runs/:id/changes/:n', async (context) =>
      reply(context, await diffs.lines(span(context), number(context), offset(context))),
    )
    .get('/runs/:id/logs/:name', (context) =>
      reply(context, { text: readLog(project.store.logs(history(context).run.id), context.req.param('name')) }),
    );
}
