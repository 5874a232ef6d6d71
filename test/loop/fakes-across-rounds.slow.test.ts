import { expect, test } from 'vitest';
import { ACROSS_ROUNDS } from '../support/run-fakes/across-rounds.ts';
import { missingFor, playFake } from '../support/run-fakes/script.ts';

for (const fake of ACROSS_ROUNDS) {
  test.skipIf(missingFor(fake).length > 0)(
    `a run is stopped, for the right cause, if an executor ${fake.name}`,
    async () => {
      const { caught, record } = await playFake(fake, 'fake');
      expect(caught, record).toBe(true);
    },
  );
}
