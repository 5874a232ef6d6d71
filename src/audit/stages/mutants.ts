// Whether the tests notice when a changed statement is made wrong. Coverage cannot see a test that asserts nothing.

import type { Mutants } from '../../journal/results.ts';
import { secretMask } from '../../system/secrets.ts';
import { waiverSince } from '../checkout/ignored.ts';
import type { Finding } from '../findings/findings.ts';
import { findingOf, hasFailure } from '../findings/findings.ts';
import { MAX_WAIVABLE, waiverForPath } from '../judge/waivers.ts';
import type { NewTests } from '../new-code/new-tests.ts';
import { namedButNotRun, newTestsOf } from '../new-code/new-tests.ts';
import type { Mutable } from '../new-code/ranking.ts';
import { candidatesAmong } from '../new-code/ranking.ts';
import { testCommandsOf } from '../new-code/reach.ts';
import type { MeasuredStatement } from '../new-code/statement.ts';
import type { TrialOutcome } from '../new-code/trials.ts';
import { canaryFor, Trials } from '../new-code/trials.ts';
import type { Facts, Stage } from '../stage.ts';

const MOST = 10;
const LEAST_MS = 10_000;
/** So many have to survive, or all that there are, before the tests are said to hold nothing. */
const CONCLUSIVE = 4;

interface TriedMutant {
  candidate: Mutable;
  outcome: TrialOutcome;
}

const CRASH =
  /\b(Type|Range|Reference|Attribute|Key|Index|Name|ZeroDivision)Error\b|runtime error|with overflow|out of bounds/;

/** A test with no assertion still fails if a mutant crashes. */
const showsHold = ({ outcome }: TriedMutant, tests: NewTests): boolean =>
  outcome.is === 'caught' && (tests.assert || !CRASH.test(outcome.said ?? ''));

async function tryOut(
  facts: Facts,
  candidates: Mutable[],
  tests: NewTests | undefined,
): Promise<{ tried: TriedMutant[]; ms: number }> {
  const { mutants: most } = facts.rules.policy;
  const budget = most === undefined ? Math.max(LEAST_MS, ...testCommandsOf(facts).map(({ ms }) => ms)) : Infinity;
  using trials = new Trials(facts);
  const tried: TriedMutant[] = [];
  let doReach = false;
  for (const candidate of candidates.slice(0, most ?? MOST)) {
    // A verdict must not depend on how fast the machine is.
    const isUndecided =
      tests &&
      tried.length < CONCLUSIVE &&
      tried.every((one) => one.outcome.is !== 'unknown' && !showsHold(one, tests));
    if (trials.ms >= budget && !isUndecided) break;
    const { file, mutation, reach, needsBuild } = candidate;
    let outcome = await trials.try({ edits: [{ file, ...mutation }], reach, needsBuild });
    if (outcome.is === 'survived' && !doReach && !file.isCompiled) {
      // The tests may run a build of the code as it was.
      const { is } = await trials.try({ ...canaryFor([candidate], reach), needsBuild });
      doReach = is === 'caught' || (is === 'unknown' && !needsBuild);
      if (!doReach) outcome = { is: 'unknown' };
    }
    doReach ||= outcome.is === 'caught';
    tried.push({ candidate, outcome });
  }
  return { tried, ms: trials.ms };
}

export const mutants: Stage = async (facts, found) => {
  const { statements = [] } = findingOf(found, 'new-code') ?? {};
  if (facts.rules.policy.mutants === 0 || facts.byAgents.length === 0 || hasFailure(found)) return [];
  const tests = newTestsOf(facts);
  const candidates = candidatesAmong(statements, tests);
  const { tried, ms } = await tryOut(facts, candidates, tests);
  const having = (is: TrialOutcome['is']) =>
    tried.filter(({ outcome }) => outcome.is === is).map(({ candidate }) => candidate);
  const survivors = having('survived');
  const mask = secretMask();
  const missed = survivors.map(({ file, mutation: { line, change } }) => ({
    file: file.path,
    line,
    change: mask(change),
  }));
  const tally = { caught: having('caught').length, missed };
  const findings: Finding[] =
    candidates.length > 0 ? [{ kind: 'mutants', tally, possible: candidates.length, ms }] : [];
  if (!tests || tried.some((one) => showsHold(one, tests))) return findings;

  const unrun = namedButNotRun(statements, tests);
  const isConclusive =
    survivors.length + tally.caught >= Math.min(CONCLUSIVE, candidates.length, facts.rules.policy.mutants ?? MOST);
  const unheld =
    unrun.length > 0 ? unrun : isConclusive ? survivors.filter((survivor) => isTheirs(survivor, tests)) : [];
  // Within old functions, the code as it was is a mutant too.
  const isShown = found.some(({ kind }) => kind === 'tests-need-change' || kind === 'command-needs-change');
  if (unheld.length === 0 || (isShown && !unheld.some(({ inNewFunction }) => inNewFunction))) return findings;
  return [...findings, ...holdNothing(facts, tests, unheld, unrun.length > 0 ? [] : missed)];
};

/** Whether the new tests set out to test it. Tests for old code may come with a change elsewhere. */
function isTheirs(statement: MeasuredStatement, tests: NewTests): boolean {
  const isReached = statement.reach.some(({ files }) => tests.files.some(({ path }) => files?.includes(path)));
  return statement.inFunction !== undefined && (tests.name(statement) || isReached);
}

function holdNothing(
  { auditor, rules }: Facts,
  tests: NewTests,
  unheld: MeasuredStatement[],
  missed: Mutants['missed'],
): Finding[] {
  const { repo } = auditor.project;
  const [ofTest] = tests.files.flatMap(
    ({ path, isNew }) => (isNew && waiverForPath(repo, rules.dir, rules.waivers, path)) || [],
  );
  return [...new Set(unheld.map(({ file }) => file.path))].slice(0, MAX_WAIVABLE).map((path) => ({
    kind: 'tests-hold-nothing',
    path,
    functions: [...new Set(unheld.flatMap(({ file, inFunction }) => (file.path === path && inFunction) || []))],
    missed: missed.filter(({ file }) => file === path),
    waiver: waiverSince(repo, rules, path) ?? ofTest,
  }));
}
