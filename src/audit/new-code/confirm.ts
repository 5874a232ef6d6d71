// Coverage does not see into every process. So before anyone is told that no test runs some code, that code is made to
// fail. If a test notices, nothing is known of it after all.

import type { Facts } from '../stage.ts';
import { namedButNotRun, newTestsOf } from './new-tests.ts';
import { outOfSight, testCommandsOf } from './reach.ts';
import type { MeasuredStatement, NewStatement } from './statement.ts';
import { isMissed } from './statement.ts';
import { canaryFor, Trials } from './trials.ts';

/** Up to this, a suite is run once more to confirm any gap. Beyond it, only one in a file that no test seems to load. */
const QUICK_MS = 10_000;

export interface Confirmed {
  statements: MeasuredStatement[];
  /** What is left of the gap. */
  gap: MeasuredStatement[];
  /** The files that tests run out of coverage's sight. */
  unseen: string[];
  ms: number;
}

/** What has no coverage and is built from source may run or not, which a canary can tell. */
export const mayBeMissed = (statement: MeasuredStatement): MeasuredStatement =>
  statement.status === 'unknown' && statement.file.isCompiled ? { ...statement, status: 'unloaded' } : statement;

const keyOf = ({ file, index }: NewStatement): string => `${index} ${file.path}`;

export async function confirmed(
  facts: Facts,
  statements: MeasuredStatement[],
  gap: MeasuredStatement[],
): Promise<Confirmed> {
  const commands = testCommandsOf(facts);
  const isQuick = commands.every(({ ms }) => ms <= QUICK_MS);
  const claimed = [...gap, ...namedButNotRun(statements.map(mayBeMissed), newTestsOf(facts))];
  const keys = new Set(claimed.filter(({ status }) => isQuick || status === 'unloaded').map(keyOf));
  const doubted = facts.rules.policy.mutants === 0 ? [] : statements.filter((one) => keys.has(keyOf(one)));
  const widestFirst = commands
    .toSorted((one, other) => other.list.length - one.list.length)
    .map((command) => ({ command }));

  using trials = new Trials(facts);
  const { is } = await trials.try(canaryFor(doubted, widestFirst), false);
  const unseen = is === 'caught' ? [...new Set(doubted.filter(isMissed).map(({ file }) => file.path))] : [];
  const settled = statements.map((statement) =>
    is === 'survived' && keys.has(keyOf(statement)) ? mayBeMissed(statement) : outOfSight(statement, unseen, commands),
  );
  const stillMissed = new Set(settled.filter(isMissed).map(keyOf));
  return { statements: settled, gap: gap.filter((one) => stillMissed.has(keyOf(one))), unseen, ms: trials.ms };
}
