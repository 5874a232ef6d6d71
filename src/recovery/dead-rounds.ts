import { turnHasEnded } from '../hosts/codex/transcript.ts';
import type { RunEvent } from '../run/journal/events.ts';
import { fold } from '../run/journal/fold.ts';
import type { History } from '../run/journal/store.ts';
import type { Project } from '../run/project.ts';
import { closeRound, interruption, timeOut } from '../run/round-end.ts';
import { type Round, type Run, runningRound } from '../run/state.ts';
import { isAlive } from '../system/liveness.ts';

/** What can be seen of a running round from outside it. */
export interface Signs {
  now: number;
  auditAlive: boolean;
  hostGone: boolean;
  executorEnded: boolean;
}

function signsOf({ auditor, turn, transcript }: Round): Signs {
  return {
    now: Date.now(),
    auditAlive: auditor !== null && isAlive(auditor),
    hostGone: turn.host !== null && !isAlive(turn.host),
    executorEnded: transcript !== null && turnHasEnded(transcript),
  };
}

/** Closes a running round that can no longer reach a verdict. Codex sends no event for any of these ends. */
export function closeIfDead(run: Run, signs: Signs): RunEvent[] {
  const round = runningRound(run);
  if (!round || signs.auditAlive) return [];
  if (signs.hostGone) return interruption(run, 'its Codex session ended');
  if (round.auditor)
    return closeRound(run, { verdict: 'interrupted', reasons: ['its audit was cut short'], strike: true });
  if (signs.now > round.deadline) return timeOut(run);
  if (!signs.executorEnded) return [];
  return closeRound(run, { verdict: 'interrupted', reasons: ['the executor failed or was stopped'], strike: true });
}

export function overdueEvents(run: Run): RunEvent[] {
  const round = runningRound(run);
  return round ? closeIfDead(run, signsOf(round)) : [];
}

/** After this, a round that is still running is live. */
export async function closeDeadRound(project: Project): Promise<void> {
  const run = project.store.latest();
  if (run && overdueEvents(run).length > 0)
    await project.store.update(run.id, (now) => ({ events: overdueEvents(now) }));
}

/** A run's history as it stands now: a round whose session died shows as interrupted, though no hook has said so. */
export function currentHistory(project: Project, id: string): History {
  const { run: recorded, rounds, entries } = project.store.history(id);
  const at = new Date().toISOString();
  const run = overdueEvents(recorded).reduce((state, event) => fold(state, { ...event, at }), recorded);
  return { run, entries, rounds: run.round ? [...rounds.slice(0, -1), run.round] : [] };
}
