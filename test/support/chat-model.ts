// A scripted stand-in for the models of OpenCode and DeepSeek Harness: a Chat Completions server on loopback.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Item, type Model, type ModelRequest, onLoopback, type Script, say, stringsIn } from './model.ts';

let serial = 0;

function stream(reply: Item, model: string, tokens: number): string {
  const isCall = reply.type === 'function_call';
  const call = {
    index: 0,
    id: `call_${++serial}`,
    type: 'function',
    function: { name: reply.name, arguments: reply.arguments },
  };
  const delta = { role: 'assistant', ...(isCall ? { tool_calls: [call] } : { content: reply.content[0].text }) };
  const usage = { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 };
  return [
    { choices: [{ index: 0, delta }] },
    { choices: [{ index: 0, delta: {}, finish_reason: isCall ? 'tool_calls' : 'stop' }], usage },
  ]
    .map((chunk) => `data: ${JSON.stringify({ id: `reply_${serial}`, model, ...chunk })}\n\n`)
    .concat('data: [DONE]\n\n')
    .join('');
}

/** Every session is a root. Titles belong to no script, and are not among the `requests`. */
export async function startChatModel({ roots = [], tokens = () => 10 }: Script): Promise<Model> {
  const requests: ModelRequest[] = [];
  const threads: string[] = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== 'POST') return void response.writeHead(404).end();
    const raw = await text(incoming).catch(() => '');
    if (!raw) return void response.destroy();
    const body = JSON.parse(raw);
    const answer = (reply: Item, used: number) =>
      void response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream(reply, body.model, used));
    if (!body.tools?.length) return answer(say('A title'), 0);

    const thread = String(incoming.headers['x-session-affinity'] ?? incoming.headers['x-deepseek-harness-session-id']);
    if (!threads.includes(thread)) threads.push(thread);
    const request: ModelRequest = {
      ...{ role: 'root', thread, body, host: 'chat' },
      index: threads.indexOf(thread),
      turn: requests.filter((earlier) => earlier.thread === thread).length,
      text: stringsIn(body.messages).join('\n'),
      at: performance.now(),
    };
    requests.push(request);
    let reply = roots[request.index]?.[request.turn] ?? say('Done.');
    while (typeof reply === 'function') reply = await reply(request);
    if (typeof reply.status !== 'number') return answer(reply, tokens(request));
    response.writeHead(reply.status, { 'content-type': 'application/json', ...(reply.headers as object) });
    response.end(JSON.stringify({ error: reply.error }));
  });
  return { ...(await onLoopback(server)), requests };
}
