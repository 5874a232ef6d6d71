// Puts on record what the agents use, which only their transcripts tell.

import type { HookEvent, Origin } from '../../hosts/events.ts';
import type { AgentRole } from '../../hosts/model-failure.ts';
import { transcriptsOf } from '../../hosts/transcripts.ts';
import type { Used } from '../../journal/events.ts';
import type { Project } from '../../journal/project.ts';
import { isUnfinished, nextRoundNumber, type Run } from '../../journal/state.ts';
import { runnerMode } from './runner-mode.ts';

/** The manager's events that divide its turn between rounds, or end it. */
const MILESTONES: HookEvent['kind'][] = ['spawn', 'waited', 'returned', 'stop', 'interrupt', 'session-end'];

/** `from` is the event, of which the model is left out if the transcript is another thread's. */
function reading(
  from: Pick<Origin, 'host' | 'model'>,
  role: AgentRole,
  round: number | null,
  transcript: string | null | undefined,
): Used[] {
  const usage = transcript ? transcriptsOf(from.host).turnUsage(transcript) : undefined;
  if (!usage) return [];
  const { model = from.model, ...used } = usage;
  return [{ type: 'used', role, round, by: { agent: from.host, model }, ...used }];
}

/** The round that the manager's turn is about just now. */
function roundOf(run: Run, turn: string | undefined): number | null {
  if (run.sealed && run.sealed.turn.id === turn) return nextRoundNumber(run);
  return run.round && run.round.turn.id === turn && !run.finalAudit ? run.round.n : null;
}

function ofSubagent(run: Run, event: HookEvent): Used[] {
  if (event.kind !== 'agent-stop' || run.turn?.session !== event.session) return [];
  const round = roundOf(run, run.turn.id);
  if (event.role === 'executor' || event.role === 'reviewer')
    return reading(event, event.role, round, event.ownTranscript);
  // Any other subagent works for the manager, and within its time.
  return reading(event, 'manager', round, event.ownTranscript).map((used) => ({ ...used, seconds: 0 }));
}

function ofManager(run: Run, event: HookEvent): Used[] {
  if (!MILESTONES.includes(event.kind) || (event.kind === 'session-end' && !isUnfinished(run))) return [];
  const [own] = reading(event, 'manager', null, event.transcript);
  const turn = own?.turn ?? event.turn;
  if (!run.roundTurns.includes(turn) && !(runnerMode() && isUnfinished(run))) return [];
  // No event tells of the end of an executor that was cut short.
  const cut = run.round?.verdict === 'interrupted' && run.round.turn.id === turn ? run.round : undefined;
  return [
    ...(own ? [{ ...own, round: roundOf(run, turn) }] : []),
    ...reading({ host: event.host }, 'executor', cut?.n ?? null, cut?.transcript),
  ];
}

export async function meter(project: Project, event: HookEvent): Promise<void> {
  const run = project.store.latest();
  const readings = run ? (event.agent ? ofSubagent : ofManager)(run, event) : [];
  if (run && readings.length > 0) await project.store.record(run.id, ...readings);
}
