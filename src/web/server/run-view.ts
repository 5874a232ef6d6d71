import type { Worker } from '../../hosts/worker.ts';
import { findingsTitle } from '../../report/outcome.ts';
import type { RunReport } from '../../report/run.ts';
import type { Usage } from '../../report/usage.ts';
import { namesOf, rolesIn } from '../../report/workers.ts';
import { capitalised } from '../../system/text.ts';
import { type CallView, callView, type EndingView, endingView } from './call-views.ts';
import { type EventItem, type RoundItem, timelineView } from './timeline.ts';

/** Who played a role. */
export interface RoleView {
  role: string;
  workers: Worker[];
}

export interface RunView
  extends Pick<RunReport, 'id' | 'request' | 'status' | 'branch' | 'openedAt' | 'updatedAt' | 'pause' | 'completion'>,
    Pick<RunReport, 'flags' | 'flagged' | 'usage' | 'checkpoint' | 'rollbacks' | 'restoring' | 'done' | 'checks'>,
    Pick<RunReport, 'plan' | 'unreadNotes' | 'waitingMessage' | 'reopenedFor' | 'passes'>,
    Pick<RunReport, 'findings' | 'closingMessage' | 'branchProblem'> {
  findingsTitle: string;
  /** For a complete run, what its final audit showed. */
  outcome: string | null;
  /** Why `run` left it unfinished, unless it has gone on since. */
  ending: EndingView | null;
  roles: RoleView[];
  /** Oldest first. */
  timeline: (RoundItem | EventItem)[];
}

export interface UsageView {
  run: Usage;
  rounds: Usage[];
  /** What belongs to no round: the final audit, reviews, and managers that started none. */
  outside: Usage;
  /** Oldest first. */
  calls: CallView[];
  /** The tokens that no call used. */
  inSessions: number;
}

export function endingOf({ status, currentCall }: RunReport): EndingView | null {
  return currentCall?.ending && (status === 'open' || status === 'paused') ? endingView(currentCall.ending) : null;
}

export function runView(run: RunReport): RunView {
  const { id, request, status, branch, openedAt, updatedAt, pause, completion, flags, flagged, usage } = run;
  const { checkpoint, rollbacks, restoring, done, checks, plan, unreadNotes, waitingMessage } = run;
  const { reopenedFor, passes, findings, closingMessage, branchProblem } = run;
  return {
    ...{ id, request, status, branch, openedAt, updatedAt, pause, completion, flags, flagged, usage },
    ...{ checkpoint, rollbacks, restoring, done, checks, plan, unreadNotes, waitingMessage },
    ...{ reopenedFor, passes, findings, closingMessage, branchProblem },
    findingsTitle: findingsTitle(run),
    outcome: (status === 'complete' && run.finalAudit?.outcome) || null,
    ending: endingOf(run),
    roles: rolesIn(run.agents).map(([role, some]) => ({ role: capitalised(role), workers: some.map(namesOf) })),
    timeline: timelineView(run),
  };
}

export function usageView({ usage, usageOutsideRounds, rounds, calls, tokensInSessions }: RunReport): UsageView {
  return {
    run: usage,
    outside: usageOutsideRounds,
    rounds: rounds.map((round) => round.usage),
    calls: calls.map(callView),
    inSessions: tokensInSessions,
  };
}
