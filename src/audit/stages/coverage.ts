// Which of the changed statements the tests run.

import { pathsIn } from '../../git/contents.ts';
import { waiverSince } from '../checkout/ignored.ts';
import type { Finding } from '../findings/findings.ts';
import { hasFailure } from '../findings/findings.ts';
import { boundsOf } from '../judge/paths.ts';
import { mayHoldTests } from '../judge/test-files.ts';
import { confirmed, mayBeMissed } from '../new-code/confirm.ts';
import { areasIn, gapAmong } from '../new-code/gaps.ts';
import { measured } from '../new-code/reach.ts';
import type { MeasuredStatement } from '../new-code/statement.ts';
import { isMissed } from '../new-code/statement.ts';
import { hasRunTests } from '../selection.ts';
import type { Facts, Stage } from '../stage.ts';

const MAX_MISSED = 1000;

export const coverage: Stage = async (facts, found) => {
  const { rules, code, results, regressed, byAgents } = facts;
  // After a failure, tests have stopped early or not run at all.
  if (regressed.length > 0 || results.some(({ outcome }) => outcome === 'unconfined')) return [];
  const isWork = byAgents.length > 0 && !hasFailure(found);
  const seen = measured(facts, code.sinceBase);
  const { statements, gap, unseen, ms } = isWork
    ? await confirmed(facts, seen, await newGap(facts, seen))
    : { statements: seen, gap: [], unseen: [], ms: 0 };
  const findings: Finding[] = [{ kind: 'new-code', statements, unseen, ms }];
  if (rules.round || rules.branch) findings.push(...figureOf(statements, code.tooLarge));
  else if (rules.run && code.sinceBaseline) findings.push(...figureOf(measured(facts, code.sinceBaseline, unseen), []));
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
