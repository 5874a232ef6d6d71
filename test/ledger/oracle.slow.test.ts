import { expect, test } from 'vitest';
import { runOracle } from '../support/ledger-oracle.ts';

test.each([1, 2])('no wrong reuse, missed warning or false warning in 2,000 random steps (seed %i)', async (seed) => {
  const { reusedReads, reusedSearches, warnings } = await runOracle(seed, 2000);
  // A ledger that did nothing would never be wrong.
  expect(reusedReads).toBeGreaterThan(50);
  expect(reusedSearches).toBeGreaterThan(5);
  expect(warnings).toBeGreaterThan(50);
});
