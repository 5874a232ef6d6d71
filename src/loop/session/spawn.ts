import { NO_SPAWNS } from '../../../templates/executor.ts';
import { REFUSAL } from '../../../templates/manager.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { isAtWork, type Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { unfinishedRun } from '../../project/project.ts';
import { readContract } from './next-file.ts';
import { afterPendingStart } from './pending-start.ts';

const agents = () => import('./agents.ts');

function belongsToRun(run: Run | null, agent: string): boolean {
  return run !== null && (isAtWork(run, agent) || run.spent.includes(agent));
}

/** Decides what a spawn is: an executor, a reviewer, or none of the kit's business. */
export async function onSpawn(project: Project, host: Host, event: EventOf<'spawn'>): Promise<Answer> {
  const { role, agent } = event;
  if (agent) {
    const ours = role === 'executor' || role === 'reviewer' || belongsToRun(project.store.latest(), agent);
    return ours ? { refuse: NO_SPAWNS } : {};
  }
  if (role === 'explorer') return {};
  if (role === 'reviewer') return (await agents()).spawnReviewer(project, host, event);

  // A second spawn straight after the first must not find the contract that the first is about to take.
  await afterPendingStart(project, event);
  const { contract, refuse } = readContract(project);
  if (refuse) return { refuse };
  if (!contract) {
    if (role === 'executor') return { refuse: REFUSAL.noContract };
    const run = unfinishedRun(project);
    return run?.reviewDue && run.roundTurns.includes(event.turn)
      ? (await agents()).spawnReviewer(project, host, event)
      : {};
  }
  if (host.isPlanning(event)) return { refuse: REFUSAL.planning };
  return (await agents()).spawnExecutor(project, host, event, contract);
}

/** A follow-up would give an agent more work with no contract, or put words in a reviewer's ear. */
export function onMessage(project: Project, { target }: EventOf<'message'>): Answer {
  const run = project.store.latest();
  return run && [run.reviewer?.agent, ...run.spent].includes(target) ? { refuse: REFUSAL.spentAgent } : {};
}
