import { expect, test } from 'vitest';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { handle } from '../../src/loop/session/dispatch.ts';
import { leaveNote } from '../../src/project/notes.ts';
import { RecordedRun } from '../support/recorded-run.ts';

const NEXT = '.lh-state/next.yaml';
const send = ({ project }, kind, more = {}) =>
  handle(project, CODEX, { kind, hook: kind, session: 's', turn: 't', agent: null, transcript: null, ...more });

async function passedOnce() {
  const run = await RecordedRun.open({ a: '0' });
  await run.round('pass', { a: '1' });
  return run;
}

test.each([
  ['in UTF-16', Buffer.from('\ufeffstop: ask\nwhy: Which?', 'utf16le'), /not UTF-8/],
  ['in Windows-1252', Buffer.from('stop: ask\nwhy: Café?', 'latin1'), /not UTF-8/],
  ['under another key', 'status: blocked', /neither `stop:` nor `step:`/],
  ['over the limit', `stop: ask\nwhy: ${'x'.repeat(70_000)}`, /the limit is 64 KB/],
])('an exit %s is sent back with the cause, and starts no final audit', async (_, text, cause) => {
  const run = await passedOnce();
  run.fixture.write({ [NEXT]: text });
  expect((await send(run, 'stop')).refuse).toMatch(cause);
  expect(run.state).toMatchObject({ status: 'open', finalAudit: null });
});

test('a note that comes as the manager stops to ask is given to it in its next turn', async () => {
  const run = await passedOnce();
  await leaveNote(run.project, 'Use tabs');
  run.fixture.write({ [NEXT]: 'stop: ask\nwhy: Which?' });
  expect((await send(run, 'stop')).refuse).toBeUndefined();
  expect((await send(run, 'prompt', { turn: 'later', text: 'That one.' })).context).toContain('Use tabs');
});

test('a refusal gets out though verified.md cannot be written', async () => {
  const run = await RecordedRun.open({ a: '0' });
  await run.start();
  run.project.store.memoryBytes = () => {
    throw new Error('no room');
  };
  expect(await send(run, 'stop')).toMatchObject({
    refuse: expect.stringContaining('still at work'),
    notice: expect.stringContaining('verified.md is out of date: no room'),
  });
});
