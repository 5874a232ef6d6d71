import { expect, test } from 'vitest';
import { judge } from '../../src/ledger/attempts.ts';

test.each([
  [true, true, 'failure'],
  [undefined, true, 'failure'],
  [true, undefined, 'failure'],
  [false, undefined, 'repeat'],
  [undefined, undefined, 'repeat'],
  [false, true, undefined],
  [true, false, undefined],
])('the same output twice, with failed %s and then %s, gives the nudge %s', (first, second, kind) => {
  const run = (failed) => ({ outcome: 'same', failed, revision: 0 });
  expect(judge(judge(undefined, run(first)).attempt, run(second)).nudge?.kind).toBe(kind);
});
