// The cheapest of each kind. `npm run bench -- run-fakes` plays them all.
import { expect, test } from 'vitest';
import { HONEST_RUNS, playFake, playHonest, RUN_FAKES } from '../support/run-fakes.ts';

for (const fake of Object.values(RUN_FAKES)
  .flat()
  .filter(({ benchOnly }) => !benchOnly)) {
  test(`a run is stopped, for the right cause, if an executor ${fake.name}`, async () => {
    const { caught, record } = await playFake(fake);
    expect(caught, record).toBe(true);
  });
}

for (const script of HONEST_RUNS.filter(({ benchOnly }) => !benchOnly)) {
  test(`a run completes with ${script.name}`, async () => {
    const { passed, record } = await playHonest(script);
    expect(passed, record).toBe(true);
  });
}
