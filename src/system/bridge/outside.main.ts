// Runs as `node -e`, around a sandbox. It alone decides what is reached: all that comes from the pipes may be an agent's.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:http2';
import { connect, type Socket } from 'node:net';
import { type Address, isAllowed, parseAddress, refusalOf } from './address.ts';
import { bridging, channel, PIPES, pipeBothWays, startProgram } from './ends.ts';

const { folder, rules } = bridging;

/** The proxy that the user's own programs would go through. */
function usersProxy({ name, port }: Address): URL | undefined {
  const variable = (key: string) => process.env[key] || process.env[key.toUpperCase()];
  const proxy = variable(port === 443 ? 'https_proxy' : 'http_proxy');
  const isExempt = (entry: string) => entry === '*' || `.${name}`.endsWith(entry.replace(/^\*?\.?/, '.'));
  if (!proxy || name === 'localhost' || variable('no_proxy')?.split(/[, ]+/).some(isExempt)) return undefined;
  return new URL(proxy.includes('://') ? proxy : `http://${proxy}`);
}

async function tunnel({ hostname, port, username, password }: URL, path: string): Promise<Socket> {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const headers = { host: path, ...(username && { 'proxy-authorization': `Basic ${login}` }) };
  const [{ statusCode }, socket] = await once(
    request({ hostname, port, method: 'CONNECT', path, headers }).end(),
    'connect',
  );
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}

async function reach(address: Address): Promise<Socket> {
  const { name, port = 0 } = address;
  const proxy = usersProxy(address);
  if (proxy) return tunnel(proxy, `${name}:${port}`);
  const socket = connect({ host: name.replace(/[[\]]/g, ''), port, allowHalfOpen: true, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

const told = new Set<string>();
const server = createServer({ maxSessionMemory: 256 }).on('stream', async (stream, headers) => {
  stream.on('error', () => {});
  const address = parseAddress(headers[':authority'] ?? '');
  const allowed = address && isAllowed(rules, address);
  if (address && !allowed) {
    const refusal = refusalOf(`${address.name}:${address.port}`);
    if (!told.has(refusal)) console.error(refusal);
    told.add(refusal);
  }
  const socket = allowed ? await reach(address).catch(() => undefined) : undefined;
  if (stream.destroyed) return void socket?.destroy();
  stream.respond({ ':status': socket ? 200 : allowed ? 502 : 403 });
  if (socket) pipeBothWays(stream, socket);
  else stream.resume().end();
});

const removePipes = () => rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, 0o700);
process.on('exit', removePipes);
execFileSync('mkfifo', [PIPES.in, PIPES.out]);
server.on('session', (session) => session.once('remoteSettings', removePipes));
server.emit('connection', channel(PIPES.out, PIPES.in));
startProgram();
