import { type Oversized, oversizedChanges, signaturesOf } from '../git/oversized.ts';
import { snapshot } from '../git/snapshot.ts';
import { sameApartFrom } from '../git/trees.ts';
import { versionsBetween } from '../git/versions.ts';
import type { Measured } from '../journal/events.ts';
import type { Command, CommandResult, FlagDetails } from '../journal/results.ts';
import { identityOf } from '../journal/results.ts';
import { checksOf } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { survey } from '../workspace/ignored/survey.ts';
import { observe } from '../workspace/results/lists.ts';
import { runOnEarlier, withoutFixed } from './baseline.ts';
import { onceBuilt } from './checkout/built.ts';
import { building, checkCommands, criterionCommands } from './commands.ts';
import { describeObstacle } from './findings/commands.ts';
import { type Finding, judgementOf } from './findings/findings.ts';
import { ANYWHERE, Byproducts, gainsTime } from './judge/byproducts.ts';
import { boundsOf } from './judge/paths.ts';
import { handicapsOf, obstacleIn } from './judge/regression.ts';
import type { Measuring } from './measure.ts';
import { measure } from './measure.ts';
import type { AuditRules } from './rules.ts';
import { newlyFlaky } from './stages/command-results.ts';

export interface Rehearsal {
  /** What was learnt about the checks on the base, if anything was due. */
  measured?: Omit<Measured, 'type'>;
  accepts: CommandResult[];
  /** The tree that the commands left, and that the executor will get. */
  tree: string;
  /** Whether `accept` has commands, and all of them pass. */
  passedBefore: boolean;
  flags: string[];
  flagDetails?: FlagDetails;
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
  const { measured, after: now = tree } = isStale
    ? await (onBase ? measureBase : remeasureRed)(auditor, rules, tree)
    : {};

  // A command that repeats a check has just had its run.
  const checks = onBase ? (measured?.checks ?? base.checks) : [];
  const commands = criterionCommands(rules.criteria, policy);
  const twinOf = (command: (typeof commands)[number]) =>
    checks.find((check) => identityOf(check) === identityOf(command));
  // The scope is the manager's and so are these commands, unless a failed round's tests are among them.
  const bounds = onBase
    ? { ...ANYWHERE, isListed: boundsOf(auditor.project, rules).isListed }
    : boundsOf(auditor.project, rules);
  const byproducts = new Byproducts([...rules.byproducts, ...(measured?.byproducts ?? [])], bounds);
  const own = commands.filter((command) => !twinOf(command));
  const { results, after } = await measureTwice(auditor, own, now, { base: base.tree, byproducts });
  const accepts = commands.map((command) => ({
    ...(twinOf(command) ?? (results[own.indexOf(command)] as CommandResult)),
    ...command,
  }));

  const touched = onBase ? oversizedChanges(repo, large, []).map(({ path }) => path) : [];
  const written = [...(measured?.byproducts ?? []), ...byproducts.fresh, ...touched];
  const handicaps = (measured?.checks ?? [])
    .map((check) => observe(auditor.logs, check))
    .flatMap((check) => [...handicapsOf(check), ...newlyFlaky(check, rules.run?.flags)]);
  const findings: Finding[] = written.length > 0 ? [{ kind: 'byproducts', paths: written }, ...handicaps] : handicaps;
  if (accepts.length === 0) findings.push({ kind: 'no-accept-command' });
  const obstacle = obstacleIn([...checks, ...accepts], checks);
  const { flags, flagDetails } = judgementOf(findings);
  return {
    measured,
    accepts,
    tree: after,
    passedBefore: accepts.length > 0 && accepts.every(({ outcome }) => outcome === 'pass'),
    flags,
    flagDetails,
    byproducts: written,
    oversized: large,
    cannotRun: obstacle && describeObstacle(obstacle),
  };
}

/** A second run tells a file that is written anew each time from one that a formatter has now settled. */
async function measureTwice(auditor: Auditor, commands: Command[], tree: string, how: Measuring) {
  const first = await measure(auditor, commands, tree, how);
  if (first.moved.length === 0) return { ...first, rewrote: false };
  // Two runs within one second would stamp a file alike.
  const files = await versionsBetween(auditor.project.repo, tree, first.after, (path) => first.moved.includes(path));
  for (const { path, before, after } of files) {
    if (before && after && gainsTime(before.text, after.text)) how.byproducts.admit({ path, status: 'modified' }, true);
  }
  return { ...(await measure(auditor, commands, first.after, { ...how, again: first.moved })), rewrote: true };
}

/** What was learnt about the base, and the tree that the checks left. */
type BaseResults = Pick<Rehearsal, 'measured'> & { after?: string };

async function measureBase(auditor: Auditor, rules: AuditRules, tree: string): Promise<BaseResults> {
  const commands = checkCommands(auditor.project, checksOf(rules), 'round');
  const byproducts = new Byproducts(rules.byproducts, ANYWHERE);
  // A flaky test that counted as already failing would be excused once a round broke it for good.
  const isFailure = ({ tests }: CommandResult) => tests !== undefined && tests.failed > (tests.broken ?? 0);
  const since = Date.now();
  const last = await measureTwice(auditor, commands, tree, {
    base: rules.base.tree,
    byproducts,
    isFailure,
    watchesPorts: true,
  });
  const { run } = rules;
  const found = run && (await survey(auditor.project.repo, run.id, run.round, { by: 'checks', since }));
  const checks = found
    ? await onceBuilt(building(auditor, rules.policy), last.results, last.after, found)
    : last.results;
  const rewritten = last.rewrote ? last.after : rules.base.rewritten;
  const measured = { tree: rules.base.tree, checks, byproducts: byproducts.fresh, rewritten };
  return { measured, after: last.after };
}

/**
 * With unverified work in the tree the base cannot be measured in place. A test that was red and that passes now, with
 * that work or without it, may be one that the user has fixed, so it is no longer excused.
 */
async function remeasureRed(auditor: Auditor, rules: AuditRules, tree: string): Promise<BaseResults> {
  const { base } = rules;
  if (base.checks.every(({ outcome }) => outcome !== 'fail')) return {};
  const byproducts = new Byproducts(rules.byproducts, boundsOf(auditor.project, rules));
  const due = checkCommands(auditor.project, checksOf(rules), 'round');
  const checks: CommandResult[] = [];
  for (let check of base.checks) {
    const command = due.find((other) => identityOf(other) === identityOf(check));
    if (command && check.outcome === 'fail') {
      check = withoutFixed(
        auditor,
        check,
        (await measure(auditor, [command], tree, { base: base.tree, byproducts })).results[0],
      );
    }
    if (command && check.outcome === 'fail' && !base.measured) {
      check = withoutFixed(auditor, check, await runOnEarlier(auditor, command, base.tree, tree));
    }
    checks.push(check);
  }
  const after = (await snapshot(auditor.project.repo, base.tree)).tree;
  return { measured: { tree: base.tree, checks, byproducts: byproducts.fresh, partial: true }, after };
}
