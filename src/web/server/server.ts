import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Project } from '../../run/project.ts';
import { codeOf, InputError, messageOf } from '../../system/errors.ts';
import { actingRoutes } from './acting.ts';
import { assets } from './assets.ts';
import { browserRules, isSecret, ownPageOnly, smallBodies, tokenOnly } from './guards.ts';
import { Histories } from './histories.ts';
import { Launcher } from './launcher.ts';
import { readingRoutes } from './reading.ts';
import { Refusal } from './refusal.ts';
import { reply } from './reply.ts';

const LOOPBACK = '127.0.0.1';

export interface WorkbenchOptions {
  /** 0 takes any free port. */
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
  const histories = new Histories(project);
  const launcher = new Launcher(project, cli);
  let invited = false;

  const app = new Hono()
    .use(browserRules, ownPageOnly, (context, next) => {
      context.header('cache-control', 'no-store');
      return next();
    })
    .use('/api/*', tokenOnly(token), smallBodies)
    .route('/api', readingRoutes(project, histories, launcher))
    .route('/api', actingRoutes(project, histories, launcher))
    .get('/invitation/:ticket', (context) => {
      if (invited || !isSecret(context.req.param('ticket'), ticket)) return context.redirect('/');
      invited = true;
      return context.redirect(`/#token=${token}`);
    })
    .get('*', assets(page))
    .notFound((context) => reply(context, { error: 'There is nothing at this address.' }, 404))
    .onError((error, context) => {
      const status = error instanceof Refusal ? error.status : error instanceof InputError ? 400 : 500;
      return reply(context, { error: messageOf(error) }, status);
    });

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
    const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${codeOf(error)})`;
    throw new InputError(`Port ${port} ${why}. Give another with --port, or leave it out to take a free one.`);
  });
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    address: `${origin}/#token=${token}`,
    invitation: `${origin}/invitation/${ticket}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
