// A host's subagent events, as the loop's verbs.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NO_ROUND } from '../../../templates/executor.ts';
import { REFUSAL } from '../../../templates/manager.ts';
import { NO_REVIEW } from '../../../templates/reviewer.ts';
import type { Contract } from '../../config/contract.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { type HostName, roleFileOf } from '../../hosts/layout.ts';
import { isRetry, type Run, runningRound } from '../../journal/state.ts';
import { type Project, unfinishedRun } from '../../project/project.ts';
import { meansOf } from '../brief.ts';
import { auditIfLast } from '../final-audit.ts';
import { endReview, sealReview, startReview } from '../review.ts';
import { audit, open, seal, start } from '../round.ts';
import { handOverEnvironment } from '../tools/in-session.ts';
import { sweepAfter } from './planted.ts';
import { keepScreenshots } from './screenshots.ts';
import { sessionOf } from './session.ts';

function refuseIfExposed(project: Project, host: Host, event: EventOf<'spawn'>): Answer | undefined {
  const problem = host.exposure(project, event);
  return problem ? { refuse: REFUSAL.badSetup(problem), notice: `[lh] No round can start. ${problem}` } : undefined;
}

export async function spawnExecutor(
  project: Project,
  host: Host,
  event: EventOf<'spawn'>,
  contract: Contract,
): Promise<Answer> {
  const exposed = refuseIfExposed(project, host, event);
  if (exposed) return exposed;
  const session = sessionOf(project, host, event);
  const { run, answer } = await open(session, contract);
  if (!run || answer.refuse) return answer;
  const { name, input } = host.freshSpawn(event.call, executorRole(project, host.name, run));
  const sealed = await sweepAfter(project, host, seal(session, run, contract, name));
  if (!sealed.refuse) await handOverEnvironment(project, event.session);
  return combine(answer, sealed.refuse ? sealed : { input });
}

function executorRole(project: Project, host: HostName, run: Run): 'executor' | 'retry' {
  return isRetry(run) && existsSync(join(project.root, roleFileOf(host, 'retry'))) ? 'retry' : 'executor';
}

export async function spawnReviewer(project: Project, host: Host, event: EventOf<'spawn'>): Promise<Answer> {
  const exposed = refuseIfExposed(project, host, event);
  if (exposed) return exposed;
  const { name, input } = host.freshSpawn(event.call, 'reviewer');
  const sealed = await sealReview(sessionOf(project, host, event), name);
  return sealed.refuse ? sealed : { input };
}

export async function onAgentStart(
  project: Project,
  host: Host,
  event: EventOf<'agent-start'>,
  agent: string,
): Promise<Answer> {
  const { role, transcript } = event;
  const run = unfinishedRun(project);
  if (role === 'reviewer') return run ? startReview(project, run, agent, transcript) : { context: NO_REVIEW };
  if (!run) return { context: NO_ROUND };
  const means = meansOf(project, host.reachesOut(project, transcript), true);
  return start(sessionOf(project, host, event), run, { agent, transcript, means });
}

export async function onAgentStop(
  project: Project,
  host: Host,
  event: EventOf<'agent-stop'>,
  run: Run,
): Promise<Answer> {
  const { agent, message } = event;
  if (agent === runningRound(run)?.agent) {
    const session = sessionOf(project, host, event);
    const audited = audit(session, run, agent, message);
    return sweepAfter(
      project,
      host,
      audited.then((answer) => auditIfLast(session, run).then(() => answer)),
    );
  }
  if (agent !== run.reviewer?.agent) return {};
  const screenshots = await keepScreenshots(host, run.reviewer.transcript, project.store.logs(run.id));
  return sweepAfter(
    project,
    host,
    endReview(project, run, run.reviewer, message, screenshots).then(() => ({})),
  );
}
