import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { onLoopback } from './model.ts';

/**
 * The user's own proxy, behind which each name under `.test` is this machine's loopback. So a server that a test has
 * started can stand for another host. `asked` lists the addresses that reached it.
 */
export async function startWebProxy() {
  const asked: string[] = [];
  const server = createServer().on('connect', ({ url }, client) => {
    asked.push(url);
    const port = /\.test:(\d+)$/.exec(url)?.[1];
    if (!port) return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const target = connect(Number(port), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, target]) socket.on('error', () => [client, target].map((one) => one.destroy()));
    client.pipe(target).pipe(client);
  });
  const { url, close } = await onLoopback(server);
  onTestFinished(close);
  return { asked, env: { http_proxy: url, https_proxy: url } };
}
