// What one event means for a reader. It takes only the states before and after the event, so a hook can add to
// `verified.md` at a cost that does not grow, and the report's timeline is the same facts for all events.

import type { AgentRole } from '../hosts/model-failure.ts';
import type { Worker } from '../hosts/worker.ts';
import type { Pause, RecordedEvent, RolledBack, RunEvent } from '../journal/events.ts';
import type { Step } from '../journal/history.ts';
import { type Audit, type Criterion, hasPassed } from '../journal/results.ts';
import type { Round, Run } from '../journal/state.ts';
import { awaitsBranch } from '../journal/state.ts';
import { type AuditReport, auditReport } from './audit.ts';
import { describeOutcome } from './describe.ts';
import { type PlanReport, planReport } from './plan.ts';
import { type RoundFacts, roundFacts } from './round.ts';

/** Events that mean no more than they say. */
const PLAIN = [
  'said',
  'noted',
  'required',
  'policy-changed',
  'user-changes',
  'restored',
  'waived',
  'flagged',
  'reviewed',
  'paused',
  'resumed',
  'reopened',
  'taken-back',
  'summed-up',
  'abandoned',
] as const;

type Recorded<Type> = Extract<RunEvent, { type: Type }>;

export type Opening = Pick<Run, 'id' | 'goal' | 'request' | 'earlier' | 'criteria' | 'flags'> & {
  checks: Run['policy']['checks'];
  plan: PlanReport;
};

export interface RoundEnd {
  round: RoundFacts;
  /** The `done` criteria that its contract added. */
  done: Criterion[];
  /** The items that it was to close, as it left them. */
  plan: PlanReport | null;
}

export interface Rollback extends Omit<RolledBack, 'type' | 'standing'> {
  /** The ids of the criteria that are no longer in force, and of those that are again. */
  lapsed: string[];
  revived: string[];
  plan: PlanReport;
  undoesCompletion: boolean;
}

type Fact =
  | Recorded<(typeof PLAIN)[number] | 'off-branch'>
  | ({ type: 'opened' } & Opening)
  | { type: 'started'; n: number }
  | ({ type: 'ended' } & RoundEnd)
  // `plan` has the items that are new or differ.
  | { type: 'planned'; by: 'user' | 'manager'; plan: PlanReport }
  | ({ type: 'rolled-back' } & Rollback)
  | (Recorded<'retired'> & { plan: PlanReport })
  | { type: 'final-audit'; audit: AuditReport }
  // Roles have changed hands, from this round on.
  | { type: 'workers'; round: number | null; roles: [AgentRole, Worker][] }
  | { type: 'completed'; outcome: string; commit: string; flagged: number };

export type Milestone = Fact & { at: string };

/** Nothing for the loop's own bookkeeping. */
export function milestoneOf({ entry, before, after }: Step): Milestone | undefined {
  const fact = factOf(entry, before ?? after, after);
  return fact && { ...fact, at: entry.at };
}

const isPlain = (event: RunEvent): event is Recorded<(typeof PLAIN)[number]> =>
  PLAIN.some((type) => type === event.type);

function factOf(event: RecordedEvent, before: Run, after: Run): Fact | undefined {
  if (isPlain(event)) return event;
  switch (event.type) {
    case 'opened': {
      const { id, goal, request, earlier, criteria, flags, policy } = after;
      return {
        type: 'opened',
        id,
        goal,
        request,
        earlier,
        criteria,
        flags,
        checks: policy.checks,
        plan: planReport(after),
      };
    }
    case 'started':
      return { type: 'started', n: (after.round as Round).n };
    case 'ended':
      return { type: 'ended', ...roundEnd(after) };
    case 'planned': {
      const ids = event.revision.changed.map(({ id }) => id);
      return { type: 'planned', by: event.by, plan: planReport(after, ids) };
    }
    case 'rolled-back':
      return { type: 'rolled-back', ...rollback(event, before, after) };
    case 'retired':
      return { ...event, plan: planReport(after, []) };
    case 'final-audit':
      return confirms(event.audit, before.finalAudit)
        ? undefined
        : { type: 'final-audit', audit: auditReport(event.audit) };
    case 'used': {
      const roles = newWorkers(before.workers, after.workers);
      return roles.length > 0 ? { type: 'workers', round: event.round, roles } : undefined;
    }
    case 'off-branch':
      return awaitsBranch(after) ? { type: 'paused', pause: after.pause as Pause } : event;
    case 'on-branch':
    case 'completed': {
      if (after.status !== 'complete' || before.status === 'complete') return undefined;
      const outcome = describeOutcome(after.finalAudit as Audit, true);
      const flagged = after.flagged + (after.settledFlags?.length ?? 0);
      return { type: 'completed', outcome, commit: after.base.commit, flagged };
    }
    default:
      return undefined;
  }
}

function roundEnd(run: Run): RoundEnd {
  const round = run.round as Round;
  const isAdded = (criterion: Criterion) => criterion.kind === 'done' && criterion.round === round.n;
  return {
    round: roundFacts(round),
    // Most rounds add none, and going through all the criteria for each would make a long run's replay quadratic.
    done: round.contract.done.length > 0 ? run.criteria.filter(isAdded) : [],
    plan: round.closes ? planReport(run, round.closes) : null,
  };
}

function rollback({ type, standing, ...move }: RolledBack, before: Run, after: Run): Rollback {
  const idsOnlyIn = (run: Run, other: Run) => {
    const held = new Set(other.criteria.map(({ id }) => id));
    return run.criteria.flatMap(({ id }) => (held.has(id) ? [] : id));
  };
  return {
    ...move,
    lapsed: idsOnlyIn(before, after),
    revived: idsOnlyIn(after, before),
    plan: planReport(after, []),
    undoesCompletion: before.status === 'complete' && after.finalAudit === null,
  };
}

/** The audit that follows a review only confirms the one before it, if that still stands. */
const confirms = (audit: Audit, standing: Audit | null): boolean =>
  standing?.tree === audit.tree && hasPassed(standing) && hasPassed(audit);

/** Nobody is named while the default agent does all. */
function newWorkers(before: Run['workers'], { roles, onlyDefault }: Run['workers']): [AgentRole, Worker][] {
  const all = onlyDefault ? [] : (Object.entries(roles) as [AgentRole, Worker][]);
  return all.filter(([role, worker]) => before.onlyDefault || worker !== before.roles[role]);
}
