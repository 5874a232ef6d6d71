import type { Terms } from '../audit/terms.ts';
import { finalCriteria, type Round, type Run, unsettledRound } from '../run/state.ts';

export function roundTerms({ base, policy, byproducts }: Run, { accept, contract, turn }: Round): Terms {
  const { scope, waivers } = contract;
  return { base, policy, byproducts, scope, waivers, criteria: accept, dir: turn.dir, mustChange: true };
}

/** Changes that a failed round left behind are still held to that round's scope, and still have its waivers. */
export function finalTerms(run: Run): Terms {
  const { base, policy, byproducts } = run;
  const round = unsettledRound(run);
  const { scope = [], waivers = [] } = round?.contract ?? {};
  const dir = round?.turn.dir ?? run.dir;
  return { base, policy, byproducts, scope, waivers, dir, criteria: finalCriteria(run), mustChange: false };
}

/** When the last round did not pass, the final audit takes over its work, and with it what was doubtful about it. */
export function carriedFlags(run: Run): string[] {
  const round = unsettledRound(run);
  return round
    ? [`round ${round.n} ended ${round.verdict.toUpperCase()}, so only this audit vouches for its step`, ...round.flags]
    : [];
}
