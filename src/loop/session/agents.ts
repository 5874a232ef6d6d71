// Codex's subagent events, as the loop's verbs.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { NO_ROUND } from '../../../templates/executor.ts';
import { NO_REVIEW } from '../../../templates/reviewer.ts';
import { executorCaches } from '../../audit/execute/packages.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/codex/events.ts';
import { freshSpawn } from '../../hosts/codex/tools.ts';
import { LAYOUT, ROLE } from '../../hosts/layout.ts';
import type { Contract } from '../../run/input/contract.ts';
import { type Project, unfinishedRun } from '../../run/project.ts';
import { type Run, runningRound, unsettledRound } from '../../run/state.ts';
import { endReview, sealReview, startReview } from '../review.ts';
import { audit, open, seal, start } from '../round.ts';
import { sessionOf } from './codex.ts';
import { refuseIfExposed, sweepAfter } from './planted.ts';
import { keepScreenshots } from './screenshots.ts';

export async function spawnExecutor(project: Project, event: EventOf<'spawn'>, contract: Contract): Promise<Answer> {
  const exposed = refuseIfExposed(project);
  if (exposed) return exposed;
  const session = sessionOf(project, event);
  const { run, answer } = await open(session, contract);
  if (!run || answer.refuse) return answer;
  const { name, input } = freshSpawn(event.call, executorRole(project, run));
  const sealed = await sweepAfter(project, seal(session, run, contract, name));
  return combine(answer, sealed.refuse ? sealed : { input });
}

function executorRole(project: Project, run: Run): 'executor' | 'retry' {
  const wanted = run.counts.failures > 0 || unsettledRound(run)?.verdict === 'fail';
  return wanted && existsSync(join(project.root, LAYOUT.roles, `${ROLE.retry}.toml`)) ? 'retry' : 'executor';
}

export async function spawnReviewer(project: Project, event: EventOf<'spawn'>): Promise<Answer> {
  const exposed = refuseIfExposed(project);
  if (exposed) return exposed;
  const { name, input } = freshSpawn(event.call, 'reviewer');
  const sealed = await sealReview(sessionOf(project, event), name);
  return sealed.refuse ? sealed : { input };
}

export async function onAgentStart(project: Project, event: EventOf<'agent-start'>, agent: string): Promise<Answer> {
  const { role, transcript } = event;
  const run = unfinishedRun(project);
  if (role === 'reviewer') return run ? startReview(project, run, agent, transcript) : { context: NO_REVIEW };
  if (!run) return { context: NO_ROUND };
  return start(sessionOf(project, event), run, { agent, transcript, caches: executorCaches(project, transcript) });
}

export async function onAgentStop(project: Project, event: EventOf<'agent-stop'>, run: Run): Promise<Answer> {
  const { agent, message } = event;
  if (agent === runningRound(run)?.agent) {
    return sweepAfter(project, audit(sessionOf(project, event), run, agent, message));
  }
  if (agent !== run.reviewer?.agent) return {};
  const screenshots = await keepScreenshots(run.reviewer.transcript, project.store.logs(run.id));
  return sweepAfter(
    project,
    endReview(project, run, run.reviewer, message, screenshots).then(() => ({})),
  );
}
