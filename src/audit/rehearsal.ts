import { type Oversized, oversizedChanges, signaturesOf } from '../git/oversized.ts';
import { snapshot } from '../git/snapshot.ts';
import { sameApartFrom } from '../git/trees.ts';
import type { Measured } from '../journal/events.ts';
import type { CommandResult } from '../journal/results.ts';
import { identityOf } from '../journal/results.ts';
import { checksOf } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { observe } from '../workspace/results/lists.ts';
import { lessMended, runOnEarlier } from './baseline.ts';
import { checkCommands, criterionCommands } from './commands.ts';
import { ANYWHERE, Byproducts, byproductFlags } from './judge/byproducts.ts';
import { obstacleIn } from './judge/findings.ts';
import { boundsOf } from './judge/paths.ts';
import { handicapsOf } from './judge/regression.ts';
import { measure } from './measure.ts';
import type { AuditRules } from './rules.ts';

export interface Rehearsal {
  /** What was learnt about the checks on the base, if anything was due. */
  measured?: Omit<Measured, 'type'>;
  accepts: CommandResult[];
  /** The tree that the commands left, and that the executor will get. */
  tree: string;
  /** Whether `accept` has commands, and all of them pass. */
  passedBefore: boolean;
  flags: string[];
  byproducts: string[];
  oversized: Oversized;
  cannotRun?: string;
}

/**
 * Before a round: learns which checks already fail, and whether `accept` passes with no work done. `userEdited` says
 * that the user has changed files which hold unverified work.
 */
export async function rehearse(auditor: Auditor, rules: AuditRules, userEdited = false): Promise<Rehearsal> {
  const { base, policy } = rules;
  const { repo } = auditor.project;
  const { tree, oversized } = await snapshot(repo, base.tree);
  const large = signaturesOf(repo, oversized);
  const onBase = await sameApartFrom(repo, base.rewritten ?? base.tree, tree, rules.byproducts);
  const isStale = !base.measured || userEdited;
  const measured = isStale ? await (onBase ? measureBase : remeasureRed)(auditor, rules, tree) : undefined;

  // A command that repeats a check has just had its run.
  const checks = onBase ? (measured?.checks ?? base.checks) : [];
  const commands = criterionCommands(rules.criteria, policy);
  const twinOf = (command: (typeof commands)[number]) =>
    checks.find((check) => identityOf(check) === identityOf(command));
  // The scope is the manager's and so are these commands, unless a failed round's tests are among them.
  const bounds = boundsOf(auditor.project, { ...rules, scope: onBase ? [] : rules.scope });
  const byproducts = new Byproducts([...rules.byproducts, ...(measured?.byproducts ?? [])], bounds);
  const now = measured ? (await snapshot(repo, base.tree)).tree : tree;
  const own = commands.filter((command) => !twinOf(command));
  const { results, after } = await measure(auditor, own, now, { base: base.tree, byproducts });
  const accepts = commands.map((command) => ({
    ...(twinOf(command) ?? (results[own.indexOf(command)] as CommandResult)),
    ...command,
  }));

  const touched = onBase ? oversizedChanges(repo, large, []).map(({ path }) => path) : [];
  const written = [...(measured?.byproducts ?? []), ...byproducts.fresh, ...touched];
  const handicaps = (measured?.checks ?? []).flatMap((check) => handicapsOf(observe(auditor.logs, check)));
  const unvouched = accepts.length === 0 ? ['accept has no command, so only the checks vouch for this round'] : [];
  return {
    measured,
    accepts,
    tree: after,
    passedBefore: accepts.length > 0 && accepts.every(({ outcome }) => outcome === 'pass'),
    flags: [...byproductFlags(written), ...handicaps, ...unvouched],
    byproducts: written,
    oversized: large,
    cannotRun: obstacleIn([...checks, ...accepts], checks),
  };
}

async function measureBase(auditor: Auditor, rules: AuditRules, tree: string): Promise<Rehearsal['measured']> {
  const commands = checkCommands(auditor.project, checksOf(rules), 'round');
  const how = { base: rules.base.tree, byproducts: new Byproducts(rules.byproducts, ANYWHERE) };
  const first = await measure(auditor, commands, tree, how);
  // A second run tells a file that is written anew each time from one that a formatter has now settled.
  const last =
    first.moved.length > 0 ? await measure(auditor, commands, first.after, { ...how, again: first.moved }) : first;
  const rewritten = first.moved.length > 0 ? last.after : rules.base.rewritten;
  return { tree: rules.base.tree, checks: last.results, byproducts: how.byproducts.fresh, rewritten };
}

/**
 * With unverified work in the tree the base cannot be measured in place. A test that was red and that passes now, with
 * that work or without it, may be one that the user has mended, so it is no longer excused.
 */
async function remeasureRed(auditor: Auditor, rules: AuditRules, tree: string): Promise<Rehearsal['measured']> {
  const { base } = rules;
  if (base.checks.every(({ outcome }) => outcome !== 'fail')) return undefined;
  const byproducts = new Byproducts(rules.byproducts, boundsOf(auditor.project, rules));
  const due = checkCommands(auditor.project, checksOf(rules), 'round');
  const checks: CommandResult[] = [];
  for (let check of base.checks) {
    const command = due.find((other) => identityOf(other) === identityOf(check));
    if (command && check.outcome === 'fail') {
      check = lessMended(
        auditor,
        check,
        (await measure(auditor, [command], tree, { base: base.tree, byproducts })).results[0],
      );
    }
    if (command && check.outcome === 'fail' && !base.measured) {
      check = lessMended(auditor, check, await runOnEarlier(auditor, command, base.tree, tree));
    }
    checks.push(check);
  }
  return { tree: base.tree, checks, byproducts: byproducts.fresh, partial: true };
}
