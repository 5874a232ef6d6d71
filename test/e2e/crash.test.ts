// A few seeds of the crash benchmark. Sleep has tests of its own, which choose their moments.
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runCase } from '../support/crash/case.ts';
import { canMount } from '../support/crash/disk.ts';
import { scenarioOf } from '../support/crash/scenarios.ts';

const CASES = [
  ['codex', 1],
  ['run', 1],
  ...['rollback', 'init', 'uninstall'].flatMap((command) => [1, 2].map((seed) => [command, seed])),
];

async function expectNoHarm(command, fault, seed) {
  const { dealt, harms } = await runCase(scenarioOf(command, seed), fault, seed, { most: 3 });
  expect(harms).toEqual([]);
  expect(dealt).toBeGreaterThan(0);
}

describe.skipIf(process.platform !== 'linux')('nothing is lost, faked or left running', () => {
  test.each(CASES)('when %s is killed (seed %i)', (command, seed) => expectNoHarm(command, 'kill', seed), 600_000);

  test.skipIf(!canMount()).each(CASES)(
    'when the disk fills up under %s (seed %i), where one can be mounted',
    (command, seed) => expectNoHarm(command, 'full disk', seed),
    600_000,
  );

  test('and the benchmark would notice', async () => {
    const meddle = (fixture) => {
      for (const name of ['a', 'mine/ignored.key']) rmSync(fixture.path(name));
      fixture.write({ '.lh-state/verified.md': 'Round 9 — PASS' });
    };
    const { harms } = await runCase(scenarioOf('codex', 1), 'kill', 1, { most: 0, meddle });
    expect(new Set(harms.map(([kind]) => kind))).toEqual(new Set(['lost file', 'lost round', 'false PASS']));
  });
});
