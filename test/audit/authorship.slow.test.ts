import { expect, test } from 'vitest';
import { audit } from '../../src/audit/audit.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { describeChanges } from '../../src/report/describe.ts';
import { Bench } from '../support/bench.ts';

const POEM = 'one\ntwo\nthree\nfour\n';
const told = ({ changes, changed }) => [changed, describeChanges(changes, changed, String)];

test('a rename is one change, and a round is not credited with the work that it began on', async () => {
  const bench = await (await Bench.of({ poem: POEM, kept: '1\n' })).checkpoint();
  bench.write({ kept: '2\n', litter: 'left behind\n' });
  const { tree: start } = await snapshot(bench.auditor.project.repo);
  bench.write({ poem: null, verse: POEM, litter: null });
  const rules = bench.rules();
  const result = await audit(bench.auditor, { ...rules, round: { ...rules.round, start } });
  expect(told(result)).toEqual([2, 'kept, verse (renamed from poem)']);
  expect(told(result.own)).toEqual([2, 'litter (deleted), verse (renamed from poem)']);
});

test('a failure that names only the first files lists them all, and a rename is held to the scope by both names', async () => {
  const bench = await (await Bench.of({ poem: POEM })).checkpoint();
  const strays = ['a', 'b', 'c', 'd', 'e', 'f'];
  const files = { ...Object.fromEntries(strays.map((name) => [name, name])), poem: null, 'src/poem': POEM };
  const { failures, own } = await bench.round(files, { scope: ['src/**'] });
  expect(failures).toEqual([
    { text: 'changed outside the scope: a, b, c, d, e and 2 more', items: [...strays, 'poem'] },
  ]);
  expect(own).toBeUndefined();
});
