// An MCP server whose one tool returns a picture of one dot.
import { createInterface } from 'node:readline';

const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

const RESULTS = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'camera', version: '1' },
  },
  'tools/list': { tools: [{ name: 'shoot', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'image', mimeType: 'image/png', data: DOT }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} }));
}
