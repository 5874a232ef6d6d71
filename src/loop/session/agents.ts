// A host's subagent events, as the loop's verbs.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NO_ROUND } from '../../../templates/executor.ts';
import { REFUSAL } from '../../../templates/manager.ts';
import { NO_REVIEW } from '../../../templates/reviewer.ts';
import { executorCaches } from '../../audit/execute/packages.ts';
import type { Contract } from '../../config/contract.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import { type HostName, roleFileOf } from '../../hosts/layout.ts';
import { type Project, unfinishedRun } from '../../journal/project.ts';
import { isRetry, type Run, runningRound } from '../../journal/state.ts';
import { endReview, sealReview, startReview } from '../review.ts';
import { audit, open, seal, start } from '../round.ts';
import { hostOf, sessionOf } from './host.ts';
import { keepScreenshots } from './screenshots.ts';

function refuseIfExposed(project: Project, event: EventOf<'spawn'>): Answer | undefined {
  const problem = hostOf(event).exposure(project, event);
  return problem ? { refuse: REFUSAL.badSetup(problem), notice: `[lh] No round can start. ${problem}` } : undefined;
}

export async function spawnExecutor(project: Project, event: EventOf<'spawn'>, contract: Contract): Promise<Answer> {
  const exposed = refuseIfExposed(project, event);
  if (exposed) return exposed;
  const host = hostOf(event);
  const session = host.session(project, event);
  const { run, answer } = await open(session, contract);
  if (!run || answer.refuse) return answer;
  const { name, input } = host.freshSpawn(event.call, executorRole(project, event.host, run));
  const sealed = await host.sweepAfter(project, seal(session, run, contract, name));
  return combine(answer, sealed.refuse ? sealed : { input });
}

function executorRole(project: Project, host: HostName, run: Run): 'executor' | 'retry' {
  return isRetry(run) && existsSync(join(project.root, roleFileOf(host, 'retry'))) ? 'retry' : 'executor';
}

export async function spawnReviewer(project: Project, event: EventOf<'spawn'>): Promise<Answer> {
  const exposed = refuseIfExposed(project, event);
  if (exposed) return exposed;
  const { name, input } = hostOf(event).freshSpawn(event.call, 'reviewer');
  const sealed = await sealReview(sessionOf(project, event), name);
  return sealed.refuse ? sealed : { input };
}

export async function onAgentStart(project: Project, event: EventOf<'agent-start'>, agent: string): Promise<Answer> {
  const { role, transcript } = event;
  const run = unfinishedRun(project);
  if (role === 'reviewer') return run ? startReview(project, run, agent, transcript) : { context: NO_REVIEW };
  if (!run) return { context: NO_ROUND };
  const caches = executorCaches(project, hostOf(event).reachesOut(project, transcript));
  return start(sessionOf(project, event), run, { agent, transcript, caches });
}

export async function onAgentStop(project: Project, event: EventOf<'agent-stop'>, run: Run): Promise<Answer> {
  const { agent, message } = event;
  const host = hostOf(event);
  if (agent === runningRound(run)?.agent) {
    return host.sweepAfter(project, audit(sessionOf(project, event), run, agent, message));
  }
  if (agent !== run.reviewer?.agent) return {};
  const screenshots = await keepScreenshots(host, run.reviewer.transcript, project.store.logs(run.id));
  return host.sweepAfter(
    project,
    endReview(project, run, run.reviewer, message, screenshots).then(() => ({})),
  );
}
