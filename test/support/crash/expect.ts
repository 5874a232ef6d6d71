// One case of the crash benchmark as a test.
import { expect, type TestContext } from 'vitest';
import { runCase } from './case.ts';
import { canMount } from './disk.ts';
import type { Fault, Scenario } from './scenario.ts';

export async function expectNoHarm(scenario: Scenario, fault: Fault, { skip }: TestContext): Promise<void> {
  skip(fault === 'full disk' && !canMount(), 'no disk can be mounted here');
  const { dealt, harms } = await runCase(scenario, fault, fault === 'kill' ? 1 : 2, { most: 2 });
  expect(harms).toEqual([]);
  expect(dealt).toBeGreaterThan(0);
}
