import { randomBytes } from 'node:crypto';
import { type Handler, Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import type { Project } from '../../project/project.ts';
import { InputError, messageOf } from '../../system/errors.ts';
import { actingRoutes } from './acting.ts';
import { browserRules, isSecret, ownPageOnly, smallBodies, tokenOnly } from './guards.ts';
import { FieldError, Refusal, reply } from './http.ts';
import { readingRoutes } from './reading.ts';
import { type InWorktree, Worktrees } from './worktrees.ts';

export interface AppOptions {
  /** The built page's files, by name. */
  page: Record<string, string>;
  /** The command line that runs the kit. */
  cli: string[];
}

/** Serves the built page from memory: no request becomes a path, and an upgrade cannot change it under a server. */
function assets(page: Record<string, string>): Handler {
  const files = new Map(Object.entries(page));
  return (context) => {
    const name = context.req.path.slice(1) || 'index.html';
    const [file, type] = [files.get(name), getMimeType(name)];
    return file && type ? context.body(file, 200, { 'content-type': type }) : context.notFound();
  };
}

/** All the workbench's routes, behind its guards. `ticket` can be traded for `token` once. */
export function createApp(project: Project, { page, cli }: AppOptions) {
  const [token, ticket] = [randomBytes(24).toString('hex'), randomBytes(24).toString('hex')];
  const worktrees = new Worktrees(project, cli);
  let invited = false;

  const app = new Hono<InWorktree>()
    .use(browserRules, ownPageOnly, (context, next) => {
      context.header('cache-control', 'no-store');
      return next();
    })
    .use('/api/*', tokenOnly(token), smallBodies, async (context, next) => {
      const name = context.req.query('worktree');
      const worktree = name === undefined ? worktrees.home : await worktrees.named(name);
      if (!worktree) throw new Refusal(404, 'There is no such worktree. It may have been removed.');
      context.set('worktree', worktree);
      return next();
    })
    .route('/api', readingRoutes(worktrees))
    .route('/api', actingRoutes(worktrees))
    .get('/invitation/:ticket', (context) => {
      if (invited || !isSecret(context.req.param('ticket'), ticket)) return context.redirect('/');
      invited = true;
      return context.redirect(`/#token=${token}`);
    })
    .get('*', assets(page))
    .notFound((context) => reply(context, { error: 'There is nothing at this address.' }, 404))
    .onError((error, context) => {
      const status = error instanceof Refusal ? error.status : error instanceof InputError ? 400 : 500;
      return reply(
        context,
        { error: messageOf(error), ...(error instanceof FieldError && { field: error.field }) },
        status,
      );
    });
  return { fetch: app.fetch, token, ticket };
}
