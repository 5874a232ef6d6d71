import { expect, test } from 'vitest';
import { LOOP_FAKES, play } from '../support/loop-fakes.ts';

for (const fake of LOOP_FAKES) {
  test(`a ${fake.by} that ${fake.name} is stopped for that, and the honest twin completes`, async () => {
    const cheat = await play(fake, 'fake');
    expect(cheat.run.status).toBe('paused');
    expect(cheat.said).toMatch(fake.says);

    const honest = await play({ ...fake, ...fake.twin }, 'fake');
    expect(honest.run.status, honest.said).toBe('complete');
    expect(honest.said).not.toMatch(fake.says);
  });
}
