// Puts on record what the agents use, which only their transcripts tell.
import type { HookEvent } from '../../hosts/codex/events.ts';
import { turnUsage } from '../../hosts/codex/transcript.ts';
import type { AgentRole } from '../../hosts/model-failure.ts';
import type { Used } from '../../run/journal/events.ts';
import type { Project } from '../../run/project.ts';
import { isUnfinished, nextRoundNumber, type Run } from '../../run/state.ts';
import { runnerMode } from './runner-mode.ts';

/** The manager's events that divide its turn between rounds, or end it. */
const MILESTONES: HookEvent['kind'][] = ['spawn', 'waited', 'stop', 'interrupt', 'session-end'];

function reading(role: AgentRole, round: number | null, transcript: string | null | undefined): Used[] {
  const usage = transcript ? turnUsage(transcript) : undefined;
  return usage ? [{ type: 'used', role, round, ...usage }] : [];
}

/** The round that the manager's turn is about just now. */
function roundOf(run: Run, turn: string | undefined): number | null {
  if (run.sealed && run.sealed.turn.id === turn) return nextRoundNumber(run);
  return run.round && run.round.turn.id === turn && !run.finalAudit ? run.round.n : null;
}

function ofSubagent(run: Run, event: HookEvent): Used[] {
  if (event.kind !== 'agent-stop' || run.turn?.session !== event.session) return [];
  const round = roundOf(run, run.turn.id);
  if (event.role === 'executor' || event.role === 'reviewer') return reading(event.role, round, event.ownTranscript);
  // Any other subagent works for the manager, and within its time.
  return reading('manager', round, event.ownTranscript).map((used) => ({ ...used, seconds: 0 }));
}

function ofManager(run: Run, event: HookEvent): Used[] {
  if (!MILESTONES.includes(event.kind) || (event.kind === 'session-end' && !isUnfinished(run))) return [];
  const [own] = reading('manager', null, event.transcript);
  const turn = own?.turn ?? event.turn;
  if (!run.roundTurns.includes(turn) && !(runnerMode() && isUnfinished(run))) return [];
  // No event tells of the end of an executor that was cut short.
  const cut = run.round?.verdict === 'interrupted' && run.round.turn.id === turn ? run.round : undefined;
  return [
    ...(own ? [{ ...own, round: roundOf(run, turn) }] : []),
    ...reading('executor', cut?.n ?? null, cut?.transcript),
  ];
}

export async function meter(project: Project, event: HookEvent): Promise<void> {
  const run = project.store.latest();
  const readings = run ? (event.agent ? ofSubagent : ofManager)(run, event) : [];
  if (run && readings.length > 0) await project.store.record(run.id, ...readings);
}
