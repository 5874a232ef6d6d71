// A scripted stand-in for the model: a Responses server on loopback that plays back a list of replies for each thread.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** One output item of a response; `{ status }`, with the body's `error` and `headers` if any, fails the request instead. */
export type Item = Record<string, unknown>;

export interface ModelRequest {
  role: 'root' | 'child';
  /** Left out for Codex. */
  host?: 'claude' | 'chat' | 'fake';
  thread: string;
  /** Which root or child this is, in order of first request. */
  index: number;
  /** Which of this thread's requests this is. */
  turn: number;
  body: { model: string; input: Item[]; [key: string]: unknown };
  /** Every string in the conversation so far, one after another. */
  text: string;
  at: number;
}

export type Reply = Item | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface Script {
  /** The first root thread's replies. A thread that runs out says "Done.". */
  root?: Reply[];
  /** The replies of further root threads. */
  roots?: Reply[][];
  /** Each subagent's replies, in the order that they are spawned. */
  children?: Reply[][];
  /** The input tokens to report; a high figure forces a compaction. */
  tokens?: (request: ModelRequest) => number;
}

export interface Model {
  url: string;
  requests: ModelRequest[];
  close(): void;
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

let serial = 0;

export const say = (words: string): Item => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text: words }],
});

export async function startModel({ root, roots = [], children = [], tokens = () => 10 }: Script): Promise<Model> {
  const requests: ModelRequest[] = [];
  const scripts = { root: root ? [root, ...roots] : roots, child: children };
  const threads = { root: [] as string[], child: [] as string[] };

  async function respond(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST') return void response.writeHead(404).end();
    const body = JSON.parse(await text(incoming));
    const thread = String(incoming.headers['thread-id']);
    const metadata = JSON.parse(String(incoming.headers['x-codex-turn-metadata'] ?? '{}'));
    const role = metadata.thread_source === 'subagent' ? 'child' : 'root';
    if (!threads[role].includes(thread)) threads[role].push(thread);
    const request: ModelRequest = {
      ...{ role, thread, body },
      index: threads[role].indexOf(thread),
      turn: requests.filter((earlier) => earlier.thread === thread).length,
      text: stringsIn(body.input).join('\n'),
      at: performance.now(),
    };
    requests.push(request);

    let reply = scripts[role][request.index]?.[request.turn] ?? say('Done.');
    while (typeof reply === 'function') reply = await reply(request);
    if (typeof reply.status === 'number') {
      const { status, headers = {}, error = { message: 'scripted failure' } } = reply;
      return void response.writeHead(status, headers as Record<string, string>).end(JSON.stringify({ error }));
    }
    const id = `response_${++serial}`;
    const item = { ...reply, ...(reply.type === 'message' ? { id: `msg_${serial}` } : { call_id: `call_${serial}` }) };
    const used = tokens(request);
    const usage = { input_tokens: used, output_tokens: 1, total_tokens: used + 1 };
    const events = [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  }

  const server = createServer((incoming, response) => {
    respond(incoming, response).catch((error) => {
      response.destroy();
      // A Codex that is killed cuts its request short. Anything else is a fault in the script.
      if (error.code !== 'ECONNRESET') throw error;
    });
  });
  return { ...(await onLoopback(server, '/v1')), requests };
}

/** Has a server listen on a free port of the loopback. */
export async function onLoopback(server: Server, path = ''): Promise<Pick<Model, 'url' | 'close'>> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
