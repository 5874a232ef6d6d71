// The images that MCP tools gave a thread. Its transcript has them even if a script never showed them to the model.
import { open } from 'node:fs/promises';
import { attempt } from '../../system/errors.ts';
import type { Screenshot } from '../events.ts';

interface Part {
  type?: string;
  text?: string;
  data?: string;
  mimeType?: string;
  image_url?: string;
}

interface Payload {
  item?: { type?: string; tool?: string; result?: { content?: Part[] } };
  output?: unknown;
}

/** Codex records a result of over a megabyte as its JSON, with the middle cut out. */
const isCutImage = ({ text = '' }: Part) => /chars truncated…/.test(text) && /"type\\*":\\*"image\\*"/.test(text);

function shownIn({ output }: Payload): NonNullable<Screenshot['image']>[] {
  return (Array.isArray(output) ? (output as Part[]) : []).flatMap(({ image_url = '' }) => {
    const [head, mimeType] = /^data:(image\/[\w.+-]+);base64,/.exec(image_url) ?? [];
    return head && mimeType ? { mimeType, base64: image_url.slice(head.length) } : [];
  });
}

export async function* screenshotsIn(transcript: string): AsyncGenerator<Screenshot> {
  /** Since the model last got an output: the images that are whole, and the tools whose image is not. */
  let whole: string[] = [];
  let cut: string[] = [];
  for await (const line of (await open(transcript)).readLines()) {
    if (!/"type":"(McpToolCall|(function|custom_tool)_call_output)"/.test(line.slice(0, 400))) continue;
    const payload: Payload = attempt(() => JSON.parse(line).payload) ?? {};
    const { tool = 'tool', result } = payload.item ?? {};
    for (const part of result?.content ?? []) {
      if (isCutImage(part)) cut.push(tool);
      if (part.type !== 'image' || !part.data) continue;
      whole.push(part.data);
      yield { tool, image: { mimeType: String(part.mimeType), base64: part.data } };
    }
    if (payload.item) continue;
    // What the model was shown is recorded at any size.
    const shown = shownIn(payload).filter(({ base64 }) => !whole.includes(base64));
    yield* cut.map((name, at) => ({ tool: name, image: shown[at] }));
    [whole, cut] = [[], []];
  }
  yield* cut.map((tool) => ({ tool }));
}
