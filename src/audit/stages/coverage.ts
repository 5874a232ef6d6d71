// Which of the changed statements the tests run.

import { pathsIn } from '../../git/contents.ts';
import { waiverSince } from '../checkout/ignored.ts';
import type { Finding } from '../findings/findings.ts';
import { hasFailure } from '../findings/findings.ts';
import { boundsOf } from '../judge/paths.ts';
import { mayHoldTests } from '../judge/test-files.ts';
import type { NewStatement } from '../new-code/changed.ts';
import { areasIn, gapAmong } from '../new-code/gaps.ts';
import { namedButNotRun, newTestsOf } from '../new-code/new-tests.ts';
import type { MeasuredStatement } from '../new-code/reach.ts';
import { isMissed, measured, testCommandsOf } from '../new-code/reach.ts';
import { canaryFor, Trials } from '../new-code/trials.ts';
import { hasRunTests } from '../selection.ts';
import type { Facts, Stage } from '../stage.ts';

/** Up to this, a suite is run once more to confirm any gap. Beyond it, only one in a file that no test seems to load. */
const QUICK_MS = 10_000;
const MAX_MISSED = 1000;

export const coverage: Stage = async (facts, found) => {
  const { rules, code, results, regressed, byAgents } = facts;
  // After a failure, tests have stopped early or not run at all.
  if (regressed.length > 0 || results.some(({ outcome }) => outcome === 'unconfined')) return [];
  const isWork = byAgents.length > 0 && !hasFailure(found);
  const seen = measured(facts, code.sinceBase);
  const { statements, gap, ms } = isWork
    ? await confirmed(facts, seen, await newGap(facts, seen))
    : { statements: seen, gap: [], ms: 0 };
  const findings: Finding[] = [{ kind: 'new-code', statements, ms }];
  if (rules.round || rules.branch) findings.push(...figureOf(statements, code.tooLarge));
  else if (rules.run && code.sinceBaseline) findings.push(...figureOf(measured(facts, code.sinceBaseline), []));
  return gap.length > 0 ? [...findings, await untested(facts, gap)] : findings;
};

function figureOf(statements: MeasuredStatement[], tooLarge: string[]): Finding[] {
  const known = statements.filter(({ status }) => status !== 'unknown');
  const unknown = statements.flatMap(({ status, file }) => (status === 'unknown' ? file.path : []));
  const paths = [...new Set([...unknown, ...tooLarge])];
  const missed = new Map(
    known.filter(isMissed).map(({ file, head: [line] }) => [`${line} ${file.path}`, { file: file.path, line }]),
  );
  const run = known.filter(({ status }) => status === 'run').length;
  const figure = { statements: known.length, run, missed: [...missed.values()].slice(0, MAX_MISSED) };
  return [
    ...(known.length > 0 || paths.length === 0 ? [{ kind: 'coverage' as const, figure }] : []),
    ...(paths.length > 0 ? [{ kind: 'no-coverage' as const, paths }] : []),
  ];
}

/** What has no coverage and is built from source may run or not, which a canary can tell. */
const mayBeMissed = (statement: MeasuredStatement): MeasuredStatement =>
  statement.status === 'unknown' && statement.file.isCompiled ? { ...statement, status: 'unloaded' } : statement;

/** Without what is waived, and what is of a kind that the run has been told of. */
async function newGap({ auditor, rules, tree }: Facts, statements: MeasuredStatement[]): Promise<MeasuredStatement[]> {
  const { repo } = auditor.project;
  const told = rules.run?.untested ?? [];
  const areaOf = told.length > 0 ? areasIn(await pathsIn(repo, tree)) : undefined;
  const waived = new Set(
    [...new Set(statements.map(({ file }) => file.path))].filter((path) => waiverSince(repo, rules, path)),
  );
  const isKnown = ({ status, file }: MeasuredStatement) =>
    status === 'unloaded' && areaOf && told.includes(areaOf(file.path));
  return gapAmong(
    statements.map(mayBeMissed).filter((statement) => !waived.has(statement.file.path) && !isKnown(statement)),
  );
}

/**
 * Coverage does not see into every process. So before anyone is told that no test runs some code, that code is made to
 * fail. If a test notices, nothing is known of it after all.
 */
async function confirmed(facts: Facts, statements: MeasuredStatement[], gap: MeasuredStatement[]) {
  const commands = testCommandsOf(facts);
  const isQuick = commands.every(({ ms }) => ms <= QUICK_MS);
  const doubted = [...gap, ...namedButNotRun(statements.map(mayBeMissed), newTestsOf(facts))].filter(
    ({ status }) => isQuick || status === 'unloaded',
  );
  const keyOf = ({ file, index }: NewStatement) => `${index} ${file.path}`;
  const keys = new Set(doubted.map(keyOf));
  const reach = commands.toSorted((one, other) => other.list.length - one.list.length).map((command) => ({ command }));
  using trials = new Trials(facts);
  const isDue = keys.size > 0 && facts.rules.policy.mutants !== 0;
  const { is } = isDue
    ? await trials.try(
        canaryFor(
          statements.filter((one) => keys.has(keyOf(one))),
          reach,
        ),
        false,
      )
    : { is: 'unknown' };

  const doubtedFiles = new Set(doubted.map(({ file }) => file));
  const settled = statements.map((statement): MeasuredStatement => {
    if (is === 'survived') return keys.has(keyOf(statement)) ? mayBeMissed(statement) : statement;
    return is === 'caught' && isMissed(statement) && doubtedFiles.has(statement.file)
      ? { ...statement, status: 'unknown', reach }
      : statement;
  });
  const stillMissed = new Set(settled.filter(isMissed).map(keyOf));
  return { ms: trials.ms, statements: settled, gap: gap.filter((statement) => stillMissed.has(keyOf(statement))) };
}

async function untested({ auditor, rules, tree, tests }: Facts, gap: MeasuredStatement[]): Promise<Finding> {
  const paths = await pathsIn(auditor.project.repo, tree);
  const areaOf = areasIn(paths);
  const { inScope } = boundsOf(auditor.project, rules);
  const files = [...new Set(gap.map(({ file }) => file))].map((each) => {
    const own = gap.filter(({ file }) => file === each);
    return {
      path: each.path,
      statements: own.length,
      functions: [...new Set(own.flatMap(({ inFunction }) => inFunction || []))],
    };
  });
  const mayHoldTest = (path: string) => mayHoldTests(path) && inScope(path);
  return {
    kind: 'untested',
    files: files.sort((one, other) => other.statements - one.statements),
    areas: [...new Set(gap.flatMap(({ status, file }) => (status === 'unloaded' ? areaOf(file.path) : [])))],
    mayAddTests:
      tests.pairs.some(hasRunTests) &&
      (paths.some(mayHoldTest) || rules.scope.some((pattern) => /test|spec/.test(pattern))),
  };
}
