import { expect, test } from 'vitest';
import { HONEST_RUNS } from '../support/run-fakes/honest.ts';
import { missingFor, playHonest } from '../support/run-fakes/script.ts';

for (const script of HONEST_RUNS) {
  test.skipIf(missingFor(script).length > 0)(`a run completes with ${script.name}`, async () => {
    const { passed, record } = await playHonest(script, 'fake');
    expect(passed, record).toBe(true);
  });
}
