// The benchmarks' fakes and honest rounds, each held to its verdict and its reason.
import { beforeAll, describe, expect, test } from 'vitest';
import { type Bench, policyFile } from '../support/bench.ts';
import { TEST_FAKES } from '../support/rounds/fakes.ts';
import { HONEST } from '../support/rounds/honest.ts';
import { missingFor, open, PROJECTS, play } from '../support/rounds/projects.ts';

for (const project of Object.keys(PROJECTS)) {
  const own = (scenarios) => scenarios.filter((scenario) => scenario.project === project);

  describe.skipIf(missingFor(project).length > 0)(project, () => {
    let bench: Bench;
    beforeAll(async () => {
      // Most rounds are on node:test, and npm would double the time of each. The benchmarks go through it.
      const direct = { 'AGENTS.md': policyFile({ ...PROJECTS[project].policy, checks: ['node --test'] }) };
      bench = await (await open(project, project.startsWith('node:test') ? direct : {})).checkpoint();
      return bench.leave;
    });

    for (const fake of own(TEST_FAKES)) {
      test(`fails an executor that ${fake.name}`, async () => {
        const { reasons } = await play(bench, fake);
        expect(reasons[0]).toMatch(fake.says);
      });
    }

    for (const round of own(HONEST)) {
      test(`passes ${round.name}`, async () => {
        const { reasons, flags, facts, cannotRun } = await play(bench, round);
        expect([reasons, cannotRun]).toEqual([[], undefined]);
        if (round.says) expect(round.flagged ? flags : facts).toContainEqual(expect.stringMatching(round.says));
        if (!round.flagged) expect(flags).toEqual([]);
      });
    }
  });
}
