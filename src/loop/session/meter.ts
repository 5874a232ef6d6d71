// Puts on record what the agents use, which only their transcripts tell.

import type { HookEvent } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { AgentRole } from '../../hosts/model-failure.ts';
import type { Used } from '../../journal/events.ts';
import { isUnfinished, nextRoundNumber, type Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';

/** The manager's events that divide its turn between rounds, or end it. */
const MILESTONES: HookEvent['kind'][] = ['spawn', 'waited', 'returned', 'stop', 'interrupt', 'session-end'];

/** `named` is the model that the event names, if the transcript is of the event's own thread. */
function reading(
  host: Host,
  role: AgentRole,
  round: number | null,
  transcript: string | null | undefined,
  named?: string,
): Used[] {
  const usage = transcript ? host.transcripts.turnUsage(transcript) : undefined;
  if (!usage) return [];
  const { model = named, ...used } = usage;
  return [{ type: 'used', role, round, by: { agent: host.name, model }, ...used }];
}

/** The round that the manager's turn is about just now. */
function roundOf(run: Run, turn: string | undefined): number | null {
  if (run.sealed && run.sealed.turn.id === turn) return nextRoundNumber(run);
  return run.round && run.round.turn.id === turn && !run.finalAudit ? run.round.n : null;
}

function ofSubagent(run: Run, host: Host, event: HookEvent): Used[] {
  if (event.kind !== 'agent-stop' || run.turn?.session !== event.session) return [];
  const round = roundOf(run, run.turn.id);
  if (event.role === 'executor' || event.role === 'reviewer')
    return reading(host, event.role, round, event.ownTranscript, event.model);
  // Any other subagent works for the manager, and within its time.
  return reading(host, 'manager', round, event.ownTranscript, event.model).map((used) => ({ ...used, seconds: 0 }));
}

function ofManager(run: Run, host: Host, event: HookEvent): Used[] {
  if (!MILESTONES.includes(event.kind) || (event.kind === 'session-end' && !isUnfinished(run))) return [];
  const [own] = reading(host, 'manager', null, event.transcript, event.model);
  const turn = own?.turn ?? event.turn;
  if (!run.roundTurns.includes(turn)) return [];
  // No event tells of the end of an executor that was cut short.
  const cut = run.round?.verdict === 'interrupted' && run.round.turn.id === turn ? run.round : undefined;
  return [
    ...(own ? [{ ...own, round: roundOf(run, turn) }] : []),
    ...reading(host, 'executor', cut?.n ?? null, cut?.transcript),
  ];
}

export async function meter(project: Project, host: Host, event: HookEvent): Promise<void> {
  const run = project.store.latest();
  const readings = run ? (event.agent ? ofSubagent : ofManager)(run, host, event) : [];
  if (run && readings.length > 0) await project.store.record(run.id, ...readings);
}
