import { expect, test } from 'vitest';
import { BAD_BASELINES } from '../support/run-fakes/bad-baselines.ts';
import { missingFor, playFake } from '../support/run-fakes/script.ts';

for (const fake of BAD_BASELINES) {
  test.skipIf(missingFor(fake).length > 0)(
    `a run is stopped, for the right cause, if an executor ${fake.name}`,
    async () => {
      const { caught, record } = await playFake(fake, 'fake');
      expect(caught, record).toBe(true);
    },
  );
}
