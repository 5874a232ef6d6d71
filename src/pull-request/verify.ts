// The auditor on a branch. In a run the base was measured where it stood; here it can only be measured in a scratch
// copy, and what gets merged is the commits, not what the checks make of them. The rest is a round's audit.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from '../audit/audit.ts';
import { runOnEarlier } from '../audit/baseline.ts';
import { building, checkCommands } from '../audit/commands.ts';
import { runInCopy } from '../audit/copies.ts';
import { judgementOf } from '../audit/findings/findings.ts';
import { type Judgement, merge, nameOf, withoutRepeats } from '../audit/findings/judgement.ts';
import { unsharedFailures } from '../audit/judge/comparison.ts';
import { regressionIn } from '../audit/judge/regression.ts';
import { isSetUp } from '../audit/judge/test-files.ts';
import { AS_IT_IS } from '../audit/judge/variant.ts';
import type { AuditRules } from '../audit/rules.ts';
import { afterWaivers } from '../audit/stages/protection/breach.ts';
import { listedPaths } from '../audit/stages/protection/protection.ts';
import { type Comparison, compareWith } from '../git/merge-base.ts';
import { pathsBetween } from '../git/trees.ts';
import type { Sandbox } from '../hosts/sandbox.ts';
import { type Audit, type CommandResult, commandOf, identityOf, isBlind } from '../journal/results.ts';
import { describeChanges } from '../report/describe.ts';
import { listSome } from '../system/text.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { observe } from '../workspace/results/lists.ts';
import type { BranchBase } from './base.ts';

/** Audits the working tree against the merge base. It records nothing. */
export async function verifyBranch(base: BranchBase, sandbox: Sandbox): Promise<{ audit: Audit; logs: string }> {
  const { project, commit, policy, dir, waivers } = base;
  const logs = join(project.repo.privateDir, 'verify');
  rmSync(logs, { recursive: true, force: true });
  const auditor = building({ project, sandbox, logs, turn: null }, policy);
  const trees = await compareWith(project.repo, commit);

  const checks: CommandResult[] = [];
  for (const command of checkCommands(project, policy.checks)) {
    const result = await runOnEarlier(auditor, command, trees.earlier, trees.now);
    if (result && !isBlind(result)) checks.push({ ...result, ...command });
  }
  const rules: AuditRules = {
    ...{ policy, dir, waivers, adopted: [], criteria: [], scope: [], byproducts: [], oversized: trees.oversized },
    base: { tree: trees.earlier, commit, checks, measured: true },
    branch: true,
  };
  const found = await audit(auditor, rules);
  const changed = await pathsBetween(project.repo, trees.earlier, trees.now);
  const findings = merge(
    found,
    await rewritten(auditor, found, trees, changed),
    ...(await doubtedExcuses(auditor, found, changed)),
    unmeasured(found, checks),
    movedSubmodules(auditor, rules, trees),
    {
      flags: base.flags,
      facts: changed.length + trees.submodules.length === 0 ? ['no file differs from the base'] : [],
    },
  );
  return { logs, audit: { ...found, ...withoutRepeats(findings) } };
}

/** A test that puts the base's files back as it runs would otherwise have the audit judge those. */
async function rewritten(
  { project }: Auditor,
  { tree, byproducts }: Audit,
  { now }: Comparison,
  changed: string[],
): Promise<Partial<Judgement>> {
  const written = await pathsBetween(project.repo, now, tree);
  const paths = written.filter((path) => changed.includes(path) || !byproducts.includes(path));
  const text = `the checks rewrote ${listSome(paths)}, so their results are not the branch's; commit what they write`;
  return { failures: paths.length > 0 ? [{ text }] : [] };
}

/** A failure counts as old only if the copy of the base cannot have failed for another reason. */
async function doubtedExcuses(auditor: Auditor, found: Audit, changed: string[]): Promise<Partial<Judgement>[]> {
  if (found.failures.length > 0) return [];
  const setUp = changed.filter((path) => isSetUp(path) && !path.startsWith('.github/'));
  const findings: Partial<Judgement>[] = [];
  for (const result of found.results.filter(({ outcome }) => outcome !== 'pass')) {
    const now = observe(auditor.logs, result);
    const doubt =
      setUp.length > 0
        ? `with the branch's dependencies, and the branch changes ${listSome(setUp, 3)}`
        : !(await worksInCopy(auditor, result, found.tree)) && 'in a scratch copy, where the check works differently';
    const regression = doubt && regressionIn({ now }, []);
    const [failure] = regression ? judgementOf([regression]).failures : [];
    if (failure)
      findings.push({ failures: [{ ...failure, text: `${failure.text}; the base fails too, but only ran ${doubt}` }] });
  }
  return findings;
}

async function worksInCopy(auditor: Auditor, result: CommandResult, tree: string): Promise<boolean> {
  const copy = await runInCopy(auditor, commandOf(result), { tree, variant: AS_IT_IS, unbuilt: true });
  if (!copy || isBlind(copy) || copy.errors !== result.errors) return false;
  return unsharedFailures(observe(auditor.logs, copy).list, observe(auditor.logs, result).list).length === 0;
}

/** Tests that did not load on the base are in no list that a lost test could be missed from. */
function unmeasured({ results }: Audit, checks: CommandResult[]): Partial<Judgement> {
  const lacksList = (now: CommandResult) => {
    const before = checks.find((check) => identityOf(check) === identityOf(now));
    return now.tests && (!before?.tests || before.gap || before.tests.broken);
  };
  const flagOf = (result: CommandResult) =>
    `${nameOf(result)} did not load all its tests in a scratch copy of the base, so a lost test might not show`;
  return { flags: results.filter(lacksList).map(flagOf) };
}

function movedSubmodules({ project }: Auditor, rules: AuditRules, { submodules }: Comparison): Partial<Judgement> {
  if (submodules.length === 0) return {};
  const breaches = listedPaths(project, rules, new Map(submodules.map(({ path, status }) => [path, status])));
  const which = describeChanges(submodules, submodules.length, (path) => path, 5);
  return merge(judgementOf(afterWaivers(project.repo, rules, breaches)), {
    flags: [`the audit does not see what changed inside a submodule: ${which}`],
  });
}
