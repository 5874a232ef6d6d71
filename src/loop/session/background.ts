// In Claude Code a spawn waits for its agent, until the user sends that to the background.

import { setTimeout as sleep } from 'node:timers/promises';
import { inBackground } from '../../../templates/manager.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { isUnfinished, runningRound } from '../../journal/state.ts';
import { type Project, unfinishedRun } from '../../project/project.ts';
import { closeDeadRound } from '../../recovery/dead-rounds.ts';
import { sessionOf } from './session.ts';

const LOOKS = 40;

/** Why an agent ended unaudited is only in its transcript, which may be written a moment after its spawn returns. */
export async function onReturned(project: Project, event: EventOf<'returned'>): Promise<Answer> {
  const isAwaited = () => {
    const run = unfinishedRun(project);
    if (run?.turn?.session !== event.session) return false;
    return Boolean(event.role === 'executor' ? runningRound(run) : event.role === 'reviewer' && run.reviewer);
  };
  if (event.inBackground) return isAwaited() ? { context: inBackground } : {};
  for (let look = 0; look < LOOKS && isAwaited(); look++) {
    await sleep(50);
    await closeDeadRound(project);
  }
  return {};
}

/** The manager's turn goes on under a new id, and must meet the gate like the one that it continues. */
export async function onWoken(project: Project, host: Host, event: EventOf<'woken'>): Promise<Answer> {
  const run = unfinishedRun(project);
  if (run?.turn?.session !== event.session || run.roundTurns.includes(event.turn)) return {};
  const { turn } = sessionOf(project, host, event);
  await project.store.update(run.id, (now) => ({ events: isUnfinished(now) ? [{ type: 'joined', turn }] : [] }));
  return {};
}
