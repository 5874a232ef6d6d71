import { oversizedChanges, signaturesOf } from '../git/oversized.ts';
import { snapshot } from '../git/snapshot.ts';
import { changesBetween } from '../git/trees.ts';
import type { Command, CommandResult } from '../journal/results.ts';
import { identityOf } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { observe } from '../workspace/results/lists.ts';
import { dropEarlyResults, keepForReuse, takeEarlyResults } from '../workspace/results/reuse.ts';
import { Workspace } from '../workspace/workspace.ts';
import { adopt, NO_ADOPTION } from './adoption.ts';
import { agendaOf } from './agenda.ts';
import { agentsChanges } from './authorship.ts';
import { earlierChecks, pairUp } from './baseline.ts';
import { filesAroundTests, withTestInputs } from './changed-files.ts';
import type { IgnoredFacts } from './checkout/ignored.ts';
import { checkoutFor, lookAtIgnored, stateOf } from './checkout/ignored.ts';
import type { Checkout } from './checkout/run.ts';
import { fallsShort, keyOf, runInCheckout } from './checkout/run.ts';
import { UNCLEAN } from './findings/checkout.ts';
import { Byproducts } from './judge/byproducts.ts';
import { boundsOf } from './judge/paths.ts';
import type { Pair } from './judge/regression.ts';
import { regressionIn, testFilesOf } from './judge/regression.ts';
import { isTestEdit } from './judge/test-files.ts';
import { Waivers } from './judge/waivers.ts';
import type { Measurement } from './measure.ts';
import { measure } from './measure.ts';
import { newCodeOf } from './new-code/changed.ts';
import type { AuditRules } from './rules.ts';
import { isSlowSuite, runReachedTests } from './slow-suites.ts';
import type { Facts, TestFacts } from './stage.ts';
import { admitWaived, recordWithheld } from './stages/withheld.ts';
import { runsNoTests, worthReplaying } from './test-commands.ts';

/** Snapshots the working tree, runs the commands on it, and works out what several stages need. */
export async function gatherFacts(auditor: Auditor, rules: AuditRules): Promise<Facts> {
  const { project, logs } = auditor;
  const { repo } = project;
  const { base } = rules;
  const byproducts = new Byproducts(rules.byproducts, boundsOf(project, rules));

  // A branch is verified as it was committed.
  if (!rules.branch) await admitWaived(repo, rules);
  // Outside a run the working tree is audited as it is, as in a CI job.
  const built = !rules.run && auditor.build ? await Workspace.workingTree(auditor).run(auditor.build) : undefined;
  const found = await snapshot(repo, base.tree);
  const { ignored, hasRun } = rules.run ? await lookAtIgnored(auditor, rules, rules.run, found.tree) : {};
  const seen = hasRun ? await snapshot(repo, base.tree) : found;
  if (!rules.round) dropEarlyResults(auditor);
  else if (ignored) await takeEarlyResults(auditor, seen.tree, stateOf(ignored), rules.byproducts);
  const checkout =
    ignored && needsCheckout(rules, ignored) ? await checkoutFor(auditor, rules, seen.tree, ignored) : undefined;
  const forPart =
    ignored && mayRunInPart(rules)
      ? (checkout ?? (await copyWithOutputs(auditor, rules, seen.tree, ignored)))
      : undefined;
  const signatures = rules.oversized ?? signaturesOf(repo, seen.oversized);
  const oversized = oversizedChanges(repo, signatures, seen.oversized).filter(({ path }) => !byproducts.has(path));

  const first = await runAgenda(auditor, rules, byproducts, seen.tree, { checkout, forPart });
  // The results are for no single tree if it moved under them. A formatter settles on the second try.
  const last =
    first.moved.length > 0 ? await runAgenda(auditor, rules, byproducts, first.after, { again: first.moved }) : first;
  const { tree, changes, agenda, code, results } = last;

  const before = await earlierChecks(auditor, rules, tree, results);
  const pairs = results.map((result) => pairUp(logs, result, before));
  const regressed = pairs.filter((pair) => regressionIn(pair, changes)).map(({ now }) => now);
  const sound = results.filter(({ log, leftOut }) => !leftOut && !regressed.some((result) => result.log === log));
  const { clean } = first;
  if (last.moved.length === 0)
    keepForReuse(auditor, tree, sound, clean?.results === results ? keyOf(clean.checkout) : '');
  const adoption = regressed.length === 0 ? await adopt(auditor, rules, tree, byproducts, code.lines) : NO_ADOPTION;

  const facts = {
    ...{ auditor, rules, tree, changes, seen, oversized, agenda, results, pairs, regressed, adoption, byproducts },
    ...{ code, ignored, clean, failedBuild: built?.exitCode === 0 ? undefined : built },
    byAgents: await agentsChanges(auditor, rules, tree, changes, byproducts),
    withheld: await recordWithheld(repo, { tree, withheld: last.withheld ?? seen.withheld }),
    written: first.moved,
    unsettled: last.moved,
  };
  return { ...facts, tests: await testFacts(facts) };
}

