import { snapshot } from '../git/snapshot.ts';
import type { Policy } from '../run/policy.ts';
import type { Base, CommandResult, Criterion } from '../run/results.ts';
import { byproductFlag } from './audit.ts';
import { checkCommands, criterionCommands } from './commands.ts';
import { obstacleIn } from './findings.ts';
import { measure } from './measure.ts';
import type { Site } from './site.ts';

export interface Rehearsal {
  /** The checks' results on the base, if they were due and the base was there to run them on. */
  baseChecks?: CommandResult[];
  flags: string[];
  byproducts: string[];
  cannotRun?: string;
}

/** Before a round: learns which checks already fail, and whether `accept` passes with no work done. */
export async function rehearse(site: Site, base: Base, policy: Policy, accept: Criterion[]): Promise<Rehearsal> {
  const { tree } = await snapshot(site.project.repo, base.tree);
  const due = !base.measured && tree === base.tree;
  const commands = [...(due ? checkCommands(site.project, policy) : []), ...criterionCommands(accept, policy)];
  const { results, created } = await measure(site, commands, tree, base.tree);
  const accepts = results.filter(({ kind }) => kind === 'accept');
  const flags = created.length > 0 ? [byproductFlag(created)] : [];
  if (accepts.length === 0) flags.push('accept has no command, so only the checks vouch for this round');
  else if (accepts.every(({ outcome }) => outcome === 'pass')) {
    flags.push('accept passed before any work was done, so it does not show the step');
  }
  return {
    baseChecks: due ? results.filter(({ kind }) => kind === 'check') : undefined,
    flags,
    byproducts: created,
    cannotRun: obstacleIn(results, []),
  };
}
