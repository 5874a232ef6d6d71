import { oversizedChanges, signaturesOf } from '../git/oversized.ts';
import { MAX_FILE_BYTES, type Snapshot, snapshot } from '../git/snapshot.ts';
import { type Change, changesBetween } from '../git/trees.ts';
import type { Audit, CommandResult } from '../journal/results.ts';
import { describeChanges } from '../report/describe.ts';
import { listSome } from '../system/text.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { keepForReuse } from '../workspace/results/reuse.ts';
import { adopt } from './adoption.ts';
import { agendaOf } from './agenda.ts';
import { agentsChanges, changeLists } from './authorship.ts';
import { earlierChecks, pairUp } from './baseline.ts';
import { Byproducts, byproductFlags } from './judge/byproducts.ts';
import { type Findings, inFull, merge, obstacleIn, withoutRepeats } from './judge/findings.ts';
import { boundsOf } from './judge/paths.ts';
import { failureOf, judgeResults } from './judge/regression.ts';
import { measure } from './measure.ts';
import type { AuditRules } from './rules.ts';
import { judgeProtection } from './stages/protection/protection.ts';
import { admitWaived, judgeWithheld } from './stages/withheld.ts';
import { judgeTests } from './test-changes.ts';

/** Snapshots the working tree, runs the commands on it, and compares it with the base. */
export async function audit(site: Auditor, rules: AuditRules): Promise<Audit> {
  const auditor = { ...site, keepsArtifacts: true };
  const { project, logs } = auditor;
  const { base, round } = rules;
  const byproducts = new Byproducts(rules.byproducts, boundsOf(project, rules));
  const attempt = async (tree: string, again?: string[]) => {
    const changes = await changesBetween(project.repo, base.tree, tree);
    const agenda = await agendaOf(auditor, rules, tree, changes);
    const isFailure = (result: CommandResult) => Boolean(failureOf(pairUp(logs, result, base.checks), changes));
    const how = { base: base.tree, byproducts, isFailure, again, failFast: round !== undefined };
    return { changes, agenda, ...(await measure(auditor, agenda.commands, tree, how)) };
  };
  // A branch is verified as it was committed.
  if (!rules.branch) await admitWaived(project.repo, rules);
  const seen = await snapshot(project.repo, base.tree);
  const large = oversizedChanges(
    project.repo,
    rules.oversized ?? signaturesOf(project.repo, seen.oversized),
    seen.oversized,
  ).filter(({ path }) => !byproducts.has(path));
  const first = await attempt(seen.tree);
  // The results are for no single tree if it moved under them. A formatter settles on the second try.
  const last = first.moved.length > 0 ? await attempt(first.after, first.moved) : first;
  const { tree, changes, agenda, moved } = last;

  const before = await earlierChecks(auditor, rules, tree, last.results);
  const pairs = last.results.map((result) => pairUp(logs, result, before));
  const failed = pairs.filter((pair) => failureOf(pair, changes)).map(({ now }) => now);
  const sound = last.results.filter(({ log }) => !failed.some((failure) => failure.log === log));
  if (moved.length === 0) keepForReuse(auditor, tree, sound);

  const adoption = failed.length === 0 ? await adopt(auditor, rules, tree, byproducts) : undefined;
  const results = [...last.results, ...(adoption?.results ?? [])];
  const byAgents = await agentsChanges(auditor, rules, tree, changes, byproducts);
  const tests = await judgeTests(auditor, rules, { tree, changes, byproducts, results, failed, agenda });
  const exposed = { tree, withheld: last.withheld ?? seen.withheld };
  const { withheld, flags } = await judgeWithheld(project.repo, rules, exposed, changes);
  const findings = merge(
    judgeResults(pairs, changes, round === undefined),
    tests,
    judgeChanges(auditor, rules, byAgents, first.moved),
    await judgeProtection(
      auditor,
      { ...rules, byproducts: [...rules.byproducts, ...byproducts.fresh] },
      tree,
      changes,
      large,
      withheld,
    ),
    unsteady(moved),
    unseen(seen, large),
    { flags },
    { flags: byproductFlags(byproducts.fresh), facts: [...agenda.facts, ...(adoption?.facts ?? [])] },
  );
  return {
    tree,
    ...(await changeLists(auditor, rules, tree, byAgents, byproducts)),
    results,
    ...withoutRepeats(findings),
    byproducts: byproducts.fresh,
    oversized: signaturesOf(project.repo, seen.oversized),
    withheld: withheld.length > 0 ? withheld : undefined,
    unreadable: seen.unreadable.length > 0 ? seen.unreadable : undefined,
    deferred: agenda.deferred || undefined,
    cannotRun: obstacleIn(results, base.checks),
    handover: round && { ...tests.handover, adopted: adoption?.checks ?? [], followed: agenda.followed },
  };
}

/** `written`: what the commands wrote. Removing such a file fixes nothing, so the reason says where it came from. */
function judgeChanges(auditor: Auditor, rules: AuditRules, changes: Change[], written: string[]): Partial<Findings> {
  if (rules.round && changes.length === 0) {
    return { failures: [{ text: 'nothing changed since the last checkpoint' }] };
  }
  const { inScope, isListed } = boundsOf(auditor.project, rules);
  const outside = changes.map(({ path }) => path).filter((path) => !inScope(path));
  const astray = written.filter((path) => outside.includes(path) || isListed(path));
  return {
    failures:
      outside.length > 0 ? [{ text: `changed outside the scope: ${listSome(outside)}`, ...inFull(outside, 5) }] : [],
    flags:
      astray.length > 0
        ? [`the commands themselves wrote ${listSome(astray)}; a test's files belong in the temporary folder`]
        : [],
  };
}

function unsteady(moved: string[]): Partial<Findings> {
  const text = `files kept changing while the checks ran, so no one tree was checked: ${listSome(moved)}`;
  return { failures: moved.length > 0 ? [{ text, ...inFull(moved, 5) }] : [] };
}

function unseen({ oversized, unreadable }: Snapshot, changed: Change[]): Partial<Findings> {
  const tooLarge = `over ${MAX_FILE_BYTES / 1024 ** 2} MB, so in no snapshot`;
  const flags: string[] = [];
  if (changed.length > 0) {
    flags.push(
      `${tooLarge}, and no rollback can undo their change: ${describeChanges(changed, changed.length, (path) => path, 5)}`,
    );
  }
  if (unreadable.length > 0)
    flags.push(`git cannot read or store these, so they are not in the snapshot: ${listSome(unreadable)}`);
  return { flags, facts: oversized.length > 0 ? [`${tooLarge}: ${listSome(oversized)}`] : [] };
}
