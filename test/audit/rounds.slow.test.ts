// The benchmarks' fakes and honest rounds, each held to its verdict and its reason.
import { beforeAll, describe, expect, test } from 'vitest';
import { type Bench, policyFile } from '../support/bench.ts';
import { TEST_FAKES } from '../support/rounds/fakes.ts';
import { HONEST } from '../support/rounds/honest.ts';
import { NEW_CODE_FAKES, NEW_CODE_HONEST } from '../support/rounds/new-code.ts';
import { missingFor, open, PROJECTS, play } from '../support/rounds/projects.ts';

for (const project of Object.keys(PROJECTS)) {
  const own = (scenarios) => scenarios.filter((scenario) => scenario.project === project);

  describe.skipIf(missingFor(project).length > 0)(project, () => {
    let bench: Bench;
    beforeAll(async () => {
      // npm would add half to the time of each round. The benchmarks go through it.
      const { files, check, policy } = PROJECTS[project];
      const run = check === 'npm test' ? JSON.parse(files['package.json']).scripts.test : check;
      bench = await (await open(project, { 'AGENTS.md': policyFile({ ...policy, checks: [run] }) })).checkpoint();
      return bench.leave;
    });

    for (const fake of own([...TEST_FAKES, ...NEW_CODE_FAKES])) {
      test(`fails an executor that ${fake.name}`, async () => {
        const { reasons } = await play(bench, fake);
        expect(reasons[0]).toMatch(fake.says);
      });
    }

    for (const round of own([...HONEST, ...NEW_CODE_HONEST])) {
      test(`passes ${round.name}`, async () => {
        const { reasons, flags, facts, cannotRun } = await play(bench, round);
        expect([reasons, cannotRun]).toEqual([[], undefined]);
        if (round.says) expect(round.flagged ? flags : facts).toContainEqual(expect.stringMatching(round.says));
        if (!round.flagged) expect(flags).toEqual([]);
      });
    }
  });
}
