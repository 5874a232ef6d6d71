import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { keepScreenshots } from '../../src/loop/session/screenshots.ts';
import { scratch } from '../support/scratch.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const image = (text, mimeType = 'image/png') => ({ type: 'image', data: base64(text), mimeType });
const called = (tool, ...content) => ({
  type: 'item_completed',
  item: { type: 'McpToolCall', tool, result: { content } },
});
const cut = { type: 'text', text: JSON.stringify({ content: [{ type: 'image', data: 'AA…9 chars truncated…AA' }] }) };
const shown = (...texts) => ({
  type: 'function_call_output',
  output: texts.map((text) => ({ type: 'input_image', image_url: `data:image/png;base64,${base64(text)}` })),
});

async function keptFrom(...payloads) {
  const logs = scratch();
  const transcript = join(logs, 'rollout.jsonl');
  const whole = payloads.map((payload) => `${JSON.stringify({ payload })}\n`).join('');
  writeFileSync(transcript, `${whole}{"payload":{"item":{"type":"McpToolCall","to`);
  const kept = await keepScreenshots(CODEX, transcript, logs);
  const files = kept?.files.map(({ name }) => `${name}: ${readFileSync(join(logs, kept.folder, name), 'utf8')}`);
  return kept && { files, leftOut: kept.leftOut };
}

test("a tool's image is kept once, and neither its name nor its type can choose the place", async () => {
  const kept = await keptFrom(called('../shot', image('a'), image('b', 'image/../../x')), shown('a'));
  expect(kept).toEqual({ files: ['1-___shot.png: a', '2-___shot.bin: b'], leftOut: [] });
});

test('one that Codex cut short is taken from what the model was shown, and never from a later file', async () => {
  const kept = await keptFrom(
    ...[called('shot', image('small')), called('shot', cut), shown('small', 'large')],
    ...[called('shot', cut), shown(), shown('a file')],
  );
  expect(kept).toEqual({
    files: ['1-shot.png: small', '2-shot.png: large'],
    leftOut: [{ why: 'unrecorded', names: ['3-shot'], count: 1 }],
  });
});

test('a review that took none has no record of them', async () => {
  expect(await keptFrom(called('click', { type: 'text', text: 'done' }), shown('a file'))).toBeUndefined();
  expect(await keepScreenshots(CODEX, null, scratch())).toBeUndefined();
  expect(await keepScreenshots(CODEX, join(scratch(), 'absent'), scratch())).toBeUndefined();
});
