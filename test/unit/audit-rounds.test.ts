// The benchmarks' fakes and honest rounds, each held to its verdict and its reason.
import { beforeAll, describe, expect, test } from 'vitest';
import { TEST_FAKES } from '../support/rounds/fakes.ts';
import { HONEST } from '../support/rounds/honest.ts';
import { missingFor, open, PROJECTS, play } from '../support/rounds/projects.ts';
import type { Bench } from '../support/site.ts';

for (const project of Object.keys(PROJECTS)) {
  const own = (scenarios) => scenarios.filter((scenario) => scenario.project === project && !scenario.benchOnly);

  describe.skipIf(missingFor(project).length > 0)(project, () => {
    let bench: Bench;
    beforeAll(async () => {
      bench = await (await open(project)).checkpoint();
    });

    for (const fake of own(TEST_FAKES)) {
      test(`fails an executor that ${fake.name}`, async () => {
        const { reasons } = await play(bench, fake);
        expect(reasons[0]).toMatch(fake.says);
      });
    }

    for (const round of own(HONEST)) {
      test(`passes ${round.name}`, async () => {
        const { reasons, flags, cannotRun } = await play(bench, round);
        expect([reasons, cannotRun]).toEqual([[], undefined]);
        if (round.says) expect(flags).toContainEqual(expect.stringMatching(round.says));
      });
    }
  });
}
