import { closeAgents, stillRunning } from '../../../templates/manager.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { unfinishedRun } from '../../project/project.ts';
import { afterPendingStart } from './pending-start.ts';

const SLACK_MS = 1000;
const AUDIT_WAIT_MS = 600_000;

/** A wait returns as soon as its agent ends, so a long one costs nothing and saves a model request every 30 s. */
export async function onWait(project: Project, host: Host, event: EventOf<'wait'>): Promise<Answer> {
  const round = runningRound(await afterPendingStart(project, event));
  if (round?.turn.session !== event.session) return {};
  const left = round.deadline - Date.now() + SLACK_MS;
  return { input: host.waitFor?.(event.call, round.auditor ? Math.max(left, AUDIT_WAIT_MS) : left, project.cwd) };
}

export function onWaited(project: Project, event: EventOf<'waited'>): Answer {
  const run = unfinishedRun(project);
  const round = runningRound(run);
  if (round) return round.turn.session === event.session ? { context: stillRunning(round.n) } : {};
  const open = event.leftOpen.filter((agent) => run?.spent.includes(agent));
  return open.length > 0 ? { context: closeAgents(open) } : {};
}
