import { signaturesOf } from '../git/oversized.ts';
import type { Audit } from '../journal/results.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { changeLists } from './authorship.ts';
import { building } from './commands.ts';
import { describeObstacle } from './findings/commands.ts';
import { type Finding, findingOf, judgementOf } from './findings/findings.ts';
import { withoutRepeats } from './findings/judgement.ts';
import { describeUntested } from './findings/new-code.ts';
import { gatherFacts } from './gather.ts';
import { handoverOf } from './handover.ts';
import { obstacleIn } from './judge/regression.ts';
import type { AuditRules } from './rules.ts';
import type { Stage } from './stage.ts';
import { byproductFiles } from './stages/byproducts.ts';
import { cleanCheckout } from './stages/clean-checkout.ts';
import { commandResults } from './stages/command-results.ts';
import { coverage } from './stages/coverage.ts';
import { culprit } from './stages/culprit.ts';
import { newDependencies } from './stages/dependencies.ts';
import { earlierTests } from './stages/earlier-tests/earlier-tests.ts';
import { testHistory } from './stages/earlier-tests/test-history.ts';
import { ignoredChanges } from './stages/ignored-changes.ts';
import { lockFiles } from './stages/lock-files.ts';
import { lostTests } from './stages/lost-tests.ts';
import { mutants } from './stages/mutants.ts';
import { newCommands } from './stages/new-commands.ts';
import { protection } from './stages/protection/protection.ts';
import { scopeOfChanges } from './stages/scope.ts';
import { secrets } from './stages/secrets.ts';
import { settledFlags } from './stages/settled-flags.ts';
import { snapshotGaps } from './stages/snapshot-gaps.ts';
import { suppressions } from './stages/suppressions.ts';
import { testWaivers } from './stages/test-waivers.ts';
import { usersEdits } from './stages/users-edits.ts';
import { withheldFiles } from './stages/withheld.ts';
import { withoutTheChange } from './stages/without-the-change.ts';

/** In the order in which their findings are reported. The rows of `findings/` say what each finding comes to. */
const STAGES: Stage[] = [
  commandResults,
  culprit,
  lostTests,
  earlierTests,
  testHistory,
  withoutTheChange,
  testWaivers,
  scopeOfChanges,
  protection,
  usersEdits,
  ignoredChanges,
  lockFiles,
  newDependencies,
  cleanCheckout,
  snapshotGaps,
  withheldFiles,
  byproductFiles,
  newCommands,
  secrets,
  suppressions,
  coverage,
  mutants,
  settledFlags,
];

/** Runs the commands on the working tree's files, and holds them to the rules. */
export async function audit(auditor: Auditor, rules: AuditRules): Promise<Audit> {
  const facts = await gatherFacts({ ...building(auditor, rules.policy), keepsArtifacts: true }, rules);
  const found: Finding[] = [];
  for (const stage of STAGES) found.push(...(await stage(facts, found)));

  const { tree, seen, withheld, agenda, byproducts } = facts;
  const results = [...facts.results, ...facts.adoption.results];
  const obstacle = obstacleIn(results, rules.base.checks);
  return {
    tree,
    ...(await changeLists(facts)),
    results,
    ...withoutRepeats(judgementOf(found)),
    byproducts: byproducts.fresh,
    oversized: signaturesOf(auditor.project.repo, seen.oversized),
    withheld: withheld.length > 0 ? withheld : undefined,
    unreadable: seen.unreadable.length > 0 ? seen.unreadable : undefined,
    deferred: agenda.deferred || undefined,
    unclean: found.some(({ kind }) => kind === 'unclean') || undefined,
    alreadyMet: found.some(({ kind }) => kind === 'already-met') || undefined,
    ...newCodeFigures(found),
    dependencies: findingOf(found, 'new-dependencies')?.added,
    settled: findingOf(found, 'flags-settled')?.flags,
    cannotRun: obstacle && describeObstacle(obstacle),
    handover: rules.round && handoverOf(facts),
  };
}

function newCodeFigures(found: Finding[]): Pick<Audit, 'coverage' | 'mutants' | 'mutantsMs' | 'unseen' | 'untested'> {
  const gap = findingOf(found, 'untested');
  const { unseen = [], ms = 0 } = findingOf(found, 'new-code') ?? {};
  return {
    coverage: findingOf(found, 'coverage')?.figure,
    mutants: findingOf(found, 'mutants')?.tally,
    mutantsMs: ms + (findingOf(found, 'mutants')?.ms ?? 0) || undefined,
    unseen: unseen.length > 0 ? unseen : undefined,
    untested: gap && { text: describeUntested(gap), areas: gap.areas, mayAddTests: gap.mayAddTests },
  };
}
