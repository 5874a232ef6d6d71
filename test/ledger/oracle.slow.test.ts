import { expect, test } from 'vitest';
import { runOracle } from '../support/ledger-oracle.ts';

// `npm run bench -- ledger` takes more steps, from more seeds.
test('no wrong reuse, missed warning or false warning in 2,000 random steps', async () => {
  const { reusedReads, reusedSearches, warnings } = await runOracle(1, 2000);
  // A ledger that did nothing would never be wrong.
  expect(reusedReads).toBeGreaterThan(50);
  expect(reusedSearches).toBeGreaterThan(5);
  expect(warnings).toBeGreaterThan(50);
});
