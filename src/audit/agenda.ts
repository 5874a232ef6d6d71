import type { Change } from '../git/trees.ts';
import { followedBy } from '../journal/criteria.ts';
import type { Command, CommandResult, Criterion, Handover } from '../journal/results.ts';
import { checksOf } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { observe } from '../workspace/results/lists.ts';
import { filesAroundTests } from './changed-files.ts';
import { checkCommands, criterionCommands } from './commands.ts';
import { movesIn } from './judge/follow.ts';
import { testFilesOf } from './judge/regression.ts';
import { isTestFile, mayHoldTests } from './judge/test-files.ts';
import { waiverForPath } from './judge/waivers.ts';
import { afterMoves } from './moved-tests.ts';
import type { AuditRules } from './rules.ts';
import { runsNoTests } from './test-commands.ts';

/** What one audit runs. */
export interface Agenda {
  commands: Command[];
  /** How many checks are left for the final audit. */
  deferred: number;
  /** The checkpoint's results of the earlier `accept` commands whose tests this audit has to account for. */
  guarded: CommandResult[];
  followed: Handover['followed'];
}

/**
 * The criteria and the checks. An earlier `accept` that ran tests which no check runs stands in for a check, so a
 * round that touches those tests runs it too.
 */
export async function agendaOf(auditor: Auditor, rules: AuditRules, tree: string, changes: Change[]): Promise<Agenda> {
  const { round, policy, base } = rules;
  const held = round?.held ?? rules.criteria;
  const followed = await follow(auditor, rules, held, tree, changes);
  const guarded = concerned(
    auditor,
    base.accepts?.filter(({ name }) => held.some(({ id }) => id === name)) ?? [],
    changes,
  );
  const earlier = followedBy(held, followed).filter(({ id }) => !round || guarded.some(({ name }) => name === id));
  const checks = checksOf(rules);
  return {
    commands: [
      ...criterionCommands(round ? [...rules.criteria, ...earlier] : earlier, policy),
      ...checkCommands(auditor.project, checks, round && 'round'),
    ],
    deferred: round ? checkCommands(auditor.project, checks, 'final').length : 0,
    guarded,
    followed,
  };
}

const filesOf = ({ logs }: Auditor, results: CommandResult[]) =>
  testFilesOf(results.map((result) => observe(logs, result)));

/** An edit to a file of cases concerns the commands that ran it. Any other, such as a helper's, may concern them all. */
function concerned(auditor: Auditor, accepts: CommandResult[], changes: Change[]): CommandResult[] {
  const edits = changes.flatMap(({ path, status }) => (status === 'added' ? [] : path));
  const ran = filesOf(auditor, accepts);
  if (edits.some((path) => mayHoldTests(path) && !ran.has(path))) return accepts;
  const edited = edits.filter((path) => ran.has(path));
  return accepts.filter(
    (accept) => edited.length > 0 && [...filesOf(auditor, [accept])].some((path) => edited.includes(path)),
  );
}

/** The criteria that name a test file which has moved or gone. */
async function follow(auditor: Auditor, rules: AuditRules, held: Criterion[], tree: string, changes: Change[]) {
  const { repo } = auditor.project;
  const { base, dir, waivers } = rules;
  const deleted = changes.filter(({ status }) => status === 'deleted');
  if (deleted.length === 0) return [];
  const ran = filesOf(auditor, [...base.checks, ...(base.accepts ?? [])]);
  if (!deleted.some(({ path }) => isTestFile(path) || ran.has(path))) return [];
  const moves = movesIn(await filesAroundTests(repo, base.tree, tree, changes, ran));
  // The loss of a listed test is judged by itself. Of any other file, only the criterion would tell.
  const isAccountedFor = (path: string) => ran.has(path) || waiverForPath(repo, dir, waivers, path) !== undefined;
  const accounted = new Map([...moves].filter(([from, to]) => to !== null || isAccountedFor(from)));
  return held.flatMap(({ id, kind, type, text, dir, byUser }) => {
    const moved = type === 'run' && !byUser && !runsNoTests(text) ? afterMoves(text, dir, accounted) : text;
    return moved === text || (moved === null && kind === 'done') ? [] : [{ id, text: moved }];
  });
}
