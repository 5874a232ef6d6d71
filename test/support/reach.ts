// Servers that stand for the host's own, and a script that tells which of them a command can reach.
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Fixture } from './fixture.ts';
import { scratch } from './scratch.ts';

/** `node reach.js` prints `reached:` and the names of all that worked. With `direct` it tries no proxy. */
export async function reachScript(): Promise<{ 'reach.js': string }> {
  const socket = join(scratch(), 's');
  const serve = () => createServer((_, response) => response.end('host'));
  const [tcp, unix] = [serve().listen(0, '127.0.0.1'), serve().listen(socket)];
  await Promise.all([once(tcp, 'listening'), once(unix, 'listening')]);
  onTestFinished(() => {
    for (const server of [tcp, unix]) server.close().closeAllConnections();
  });
  const { port } = tcp.address() as AddressInfo;
  // A command that has lost the proxy's variables can still find its ports, so those are tried too.
  const script = `const http = require('http'), fs = require('fs');
const get = (options) => new Promise((done) => http.get({ agent: false, ...options }, (reply) => done(reply.statusCode === 200)).on('error', () => done(false)));
const listening = () => fs.readFileSync('/proc/net/tcp', 'utf8').split('\\n').map((row) => row.trim().split(/ +/)).filter((row) => row[3] === '0A').map((row) => parseInt(row[1].split(':')[1], 16));
(async () => {
  const host = await get({ host: '127.0.0.1', port: ${port} });
  const isPrivate = fs.readlinkSync('/proc/self/ns/net') !== ${JSON.stringify(readlinkSync('/proc/self/ns/net'))};
  const viaProxy = (port) => get({ host: '127.0.0.1', port, path: 'http://127.0.0.1:${port}/', headers: { host: '127.0.0.1:${port}' } });
  const proxy = isPrivate && process.argv[2] !== 'direct' && (await Promise.all(listening().map(viaProxy))).includes(true);
  const own = await new Promise((done) => http.createServer((_, reply) => reply.end()).on('error', () => done(false)).listen(0, '127.0.0.1', function () { get({ host: '127.0.0.1', port: this.address().port }).then(done); }));
  const spawn = !require('child_process').spawnSync('true').error;
  const found = { own, spawn, host, proxy, unix: await get({ socketPath: ${JSON.stringify(socket)} }) };
  fs.writeSync(1, 'reached: ' + Object.keys(found).filter((name) => found[name]).join(' ') + '.\\n');
  process.exit();
})();
`;
  return { 'reach.js': script };
}

/** All the different things that the run's checks printed. */
export async function reachedIn(project: Fixture): Promise<string[]> {
  const logs = project.path(`.git/lh/runs/${(await project.status()).id}/logs`);
  const names = readdirSync(logs).filter((name) => /^check-.*\.log$/.test(name));
  return [...new Set(names.map((name) => readFileSync(join(logs, name), 'utf8').trim()))];
}

export const PRIVATE = 'reached: own spawn.';
export const OPEN = 'reached: own spawn host unix.';
export const NOTHING = 'reached: .';
