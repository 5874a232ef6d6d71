import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isCallEvent } from '../../src/journal/calls.ts';
import { FORMAT_VERSION } from '../../src/journal/file.ts';
import { RunStore } from '../../src/project/store.ts';
import { readTimeline } from '../../src/recovery/timeline.ts';
import { PACKAGE_ROOT } from '../support/fixture.ts';
import { scratch } from '../support/scratch.ts';

const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1);

test.each(formats)('a journal that was written in format %i opens whole, and takes more events', async (format) => {
  const source = join(PACKAGE_ROOT, `test/fixtures/journal-${format}.jsonl`);
  const [header, ...decisions] = readFileSync(source, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const written = decisions.flatMap(({ events }) => events).filter((event) => !isCallEvent(event));
  const { id } = written[0];
  const store = new RunStore(scratch());
  mkdirSync(store.folder(id), { recursive: true });
  copyFileSync(source, store.journal(id));

  const { run, rounds, entries } = store.history(id);
  expect([header.version, entries]).toEqual([format, written]);
  expect(run).toMatchObject({
    status: 'complete',
    request: 'Make the files a, b and c.',
    passes: 3,
    policy: { repairs: 0 },
  });
  expect(rounds.map(({ verdict }) => verdict)).toEqual([
    'pass',
    'fail',
    'pass',
    'pass',
    ...(format > 1 ? ['reported'] : []),
  ]);
  expect(run.criteria.map((criterion) => criterion.id)).toEqual(['d1', 'r1.1', 'r3.1', 'r4.1']);
  const call = { message: { text: 'Make some files.' }, question: 'Which files?', waits: false };
  expect(store.calls(id)).toMatchObject(format > 2 ? [call] : []);
  expect(readTimeline(store, id).undo).toHaveLength(1);
  expect(store.memory(id)).toMatch(
    /Round 2 — FAIL.*Rolled back.*Rollback undone.*set aside.*Review — PASS.*Run complete/s,
  );
  expect((await store.record(id, { type: 'reopened' })).status).toBe('open');
  // An older kit must then ask for an upgrade, and not call the new events damage.
  expect(JSON.parse(readFileSync(store.journal(id), 'utf8').split('\n')[0]).version).toBe(FORMAT_VERSION);
  expect(new RunStore(join(store.folder(id), '../..')).history(id).entries.slice(0, -1)).toEqual(written);
});
