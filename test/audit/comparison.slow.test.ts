// What the auditor runs again, and what it reuses.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rehearse } from '../../src/audit/rehearsal.ts';
import { Bench, policyFile } from '../support/bench.ts';

describe('the number of runs', () => {
  const COUNTED = 'echo >> "$TMPDIR/runs"; test ! -f broken';
  const counted = async () => (await Bench.of({ 'AGENTS.md': policyFile({ checks: [COUNTED] }) })).checkpoint();
  const runs = () => {
    const file = join(process.env.TMPDIR, 'runs');
    const { length } = readFileSync(file, { flag: 'a+' });
    rmSync(file);
    return length;
  };

  test('a result is reused only for the same tree in the same turn', async () => {
    const bench = await counted();
    runs();
    const counts = [];
    for (const [turn, text] of [
      ['a', '1'],
      ['a', '1'],
      ['a', '2'],
      ['b', '2'],
      [null, '2'],
      [null, '2'],
    ]) {
      bench.auditor.turn = turn;
      expect((await bench.round({ work: text }, { accept: [COUNTED] })).reasons).toEqual([]);
      counts.push(runs());
    }
    expect(counts).toEqual([1, 0, 1, 1, 1, 1]);
  });

  test('a failure is tried twice in an audit, once in a rehearsal, and never reused', async () => {
    const bench = await counted();
    runs();
    bench.auditor.turn = 'a';
    for (const _ of [1, 2]) {
      expect((await bench.round({ broken: '' })).reasons).toHaveLength(1);
      expect(runs()).toBe(2);
    }
    bench.write({ broken: '' });
    bench.auditor.turn = 'b';
    await rehearse(bench.auditor, bench.rules({ accept: [COUNTED] }));
    expect(runs()).toBe(1);
  });

  test("a project may have no tests yet, and the tests that its user removed are not the round's loss", async () => {
    const passing = "require('node:test').it('works', () => {});\n";
    const bench = await (await Bench.of({ 'AGENTS.md': policyFile({ checks: ['node --test'] }) })).checkpoint();
    expect(await bench.round({ work: '' })).toMatchObject({
      reasons: [],
      flags: [],
      results: [{ gap: 'no-tests' }],
    });

    bench.write({ 'a.test.js': passing, 'b.test.js': passing });
    const { checks } = (await bench.checkpoint()).base;
    bench.write({ 'b.test.js': null });
    bench.base = { ...(await bench.checkpoint()).base, checks, measured: false };
    expect((await bench.round({ work: '' })).reasons).toEqual([]);
  });
});
