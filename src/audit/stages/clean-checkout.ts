// Commands that pass in the working tree and not in a clean checkout: whether the work is to blame, and which files.

import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { versionsBetween } from '../../git/versions.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { commandOf, identityOf } from '../../journal/results.ts';
import { ifPresent } from '../../system/files.ts';
import { literally } from '../../system/text.ts';
import { detectBuilds } from '../../toolchains/detect.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { observe } from '../../workspace/results/lists.ts';
import { keepForReuse } from '../../workspace/results/reuse.ts';
import { passingTitles, titleOf } from '../../workspace/results/tests.ts';
import type { IgnoredFacts } from '../checkout/ignored.ts';
import { waiverSince } from '../checkout/ignored.ts';
import type { Checkout, CheckoutRun } from '../checkout/run.ts';
import { fallsShort, keyOf, runInCheckout } from '../checkout/run.ts';
import { buildCommand } from '../commands.ts';
import { unclean } from '../findings/checkout.ts';
import type { Finding } from '../findings/findings.ts';
import { hasFailure } from '../findings/findings.ts';
import type { Facts, Stage } from '../stage.ts';

/** One command's results in both places. */
interface Gap {
  clean: Observed;
  here: Observed;
}

const READ_ONLY = /\bEROFS\b|Read-only file system/;

export const cleanCheckout: Stage = async (facts, found) => {
  const { auditor, rules, clean, ignored, results } = facts;
  if (facts.failedBuild)
    return [{ kind: 'build-fails', result: observe(auditor.logs, facts.failedBuild), missing: [] }];
  if (!clean || !ignored || hasFailure(found)) return [];
  const ran: Finding = { kind: 'ran-clean', build: clean.checkout.build?.run };
  if (clean.results === results) return [ran];
  if (!clean.results) return [await withoutResults(facts, clean)];

  // Once a criterion had failed there, the checks were not waited for.
  const unrun = results.filter((result) => !clean.results?.some((other) => identityOf(other) === identityOf(result)));
  const all = [
    ...clean.results,
    ...((await runInCheckout(auditor, clean.checkout, unrun.map(commandOf))).results ?? []),
  ];
  const gaps = gapsIn(facts, all);
  if (gaps.length === 0) return [ran];
  const [{ clean: first }] = gaps as [Gap];
  const readOnly = gaps.find((gap) => READ_ONLY.test(outputOf(facts, gap.clean)));
  if (readOnly) return [unclean(rules, { why: 'writes-dependencies', result: readOnly.clean })];

  const checks = gaps.filter(({ here }) => here.kind === 'check');
  const before = checks.length > 0 ? await onBaseline(facts, clean.checkout, commandsOf(checks)) : {};
  const broken = checks.find((gap) => isNew(facts, gap, before));
  if (broken) return [failing(facts, ignored, broken, [...ignored.made, ...ignored.outputs])];
  return [(await blame(facts, ignored, clean.checkout, gaps)) ?? unclean(rules, { why: 'fails', result: first })];
};

function gapsIn({ auditor: { logs }, results }: Facts, others: CommandResult[] = []): Gap[] {
  return results.flatMap((result) => {
    const other = others.find((each) => identityOf(each) === identityOf(result));
    const gap = other && { clean: observe(logs, { ...other, ...commandOf(result) }), here: observe(logs, result) };
    return gap && fallsShort(gap.clean, gap.here) ? gap : [];
  });
}

const commandsOf = (gaps: Gap[]): Command[] => gaps.map(({ here }) => commandOf(here));

const outputOf = ({ auditor }: Facts, { log }: CommandResult): string =>
  ifPresent(() => readFileSync(join(auditor.logs, log), 'utf8')) ?? '';

/** Runs commands in a clean checkout of the tree that the run began with. */
async function onBaseline(
  { auditor, rules, tree }: Facts,
  checkout: Checkout,
  commands: Command[],
): Promise<CheckoutRun> {
  const files = await versionsBetween(auditor.project.repo, rules.run?.baseline ?? rules.base.tree, tree, () => false);
  const earlier = { ...checkout, tree, replacements: files.map(({ raw, before }) => ({ raw, version: before })) };
  const run = await runInCheckout(auditor, earlier, commands);
  keepForReuse(auditor, tree, run.results ?? [], keyOf(earlier));
  return run;
}