/**
 * The final audit always runs in a clean checkout, which the working tree may be already. A round does unless that is
 * known to show nothing. The last does too, so that the final audit can take its results.
 */
function needsCheckout({ round, policy, run }: AuditRules, { isClean, areChanged, made }: IgnoredFacts): boolean {
  if (!round) return policy.build !== undefined || !isClean;
  const isFutile = made.length === 0 && run?.flags.some((flag) => flag.includes(UNCLEAN));
  return (policy.build !== undefined || ((areChanged || round.isLast === true) && !isClean)) && !isFutile;
}

const mayRunInPart = ({ round, base }: AuditRules): boolean =>
  round !== undefined && !round.isLast && base.measured && base.checks.some(isSlowSuite);

async function copyWithOutputs(...args: Parameters<typeof checkoutFor>): Promise<Checkout> {
  const { kept, outputs, made } = args[3];
  return { ...(await checkoutFor(...args)), ignored: [...kept, ...outputs, ...made], build: undefined };
}

/** Coverage slows a command down, which must not bring it to its time limit. */
function mayBeMeasured(command: Command, before: CommandResult[]): boolean {
  const earlier = before.find((check) => identityOf(check) === identityOf(command));
  const ms = earlier?.leftOut?.wholeMs ?? earlier?.ms ?? 0;
  return !runsNoTests(command.run) && 3 * ms < command.timeout * 1000;
}

/** `again`: the files that the same commands have just written. `forPart`: where a part of a slow suite may run. */
async function runAgenda(
  auditor: Auditor,
  rules: AuditRules,
  byproducts: Byproducts,
  tree: string,
  { checkout, forPart, again }: { checkout?: Checkout; forPart?: Checkout; again?: string[] },
): Promise<Measurement & Pick<Facts, 'changes' | 'agenda' | 'code' | 'clean'>> {
  const { base, round } = rules;
  const changes = await changesBetween(auditor.project.repo, base.tree, tree);
  const agenda = await agendaOf(auditor, rules, tree, changes);
  const paired = (result: CommandResult) => pairUp(auditor.logs, result, base.checks);
  const isFailure = (result: CommandResult) => Boolean(regressionIn(paired(result), changes));
  const code = await newCodeOf(auditor.project.repo, rules, tree, byproducts);
  const coverageFor = (command: Command) => (mayBeMeasured(command, base.checks) ? code.lines : undefined);
  const failFast = round !== undefined;
  const how = { base: base.tree, before: base.checks, byproducts, isFailure, again, coverageFor, failFast };
  const edits = changes.filter(({ path }) => !byproducts.has(path));
  const inPart =
    forPart && ((command: Command) => runReachedTests(auditor, command, { ...how, checkout: forPart, changes: edits }));
  const inPlace = () => measure(auditor, agenda.commands, tree, checkout ? how : { ...how, inPart });
  if (!checkout) return { changes, agenda, code, ...(await inPlace()) };

  const clean = { checkout, ...(await runInCheckout(auditor, checkout, agenda.commands, { ...how, inPart })) };
  const inCheckout = clean.results && { tree, after: tree, moved: [], results: clean.results };
  // A new test may skip itself for want of a file.
  const holds = ({ now, before }: Pair) =>
    (before ? !fallsShort(now, before) : now.outcome === 'pass') &&
    (now.tests?.skipped ?? 0) <= (before?.tests?.skipped ?? 0);
  if (inCheckout?.results.map(paired).every(holds)) return { changes, agenda, code, clean, ...inCheckout };
  // The working tree tells whether it is the checkout that makes the difference. Its outputs may be stale or missing.
  const here = await inPlace();
  const isStale = checkout.build && here.results.some(isFailure);
  return { changes, agenda, code, clean, ...((isStale && inCheckout) || here) };
}

async function testFacts(facts: Omit<Facts, 'tests'>): Promise<TestFacts> {
  const { auditor, rules, tree, changes, byproducts, agenda, results, adoption } = facts;
  const { repo } = auditor.project;
  const pairs = [...results, ...adoption.results].map((result) => pairUp(auditor.logs, result, rules.base.checks));
  const guarded = agenda.guarded.map((result) => observe(auditor.logs, result));
  const ran = testFilesOf([...pairs.flatMap(({ before, now }) => [before ?? now, now]), ...guarded]);
  // What the checks write in a test folder is no edit, unless it holds tests itself.
  const edits = changes.filter(({ path }) => !byproducts.has(path) || ran.has(path));
  const files = await withTestInputs(repo, tree, await filesAroundTests(repo, rules.base.tree, tree, edits, ran));
  // An earlier `accept` names the files as they were, so it is its earlier result that goes into a copy.
  const own = pairs.filter(({ now }) => !guarded.some(({ name }) => now.kind === 'accept' && name === now.name));
  return {
    pairs,
    guarded,
    own,
    replayable: worthReplaying([...guarded.map((result) => ({ now: result, before: result })), ...own], files),
    files,
    edited: files.filter(isTestEdit).map(({ path }) => path),
    waivers: new Waivers(repo).add(rules.dir, rules.waivers).lookAt(files),
  };
}
