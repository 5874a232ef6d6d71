import { open } from 'node:fs/promises';
import { attempt } from '../../system/errors.ts';
import type { Screenshot } from '../events.ts';

interface Block {
  id?: string;
  name?: string;
  tool_use_id?: string;
  content?: unknown;
  source?: { media_type: string; data?: string };
}

const blocksOf = (content: unknown): Block[] => (Array.isArray(content) ? content : []);

export async function* screenshotsIn(transcript: string): AsyncGenerator<Screenshot> {
  const tools = new Map<string | undefined, string>();
  for await (const line of (await open(transcript)).readLines()) {
    for (const { id, name, tool_use_id, content } of blocksOf(attempt(() => JSON.parse(line).message.content))) {
      if (name?.startsWith('mcp__')) tools.set(id, name.slice(name.lastIndexOf('__') + 2));
      const tool = tools.get(tool_use_id);
      for (const { source } of blocksOf(content)) {
        if (tool && source?.data) yield { tool, image: { mimeType: source.media_type, base64: source.data } };
      }
    }
  }
}
