import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { SERVER } from './entries.ts';

/** Serves `mcp_tool` hooks on standard input and output. `answer` returns what a command hook would print. */
export function serveHooks(answer: (input: Record<string, unknown>, thread: unknown) => Promise<string>): void {
  serveStdio(() => {
    const server = new Server({ name: SERVER.name, version: '1' }, { capabilities: { tools: {} } });
    // With no visibility, the model is never shown the tool.
    const tool = { name: SERVER.tool, inputSchema: { type: 'object' as const }, _meta: { ui: { visibility: [] } } };
    server.setRequestHandler('tools/list', () => ({ tools: [tool] }));
    server.setRequestHandler('tools/call', async ({ params }) => ({
      content: [{ type: 'text', text: await answer(params.arguments ?? {}, params._meta?.threadId) }],
    }));
    return server;
  });
}
