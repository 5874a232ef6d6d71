// A real PostgreSQL and a real Redis on free ports of the loopback.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onPath } from '../../src/system/search-path.ts';
import { until } from './tiny.ts';

/** Debian keeps the server's programs off the PATH. */
const VERSIONS = '/usr/lib/postgresql';
const POSTGRES = existsSync(VERSIONS) ? join(VERSIONS, readdirSync(VERSIONS).at(-1), 'bin') : undefined;

export const hasServices = POSTGRES !== undefined && onPath('redis-server');

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export const psql = (port: number): string => `${POSTGRES}/psql -h 127.0.0.1 -p ${port} -U postgres -Atq`;

export async function startServices() {
  const [postgres, redis] = [await freePort(), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), 'lh-services-'));
  chmodSync(folder, 0o777);
  // PostgreSQL refuses to run as root.
  const options = {
    cwd: folder,
    stdio: 'ignore' as const,
    ...(process.getuid() === 0 && { uid: 65_534, gid: 65_534 }),
  };
  execFileSync(`${POSTGRES}/initdb`, ['-D', 'data', '-U', 'postgres', '-A', 'trust', '--no-sync'], options);
  const servers = [
    spawn(`${POSTGRES}/postgres`, ['-D', 'data', '-F', '-h', '127.0.0.1', '-p', `${postgres}`, '-k', ''], options),
    spawn('redis-server', ['--bind', '127.0.0.1', '--port', `${redis}`, '--save', ''], options),
  ];
  const answers = `${psql(postgres)} -c 'select 1' && redis-cli -p ${redis} ping`;
  await until(() => spawnSync('sh', ['-c', answers]).status === 0);
  return {
    postgres,
    redis,
    async stop() {
      await Promise.all(servers.map((server) => server.kill('SIGINT') && once(server, 'exit')));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Services = Awaited<ReturnType<typeof startServices>>;
