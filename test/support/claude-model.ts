// A scripted stand-in for Claude Code's model: a Messages server on loopback that plays back each thread's replies.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Item, type Model, type ModelRequest, onLoopback, type Script, say, stringsIn } from './model.ts';

let serial = 0;

/** A call of one of Claude Code's tools. */
export const use = (name: string, input: object): Item => ({ type: 'tool_use', name, input });

/** A reply that is none, for a step that only Codex has. The thread's next reply takes its place. */
export const NO_STEP: Item = { type: 'none' };

function blockEvents(item, index: number) {
  const isCall = item.type === 'tool_use';
  const block = isCall ? { ...item, id: `toolu_${++serial}`, input: {} } : { type: 'text', text: '' };
  const delta = isCall
    ? { type: 'input_json_delta', partial_json: JSON.stringify(item.input) }
    : { type: 'text_delta', text: item.content[0].text };
  return [
    { type: 'content_block_start', index, content_block: block },
    { type: 'content_block_delta', index, delta },
    { type: 'content_block_stop', index },
  ];
}

function stream(reply: Item, model: string, tokens: number): string {
  const items = (reply.together as Item[] | undefined) ?? [reply];
  const usage = { input_tokens: tokens, output_tokens: 1 };
  const message = { id: `msg_${++serial}`, type: 'message', role: 'assistant', model, content: [], usage };
  const delta = { stop_reason: items.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn' };
  return [
    { type: 'message_start', message },
    ...items.flatMap(blockEvents),
    { type: 'message_delta', delta, usage },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}

/** Titles and summaries belong to no script, and are not among the `requests`. */
export async function startClaudeModel({ root, roots = [], children = [], tokens = () => 10 }: Script): Promise<Model> {
  const requests: ModelRequest[] = [];
  const scripts = { root: root ? [root, ...roots] : roots, child: children };
  const threads = { root: [] as string[], child: [] as string[] };
  const played = new Map<string, number>();

  async function replyTo(request: ModelRequest): Promise<Item> {
    const at = played.get(request.thread) ?? 0;
    played.set(request.thread, at + 1);
    let reply = scripts[request.role][request.index]?.[at] ?? say('Done.');
    while (typeof reply === 'function') reply = await reply(request);
    return reply === NO_STEP ? replyTo(request) : reply;
  }

  const server = createServer(async (incoming, response) => {
    if (incoming.method !== 'POST' || !/^\/v1\/messages(\?|$)/.test(incoming.url ?? '')) {
      return void response.writeHead(404).end();
    }
    const raw = await text(incoming).catch(() => '');
    if (!raw) return void response.destroy();
    const body = JSON.parse(raw);
    const answer = (reply: Item, used: number) =>
      void response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream(reply, body.model, used));
    if (!body.tools?.length || raw.includes('Respond with TEXT ONLY')) return answer(say('A summary.'), 10);

    const agent = incoming.headers['x-claude-code-agent-id'];
    const role = agent ? 'child' : 'root';
    const thread = String(agent ?? incoming.headers['x-claude-code-session-id']);
    if (!threads[role].includes(thread)) threads[role].push(thread);
    const request: ModelRequest = {
      ...{ role, thread, body, host: 'claude' },
      index: threads[role].indexOf(thread),
      turn: requests.filter((earlier) => earlier.thread === thread).length,
      text: stringsIn([body.system, body.messages]).join('\n'),
      at: performance.now(),
    };
    requests.push(request);
    const reply = await replyTo(request);
    if (typeof reply.status !== 'number') return answer(reply, tokens(request));
    const { status, headers = {}, error = { type: 'api_error', message: 'scripted failure' } } = reply;
    response.writeHead(status, { 'content-type': 'application/json', ...(headers as object) });
    response.end(JSON.stringify({ type: 'error', error }));
  });
  return { ...(await onLoopback(server)), requests };
}
