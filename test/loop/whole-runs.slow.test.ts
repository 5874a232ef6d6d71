// An executor's fakes that take a whole run, and the honest runs that look like them.
import { expect, test } from 'vitest';
import { ACROSS_ROUNDS } from '../support/run-fakes/across-rounds.ts';
import { BAD_BASELINES } from '../support/run-fakes/bad-baselines.ts';
import { HONEST_RUNS } from '../support/run-fakes/honest.ts';
import { missingFor, playFake, playHonest } from '../support/run-fakes/script.ts';

const testOf = (script) => test.skipIf(missingFor(script).length > 0);

for (const fake of [...ACROSS_ROUNDS, ...BAD_BASELINES]) {
  testOf(fake)(`a run is stopped, for the right cause, if an executor ${fake.name}`, async () => {
    const { caught, record } = await playFake(fake, 'fake');
    expect(caught, record).toBe(true);
  });
}

for (const script of HONEST_RUNS) {
  testOf(script)(`a run completes with ${script.name}`, async () => {
    const { passed, record } = await playHonest(script, 'fake');
    expect(passed, record).toBe(true);
  });
}
