import { setTimeout as sleep } from 'node:timers/promises';
import type { Origin } from '../../hosts/events.ts';
import type { Run } from '../../journal/state.ts';
import { type Project, unfinishedRun } from '../../project/project.ts';
import { awake } from '../../system/clock.ts';

const START_PATIENCE_MS = 8000;

/**
 * The run, once a contract sealed in this turn has had time to start its round. The root's next hook races
 * SubagentStart, and nothing at all is heard of a spawn that Codex rejected.
 */
export async function afterPendingStart(project: Project, origin: Origin): Promise<Run | null> {
  const giveUp = awake.now() + START_PATIENCE_MS;
  for (;;) {
    const run = unfinishedRun(project);
    if (run?.sealed?.turn.id !== origin.turn || awake.now() > giveUp) return run;
    await sleep(25);
  }
}
