import type { AuditRules, FinalRules, RunRules } from '../../audit/rules.ts';
import { raisedIn } from '../../journal/flags.ts';
import { finalCriteria, type Round, type Run, roundAtHand, runningRound, unsettledRound } from '../../journal/state.ts';

function runRules(run: Run): RunRules {
  const { id, baseline, head, testChanges: history, plan, untested, unseen, flagDetails } = run;
  const flags = [...run.flags, ...(runningRound(run)?.flags ?? [])];
  return {
    id,
    baseline: baseline.tree,
    head,
    round: roundAtHand(run),
    history,
    flags,
    flagDetails,
    untested,
    unseen,
    planFile: plan.file,
  };
}

export function roundRules(
  run: Run,
  round: Pick<Round, 'accept' | 'contract' | 'turn' | 'passedBefore' | 'tree' | 'closes'>,
): AuditRules {
  const { base, policy, adopted, byproducts, oversized, detected } = run;
  const { accept, contract, turn, passedBefore = false } = round;
  const { scope, waivers } = contract;
  return {
    ...{ base, policy, adopted, byproducts, oversized, scope, waivers, criteria: accept, dir: turn.dir },
    run: runRules(run),
    round: {
      isLast: contract.last,
      held: run.criteria,
      start: round.tree,
      passedBefore,
      closes: Boolean(round.closes?.length),
      detected,
    },
  };
}

/** Changes that a failed round left behind are still held to that round's scope, and still have its waivers. */
export function finalRules(run: Run, checkpoints?: FinalRules['checkpoints']): AuditRules {
  const { base, policy, adopted, byproducts, oversized } = run;
  const round = unsettledRound(run);
  const { scope = [], waivers = [] } = round?.contract ?? {};
  const dir = round?.turn.dir ?? run.dir;
  const atExit = run.testChanges.filter(({ by, from }) => by === 'exit' && from === base.tree);
  const unsettled = { by: 'exit' as const, from: base.tree, to: base.tree, dir, waivers, waived: [], commands: [] };
  return {
    ...{ base, policy, adopted, byproducts, oversized, scope, dir, criteria: finalCriteria(run) },
    waivers: [...waivers, ...atExit.flatMap((change) => change.waivers)],
    run: runRules(run),
    final: { checkpoints, testChanges: [...run.testChanges, unsettled] },
  };
}

/** When the last round did not pass, the final audit takes over its work, and with it what was doubtful about it. */
export function carriedFlags(run: Run): string[] {
  const round = unsettledRound(run);
  if (!round) return [];
  const known = [...run.flags, ...(run.settledFlags ?? [])];
  return [
    `round ${round.n} ended ${round.verdict.toUpperCase()}, so only this audit vouches for its step`,
    ...round.flags.filter((flag) => !known.includes(raisedIn(`round ${round.n}`, flag))),
  ];
}
