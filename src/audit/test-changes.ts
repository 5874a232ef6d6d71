import type { Change } from '../git/trees.ts';
import type { CommandResult, Handover } from '../journal/results.ts';
import { listSome } from '../system/text.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { observe } from '../workspace/results/lists.ts';
import { hasRun, titleOf } from '../workspace/results/tests.ts';
import type { Agenda } from './agenda.ts';
import { pairUp } from './baseline.ts';
import { filesAroundTests, withTestInputs } from './changed-files.ts';
import type { Byproducts } from './judge/byproducts.ts';
import { type Findings, merge } from './judge/findings.ts';
import { judgeLosses } from './judge/losses.ts';
import { type Pair, testFilesOf } from './judge/regression.ts';
import { isTestEdit } from './judge/test-files.ts';
import { Waivers } from './judge/waivers.ts';
import { weakened } from './judge/weakening.ts';
import type { AuditRules } from './rules.ts';
import { replayHistory } from './stages/earlier-tests/history.ts';
import { provenAmong, type Replay, replayEarlierTests } from './stages/earlier-tests/replay.ts';
import { judgeUnproven } from './stages/earlier-tests/unproven.ts';
import { showChange } from './stages/without-the-change.ts';
import { runsNoTests, worthReplaying } from './test-commands.ts';

export interface TestFacts {
  tree: string;
  changes: Change[];
  byproducts: Byproducts;
  agenda: Agenda;
  results: CommandResult[];
  /** The results that already fail the audit. */
  failed: CommandResult[];
}

export type TestFindings = Findings & { handover: Pick<Handover, 'guarded' | 'superseded' | 'waived'> };

/** What became of the earlier tests, and what the new ones show. While a command fails, its list of tests is no measure of either. */
export async function judgeTests(auditor: Auditor, rules: AuditRules, facts: TestFacts): Promise<TestFindings> {
  const { tree, changes, byproducts, agenda, results, failed } = facts;
  const { base, round, final } = rules;
  const { repo } = auditor.project;
  const pairs = results.map((result) => pairUp(auditor.logs, result, base.checks));
  const guarded = agenda.guarded.map((result) => observe(auditor.logs, result));
  const ran = testFilesOf([...pairs.flatMap(({ before, now }) => [before ?? now, now]), ...guarded]);
  // What the checks write in a test folder is no edit, unless it holds tests itself.
  const edits = changes.filter(({ path }) => !byproducts.has(path) || ran.has(path));
  const files = await withTestInputs(repo, tree, await filesAroundTests(repo, base.tree, tree, edits, ran));
  const waivers = new Waivers(repo).add(rules.dir, rules.waivers).lookAt(files);
  const losses = judgeLosses(pairs, guarded, { files, waivers, measured: base.measured, failed });
  const done = (superseded: CommandResult[] | null, ...more: Partial<Findings>[]): TestFindings => ({
    ...merge(...more, { flags: waivers.flags() }),
    handover: { guarded: guardedIn(pairs), superseded, waived: waivers.used() },
  });
  if (failed.length > 0) return done(null, losses);

  // An earlier `accept` names the files as they were, so it is its earlier result that goes into the copy.
  const own = pairs.filter(({ now }) => !guarded.some(({ name }) => now.kind === 'accept' && name === now.name));
  const runners = worthReplaying([...guarded.map((result) => ({ now: result, before: result })), ...own], files);
  const edited = files.filter(isTestEdit).map(({ path }) => path);
  const paths = edited.filter((path) => !waivers.excusesPath(path));
  const earlier = await judgeEdits({ auditor, tree, files, paths, waivers }, base.tree, runners, losses);
  const superseded = runners.flatMap(({ now: { list: _, ...result } }) => (result.kind === 'accept' ? result : []));
  const findings = [losses, earlier];
  if (merge(...findings).failures.length > 0) return done(null, ...findings);

  if (final) {
    const lasting = pairs.filter(({ now }) => now.kind !== 'accept').map(({ now }) => ({ now }));
    findings.push(await replayHistory(auditor, final.testChanges, { tree, pairs: lasting, byproducts }));
  }
  const shown =
    (round || rules.branch) &&
    (await showChange({ auditor, tree, files, copiesWork: earlier.works }, worthReplaying(own, [])));
  return done(edited.length > 0 ? superseded : null, ...findings, shown ?? (round?.passedBefore ? unshown(pairs) : {}));
}

async function judgeEdits(
  replay: Replay,
  from: string,
  runners: Pair[],
  losses: Findings,
): Promise<Findings & { works: boolean }> {
  const { auditor, tree, files } = replay;
  if (replay.paths.length === 0) return { ...merge(), works: false };
  const { failures, doubts, unused, remarks, works } = await replayEarlierTests(replay, runners);
  if (failures.length + losses.failures.length > 0) {
    // A test that is gone has been reported as that.
    const isTold = (name: string) => losses.failures.some(({ tests }) => tests?.includes(name));
    const isRepeat = ({ waiver, tests }: (typeof failures)[number]) =>
      losses.failures.some((loss) => loss.waiver === waiver && (!loss.tests || tests?.every(isTold)));
    return { ...merge({ failures: failures.filter((failure) => !isRepeat(failure)) }), works };
  }
  const edited = (some: string[]) => `existing tests were edited (${listSome(some)})`;
  const unproven = merge(await judgeUnproven(auditor.project.repo, { from, to: tree, files }, doubts), {
    flags: unused.length > 0 ? [`${edited(unused)}, and no command of this audit reports a test in them`] : [],
  });
  const paths = provenAmong(replay.paths, { doubts, unused });
  if (paths.length === 0) return { ...unproven, works };
  const held = `their earlier versions show no new failure on the new code${remarks.length > 0 ? ` (${[...new Set(remarks)].join('; ')})` : ''}`;
  // An edit under a waiver has a flag already.
  const weak = weakened(files).filter((path) => paths.includes(path) && replay.waivers.used().length === 0);
  const note =
    weak.length > 0
      ? { flags: [`${edited(weak)}, and their assertions changed; ${held}`] }
      : { facts: [`${edited(paths)}; ${held}`] };
  return { ...merge(unproven, note), works };
}

const runsTests = ({ now }: Pair) =>
  now.tests ? now.list.some(hasRun) : now.outcome === 'pass' && !runsNoTests(now.run);

/** Where tests passed before and after, that is what a refactoring looks like. Where there are none, nothing vouches for the step. */
function unshown(pairs: Pair[]): Partial<Findings> {
  const text = 'accept passed before any work was done, so it does not show the step';
  return pairs.some(runsTests) ? { facts: [text] } : { flags: [text] };
}

/** The ids of the `accept` commands that ran tests which no check runs. */
function guardedIn(pairs: Pair[]): string[] {
  const checks = pairs.filter(({ now }) => now.kind === 'check');
  const covered = new Set(checks.flatMap(({ now }) => now.list.map(titleOf)));
  const isCovered = ({ now }: Pair) =>
    now.tests
      ? now.list.every((test) => covered.has(titleOf(test)))
      : checks.some((check) => check.now.run === now.run);
  return pairs
    .filter((pair) => pair.now.kind === 'accept' && runsTests(pair) && !isCovered(pair))
    .map(({ now }) => now.name);
}
