import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import type { Project } from '../../project/project.ts';
import { attempt, codeOf, InputError } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { type AppOptions, createApp } from './app.ts';

const LOOPBACK = '127.0.0.1';

/**
 * Gives the origin. With no port asked for it takes the last one again if it can, since a browser keeps its open tabs
 * and its settings by the port.
 */
async function listen(server: Server, asked: number, { repo }: Project): Promise<string> {
  const memo = join(repo.privateDir, 'web-port');
  const open = async (port: number) => once(server.listen(port, LOOPBACK), 'listening');
  if (asked) {
    await open(asked).catch((error: unknown) => {
      const why = codeOf(error) === 'EADDRINUSE' ? 'is in use' : `cannot be used (${codeOf(error)})`;
      throw new InputError(`Port ${asked} ${why}. Give another with --port, or leave it out to take a free one.`);
    });
  } else {
    await open(Number(attempt(() => readFileSync(memo, 'utf8')) ?? 0)).catch(() => open(0));
  }
  const { port } = server.address() as AddressInfo;
  if (!asked) attempt(() => writeAtomic(memo, `${port}`));
  return `http://${LOOPBACK}:${port}`;
}

export interface Workbench {
  /** The token is in the fragment, which a browser sends to nobody. */
  address: string;
  /** Leads to `address` once. Other users can read a browser's command line, so that is all it is given. */
  invitation: string;
  close(): void;
}

/** `port` 0 takes the last one if that is free, or else any. */
export async function startWorkbench(project: Project, port: number, options: AppOptions): Promise<Workbench> {
  const { fetch, token, ticket } = createApp(project, options);
  const server = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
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
