// Runs as `node -e` in a sandbox, around a command. On the private loopback it stands in for the host's ports, and is
// an HTTP proxy for other hosts.
import { once } from 'node:events';
import { createServer as createProxy, request } from 'node:http';
import { type ClientHttp2Stream, connect } from 'node:http2';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { Duplex, PassThrough } from 'node:stream';
import { loopbackPorts, onLoopback, otherHosts } from './address.ts';
import { bridging, channel, PIPES, pipeBothWays, startProgram } from './ends.ts';

const { rules, watched } = bridging;
const outside = connect('http://outside', {
  createConnection: () => channel(PIPES.in, PIPES.out),
  maxSessionMemory: 256,
});

/** Rejects with the status, unless the other end has connected. */
async function open(address: string): Promise<ClientHttp2Stream> {
  const stream = outside.request({ ':method': 'CONNECT', ':authority': address });
  const [{ ':status': status }] = await once(stream, 'response');
  if (status === 200) return stream;
  stream.resume().end();
  throw status;
}

const listen = (server: Server, port: number, host: string) => once(server.listen(port, host), 'listening');

async function standIn(port: number): Promise<void> {
  const forward = (socket: Socket) => {
    socket.on('error', () => {});
    open(onLoopback(port)).then(
      (stream) => (socket.destroyed ? stream.resume().end() : pipeBothWays(stream, socket)),
      () => socket.destroy(),
    );
  };
  const server = () => createServer({ allowHalfOpen: true, noDelay: true }, forward);
  await Promise.allSettled(['127.0.0.1', '::1'].map((host) => listen(server(), port, host)));
}

/** A port that is closed on the host is closed here too, and free for a test's own server. */
async function standInIfOpen(port: number): Promise<void> {
  const stream = await open(onLoopback(port)).catch(() => undefined);
  stream?.resume().end();
  if (stream) await standIn(port);
}

/** Gives the variables that send programs to it. */
async function startProxy(): Promise<Record<string, string>> {
  const statusOf = (error: unknown) => (typeof error === 'number' ? error : 502);
  const proxy = createProxy({ requestTimeout: 0 }, async (asked, answer) => {
    try {
      const { hostname, port, pathname, search } = new URL(asked.url as string);
      const stream = await open(`${hostname}:${port || 80}`);
      const { method, headers } = asked;
      // Node 20 garbles text that is written to an HTTP/2 stream in one go with bytes. This makes bytes of it.
      const bytes = new PassThrough();
      bytes.pipe(stream);
      const sent = request({
        createConnection: () => Duplex.from({ readable: stream, writable: bytes }),
        method,
        headers,
        path: pathname + search,
      });
      const [reply] = await once(
        asked.pipe(sent).on('error', () => {}),
        'response',
      );
      reply.on('error', () => answer.destroy()).pipe(answer.writeHead(reply.statusCode, reply.rawHeaders));
    } catch (error) {
      answer.writeHead(statusOf(error)).end();
    }
  }).on('connect', async ({ url = '' }, socket, head) => {
    socket.on('error', () => {});
    try {
      const stream = await open(url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      stream.write(head);
      pipeBothWays(stream, socket);
    } catch (error) {
      socket.end(`HTTP/1.1 ${statusOf(error)} Not reached\r\n\r\n`);
    }
  });
  await listen(proxy, 0, '127.0.0.1');
  const [url, direct] = [`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, 'localhost,127.0.0.1,::1'];
  const variables = Object.entries({ http_proxy: url, https_proxy: url, no_proxy: direct });
  return {
    ...Object.fromEntries([...variables, ...variables.map(([name, value]) => [name.toUpperCase(), value])]),
    NODE_USE_ENV_PROXY: '1',
  };
}

Promise.all([
  otherHosts(rules).length > 0 ? startProxy() : {},
  ...loopbackPorts(rules).map(standInIfOpen),
  ...watched.map(standIn),
]).then(
  ([variables]) => startProgram(variables),
  (error) => {
    console.error(`The sandbox has no loopback, by which another host could be reached: ${error.message}`);
    process.exit(126);
  },
);
