// A round's deadline is a time of day, since many processes judge by it. Sleep moves it on.
import { setTimeout as pause } from 'node:timers/promises';
import type { RunEvent } from '../journal/events.ts';
import { type Run, runningRound } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { awake, type Sleep } from '../system/clock.ts';
import { isAlive } from '../system/liveness.ts';

/** Two witnesses of one sleep differ by their ticks. */
const LEAST_MS = 2000;
/** How long after waking a witness may take to put the sleep on record. */
const WITNESS_MS = 5000;

/** The part of a sleep that the executor has not been given back yet. An audit's time is given back whole. */
export function creditSleep(run: Run, sleep: Sleep): RunEvent[] {
  const round = runningRound(run);
  if (!round || round.auditor) return [];
  const from = Math.max(sleep.from, round.creditedUntil ?? Date.parse(round.startedAt));
  return sleep.to - from < LEAST_MS ? [] : [{ type: 'slept', from, to: sleep.to }];
}

/** Puts each sleep on record, for as long as this process lives. */
export function witnessSleep(project: Project, onFault: (error: unknown) => void): void {
  const record = async (sleep: Sleep) => {
    const run = project.store.latest();
    if (run && runningRound(run)) await project.store.update(run.id, (now) => ({ events: creditSleep(now, sleep) }));
  };
  awake.onWake((sleep) => void record(sleep).catch(onFault));
}

/**
 * The latest run, with a deadline that `now` may be judged by. All processes wake together, so a round that seems
 * overdue may only be waiting for its witness. With none, it is overdue a moment later.
 */
export async function runAsOf(project: Project, now: number, patienceMs = WITNESS_MS): Promise<Run | null> {
  for (; ; await pause(50)) {
    const run = project.store.latest();
    const round = runningRound(run);
    if (!round || round.auditor || now <= round.deadline || awake.sinceSleep() > patienceMs) return run;
    if (round.turn.host && !isAlive(round.turn.host)) return run;
  }
}
