import { createInterface } from 'node:readline';
import { SERVER } from './launcher.ts';

/** Returns what a command hook would print. */
export type HookAnswerer = (input: Record<string, unknown>, thread: unknown) => Promise<string>;

/** Runs one of the executors' tools, and gives its answer. `cancelled` is aborted if the caller gives up. */
export type ToolRunner = (name: string, input: Record<string, unknown>, cancelled: AbortSignal) => Promise<string>;

type Id = string | number;

interface Request {
  id?: Id;
  method?: string;
  params?: { name?: string; arguments?: Record<string, unknown>; _meta?: { threadId?: unknown }; requestId?: Id };
}

const TOOLS = [
  // With no visibility, the model is never shown it.
  { name: SERVER.tool, inputSchema: { type: 'object' }, _meta: { ui: { visibility: [] } } },
  {
    name: 'check',
    description: 'For an lh executor. Audits its round now, or runs one command where the checks run.',
    inputSchema: {
      type: 'object',
      properties: { run: { type: 'string', description: 'A shell command. Leave it out for the whole audit.' } },
    },
  },
  {
    name: 'install',
    description: 'For an lh executor. Installs the dependencies that the manifests now list.',
    inputSchema: { type: 'object', properties: {} },
  },
];
const GREETING = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  serverInfo: { name: SERVER.name, version: '1' },
};

/**
 * Serves `mcp_tool` hooks and the executors' tools on standard input and output. `load` runs once the tools are listed, while the model thinks.
 * The MCP SDK is not used: for four fixed replies it would add 400 KB, which every thread would have to load.
 */
export function serve(load: () => Promise<HookAnswerer>, runTool: ToolRunner): void {
  const calls = new Map<Id | undefined, AbortController>();
  let loading: Promise<HookAnswerer> | undefined;
  const answerer = () => (loading ??= load());

  async function reply({ id, method, params = {} }: Request): Promise<object> {
    switch (method) {
      case 'initialize':
        return { result: GREETING };
      case 'ping':
        return { result: {} };
      case 'tools/list':
        setImmediate(answerer);
        return { result: { tools: TOOLS } };
      case 'tools/call': {
        const { name = SERVER.tool, arguments: input = {}, _meta } = params;
        const call = new AbortController();
        calls.set(id, call);
        const answer =
          name === SERVER.tool ? (await answerer())(input, _meta?.threadId) : runTool(name, input, call.signal);
        const text = await answer.finally(() => calls.delete(id));
        return { result: { content: [{ type: 'text', text }] } };
      }
      default:
        return { error: { code: -32601, message: 'Method not found' } };
    }
  }

  const send = (id: Request['id'] | null, body: object) =>
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...body })}\n`);

  createInterface({ input: process.stdin }).on('line', async (line) => {
    let request: Request | undefined;
    try {
      request = JSON.parse(line) as Request;
      if (request.method === 'notifications/cancelled') calls.get(request.params?.requestId)?.abort();
      if (request.id !== undefined && request.method) send(request.id, await reply(request));
    } catch (error) {
      send(request?.id ?? null, { error: { code: request ? -32603 : -32700, message: String(error) } });
    }
  });
}
