import { createInterface } from 'node:readline';
import { SERVER } from './launcher.ts';

/** Returns what a command hook would print. */
export type HookAnswerer = (input: Record<string, unknown>, thread: unknown) => Promise<string>;

interface Request {
  id?: string | number;
  method?: string;
  params?: { arguments?: Record<string, unknown>; _meta?: { threadId?: unknown } };
}

/** With no visibility, the model is never shown the tool. */
const TOOL = { name: SERVER.tool, inputSchema: { type: 'object' }, _meta: { ui: { visibility: [] } } };
const GREETING = {
  protocolVersion: '2025-06-18',
  capabilities: { tools: {} },
  serverInfo: { name: SERVER.name, version: '1' },
};

/**
 * Serves `mcp_tool` hooks on standard input and output. `load` runs once the tools are listed, while the model thinks.
 * The MCP SDK is not used: for four fixed replies it would add 400 KB, which every thread would have to load.
 */
export function serveHooks(load: () => Promise<HookAnswerer>): void {
  let loading: Promise<HookAnswerer> | undefined;
  const answerer = () => (loading ??= load());

  async function reply({ method, params }: Request): Promise<object> {
    switch (method) {
      case 'initialize':
        return { result: GREETING };
      case 'ping':
        return { result: {} };
      case 'tools/list':
        setImmediate(answerer);
        return { result: { tools: [TOOL] } };
      case 'tools/call': {
        const text = await (await answerer())(params?.arguments ?? {}, params?._meta?.threadId);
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
      if (request.id !== undefined && request.method) send(request.id, await reply(request));
    } catch (error) {
      send(request?.id ?? null, { error: { code: request ? -32603 : -32700, message: String(error) } });
    }
  });
}
