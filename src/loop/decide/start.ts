import { REFUSAL } from '../../../templates/manager.ts';
import type { Pause, RunEvent, Seal } from '../../journal/events.ts';
import { nextRoundNumber, type Round, type Run, runningRound, unsettledRound } from '../../journal/state.ts';
import { omissions, pausedSpawn } from './admission.ts';
import { type Decision, refusal } from './decision.ts';
import { closedBy } from './plan.ts';

/** What running the commands before the work has shown. */
export interface Rehearsed extends Pick<Seal, 'flags' | 'flagDetails' | 'passedBefore' | 'tree' | 'oversized'> {
  /** What was learnt about the base. */
  events: RunEvent[];
  byproducts: string[];
  /** Why the round cannot start. */
  obstacle?: Pause;
}

/** Records a contract for the next executor, unless the run has moved on from how it was `rehearsedOn`. */
export function sealRound(
  run: Run,
  rehearsedOn: Run,
  offer: Pick<Seal, 'contract' | 'name' | 'turn'>,
  { events, obstacle, byproducts, ...found }: Rehearsed,
): Decision {
  const isSameRound =
    run.status === 'open' && !runningRound(run) && nextRoundNumber(run) === nextRoundNumber(rehearsedOn);
  const isSameTree = !run.restoring && run.rollback?.saved.commit === rehearsedOn.rollback?.saved.commit;
  if (!isSameRound || !isSameTree) return refusal(REFUSAL.overtaken);
  if (obstacle) return pausedSpawn(obstacle, ...events);
  const omitted = omissions(run, offer.contract);
  const seal = {
    ...{ ...offer, ...found, omissions: Object.keys(omitted), closes: closedBy(run, offer.contract) },
    flagDetails: { ...found.flagDetails, ...omitted },
  };
  return { events: [...events, { type: 'sealed', seal, byproducts }], answer: {} };
}

export interface Executor {
  agent: string;
  transcript: string | null;
  /** What its brief says about its tools and the package caches. */
  means?: string;
}

export interface Start {
  events: RunEvent[];
  /** The round before, if that did not pass. */
  previous: Round | null;
  /** The folder of the contract that the executor has taken, from the repository's root. */
  contractDir?: string;
}

/** An executor for which this session has sealed no contract is dismissed. */
export function startRound(run: Run, session: string, { agent, transcript }: Executor, now: number): Start {
  const { sealed, policy } = run;
  if (sealed?.turn.session !== session || runningRound(run))
    return { events: [{ type: 'dismissed', agent }], previous: null };
  return {
    events: [{ type: 'started', agent, transcript, deadline: now + policy.executorTimeout * 1000 }],
    previous: unsettledRound(run),
    contractDir: sealed.turn.dir,
  };
}