async function withoutResults(facts: Facts, { checkout, failedBuild }: NonNullable<Facts['clean']>): Promise<Finding> {
  if (!failedBuild) return unclean(facts.rules, { why: 'no-copy' });
  const result = observe(facts.auditor.logs, failedBuild);
  const [before] = (await onBaseline(facts, { ...checkout, build: undefined }, [commandOf(failedBuild)])).results ?? [];
  if (before?.exitCode !== 0) return unclean(facts.rules, { why: 'fails', result });
  return { kind: 'build-fails', result, missing: named(facts, result, facts.ignored?.made ?? [], true) };
}

/** Whether what a check misses in a clean checkout, it did not miss there before the work. */
function isNew({ auditor }: Facts, { clean, here }: Gap, { results = [] }: CheckoutRun): boolean {
  const found = results.find((result) => identityOf(result) === identityOf(here));
  if (!found) return false;
  const before = observe(auditor.logs, found);
  const [passing, passed, listed] = [
    passingTitles(clean.list),
    passingTitles(before.list),
    new Set(before.list.map(titleOf)),
  ];
  const missed = [...passingTitles(here.list)].filter((title) => !passing.has(title));
  if (missed.some((title) => passed.has(title))) return true;
  const wasSound = before.outcome === 'pass' || (Boolean(before.tests?.failed) && !before.tests?.broken && !before.gap);
  return wasSound && !missed.some((title) => listed.has(title));
}

/**
 * Where the baseline cannot tell, the files can: those without which a command fails, and with which it passes. The
 * outputs that the user had are no agent's doing, unless the policy's build should have made them.
 */
async function blame(
  facts: Facts,
  ignored: IgnoredFacts,
  checkout: Checkout,
  gaps: Gap[],
): Promise<Finding | undefined> {
  const { auditor, rules } = facts;
  const { repo, root } = auditor.project;
  const { kept, outputs, made } = ignored;
  const gapsWith = async (some: Gap[], more: Partial<Checkout>) => {
    const { results } = await runInCheckout(auditor, { ...checkout, replacements: [], ...more }, commandsOf(some));
    return results ? gapsIn(facts, results) : some;
  };
  const areCriteria = gaps.every(({ here }) => here.kind !== 'check');
  const tolerated = checkout.build && areCriteria ? [] : outputs;
  const left =
    tolerated.length > 0 ? await gapsWith(gaps, { ignored: [...kept, ...tolerated], build: undefined }) : gaps;
  const [build] = checkout.build ? [] : detectBuilds(root, repo.root);
  const needsBuild = (paths: string[]) =>
    unclean(rules, { why: 'needs-outputs', result: (gaps[0] as Gap).clean, paths, build });
  if (left.length === 0) return needsBuild(tolerated);

  const suspects = [...made, ...outputs.filter((path) => !tolerated.includes(path))];
  if (suspects.length === 0) return undefined;
  const withAll = await gapsWith(left, { ignored: [...kept, ...outputs, ...made], build: undefined });
  const isCured = ({ clean, here }: Gap) => {
    const still = withAll.find((gap) => identityOf(gap.here) === identityOf(here));
    return !still || fallsShort(clean, still.clean);
  };
  const cured = left.filter(isCured);
  if (cured.length === 0) return undefined;
  const unbuilt = build ? await gapsWith(cured, { build: buildCommand(auditor.project, rules.policy, build) }) : cured;
  if (unbuilt.length === 0) return needsBuild(suspects);
  const paths = named(facts, (cured[0] as Gap).clean, suspects);
  const isWaived = areCriteria && paths.every((path) => waiverSince(repo, rules, path));
  return isWaived ? unclean(rules, { why: 'waived', paths }) : failing(facts, ignored, cured[0] as Gap, suspects);
}

/** The paths that a command's output speaks of, or else all of them. */
function named(facts: Facts, result: Observed, paths: string[], only = false): string[] {
  const said = [outputOf(facts, result), ...result.list.map(({ message }) => message)].join('\n');
  const stemOf = (path: string) => posix.basename(path).replace(/(?<=.)\.\w+$/, '');
  const spoken = paths.filter((path) => new RegExp(`(?<![\\w-])${literally(stemOf(path))}(?![\\w-])`).test(said));
  return spoken.length > 0 || only ? spoken : paths;
}

function failing(facts: Facts, { outputs }: IgnoredFacts, { clean }: Gap, suspects: string[]): Finding {
  const paths = named(facts, clean, suspects);
  const stale = paths.filter((path) => outputs.includes(path));
  const missing = paths.filter((path) => !stale.includes(path));
  return {
    kind: 'fails-clean',
    result: clean,
    missing,
    outputs: missing.length > 0 ? [] : stale,
    build: facts.rules.policy.build,
  };
}
