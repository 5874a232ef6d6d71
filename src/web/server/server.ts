import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Project } from '../../project/project.ts';
import { InputError, messageOf } from '../../system/errors.ts';
import { actingRoutes } from './acting.ts';
import { assets } from './assets.ts';
import { browserRules, isSecret, ownPageOnly, smallBodies, tokenOnly } from './guards.ts';
import { listen } from './listen.ts';
import { readingRoutes } from './reading.ts';
import { FieldError, Refusal } from './refusal.ts';
import { reply } from './reply.ts';
import { type InWorktree, Worktrees } from './worktrees.ts';

export interface WorkbenchOptions {
  /** 0 takes the last one if that is free, or else any. */
  port: number;
  /** The file that holds the built page. */
  page: string;
  /** The command line that runs the kit. */
  cli: string[];
}

export interface Workbench {
  /** The token is in the fragment, which a browser sends to nobody. */
  address: string;
  /** Leads to `address` once. Other users can read a browser's command line, so that is all it is given. */
  invitation: string;
  close(): void;
}

export async function startWorkbench(project: Project, { port, page, cli }: WorkbenchOptions): Promise<Workbench> {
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

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const origin = await listen(server, port, project);
  return {
    address: `${origin}/#token=${token}`,
    invitation: `${origin}/invitation/${ticket}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
