import { givingUp, rollingBack } from './rollback.ts';
import type { Scenario } from './scenario.ts';
import { inCodex, underRun } from './sessions.ts';
import { installing, purging, uninstalling, upgrading } from './setup.ts';

const SCENARIOS = {
  codex: [inCodex(['a', 'b'])],
  run: [underRun(['a', 'b'])],
  rollback: [rollingBack, givingUp],
  init: [installing, upgrading],
  uninstall: [uninstalling, purging],
};

export type Command = keyof typeof SCENARIOS;

export const scenarioOf = (command: Command, seed: number): Scenario =>
  SCENARIOS[command][seed % SCENARIOS[command].length] as Scenario;
