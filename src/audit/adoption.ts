import { type Check, DEFAULT_TIMEOUT } from '../config/policy.ts';
import type { CommandResult } from '../journal/results.ts';
import { checksOf } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { detectChecks } from '../toolchains/detect.ts';
import type { WantedLines } from '../toolchains/formats/coverage.ts';
import type { FoundCheck } from '../toolchains/place.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { keepForReuse } from '../workspace/results/reuse.ts';
import { checkCommands } from './commands.ts';
import type { Byproducts } from './judge/byproducts.ts';
import { measure } from './measure.ts';
import type { AuditRules } from './rules.ts';
import { runsNoTests } from './test-commands.ts';

/** A manifest that does not parse has no command to give. */
function testCommandsOf({ root, repo }: Project): FoundCheck[] {
  return (attempt(() => detectChecks(root, repo.root)) ?? []).filter(({ run, lints }) => !lints && !runsNoTests(run));
}

/** What a run records when it opens. */
export const detectedNames = (project: Project): string[] => testCommandsOf(project).map(({ name }) => name);

export interface Adoption {
  checks: Check[];
  results: CommandResult[];
}

export const NO_ADOPTION: Adoption = { checks: [], results: [] };

/**
 * A test command that the project has gained since the run opened becomes a check once it passes. One that was there
 * at the start is left alone: the user chose a policy without it.
 */
export async function adopt(
  auditor: Auditor,
  rules: AuditRules,
  tree: string,
  byproducts: Byproducts,
  coverage: WantedLines | undefined,
): Promise<Adoption> {
  const detected = rules.round?.detected;
  if (!detected) return NO_ADOPTION;
  const isKnown = ({ name, run }: FoundCheck) =>
    detected.includes(name) ||
    rules.adopted.some((check) => check.name === name) ||
    checksOf(rules).some((check) => check.run === run);
  const candidates = testCommandsOf(auditor.project)
    .filter((found) => !isKnown(found))
    .map(({ name, run }): Check => ({ name, run, timeout: DEFAULT_TIMEOUT, on: 'round' }));
  if (candidates.length === 0) return NO_ADOPTION;
  const tried = await measure(auditor, checkCommands(auditor.project, candidates), tree, {
    base: rules.base.tree,
    byproducts,
    coverageFor: () => coverage,
  });
  const results = tried.results.filter(({ outcome }) => outcome === 'pass' && tried.moved.length === 0);
  keepForReuse(auditor, tree, results);
  const checks = candidates.filter(({ run }) => results.some((result) => result.run === run));
  return { checks, results };
}
