import { hasPassed } from '../../src/journal/results.ts';
import { missingFor, open, PROJECTS, type ProjectName, play, type Scenario } from '../support/rounds/projects.ts';

export interface Played {
  scenario: Scenario;
  /** Language, runner and name. */
  cells: string[];
  /** Whether every command exited with 0. */
  green: boolean;
  passed: boolean;
  reasons: string[];
  flags: string[];
  facts: string[];
}

/** Audits each scenario against its project's checkpoint. `--only TEXT` picks by project or name. */
export async function playAll(scenarios: Scenario[], options: string[]): Promise<Played[]> {
  const only = options.includes('--only') ? (options[options.indexOf('--only') + 1] ?? '') : '';
  const played: Played[] = [];
  for (const name of Object.keys(PROJECTS) as ProjectName[]) {
    const own = scenarios.filter((scenario) => scenario.project === name && `${name} ${scenario.name}`.includes(only));
    const missing = missingFor(name);
    if (missing.length > 0) console.log(`Skipped ${own.length} rounds with ${name}: no ${missing.join(' or ')}.`);
    if (own.length === 0 || missing.length > 0) continue;
    const bench = await (await open(name)).checkpoint();
    for (const scenario of own) {
      const audit = await play(bench, scenario);
      const green = audit.results.every(({ exitCode }) => exitCode === 0);
      const cells = [PROJECTS[name].language, name, scenario.name];
      const { reasons, flags, facts = [] } = audit;
      played.push({ scenario, cells, green, passed: hasPassed(audit), reasons, flags, facts });
    }
  }
  return played;
}
