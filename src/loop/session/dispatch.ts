import { type Answer, combine } from '../../hosts/answer.ts';
import type { HookEvent } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { recordFault } from '../../project/hook-log.ts';
import type { Project } from '../../project/project.ts';
import { unfinishedRun } from '../../project/project.ts';
import { publishMemory } from '../../project/state-folder.ts';
import { closeDeadRound } from '../../recovery/dead-rounds.ts';
import { isFull } from '../../system/disk.ts';
import { messageOf } from '../../system/errors.ts';
import { lines } from '../../system/text.ts';
import { holdGoal } from '../decide/goal.ts';
import { deliverNews } from '../news.ts';
import { NOTICE } from '../notices.ts';
import { answerFault } from './fault.ts';
import { meter } from './meter.ts';
import { onWait, onWaited } from './wait.ts';
import { watchTurn } from './watcher.ts';

/** Root events whose answer can put words before the manager. */
const CARRIES_NEWS: HookEvent['kind'][] = [
  'session-start',
  'prompt',
  'spawn',
  'wait',
  'waited',
  'returned',
  'woken',
  'message',
  'goal-complete',
];

/** Codex gives these hooks three seconds. */
const HURRIED: HookEvent['kind'][] = ['interrupt', 'session-end'];

/** Answers one loop event. A hook's time is mostly the loading of code, so each event loads only its own. */
export async function handle(project: Project, host: Host, event: HookEvent): Promise<Answer> {
  const began = new Date().toISOString();
  const said = await answerTo(project, host, event).catch((error: unknown) => answerFault(project, event.hook, error));
  // What an agent is refused for may be a write that failed, and Codex does not say why a patch fails.
  const full = said.refuse && isFull(project.cwd) ? NOTICE.diskFull : undefined;
  const answer = combine(said, { notice: full, context: full });
  // The answer depends on neither of these.
  const logged = (error: unknown) => recordFault(project.repo.privateDir, event.hook, messageOf(error));
  await meter(project, host, event).catch(logged);
  const watching = await watchTurn(project, host, event, began).catch(logged);
  // The answer is on record by now, so it must get out even if the copy of that record cannot be written.
  const notice = await publishMemory(project).catch((error: unknown) => {
    recordFault(project.repo.privateDir, event.hook, messageOf(error));
    return NOTICE.unpublished(messageOf(error));
  });
  return combine(answer, { notice: lines(notice ?? undefined, watching?.notice) });
}

async function answerTo(project: Project, host: Host, event: HookEvent): Promise<Answer> {
  if (event.agent) return inSubagent(project, host, event, event.agent);
  await closeDeadRound(project, HURRIED.includes(event.kind) ? 1000 : undefined);
  const answer = await atRoot(project, host, event);
  return CARRIES_NEWS.includes(event.kind) ? combine(await deliverNews(project, event.session), answer) : answer;
}

async function atRoot(project: Project, host: Host, event: HookEvent): Promise<Answer> {
  switch (event.kind) {
    case 'session-start':
      return combine(
        (await import('./protocol-fallback.ts')).protocolFallback(project, host),
        await (await import('./session-start.ts')).onSessionStart(project, host, event),
      );
    case 'prompt':
      return (await import('./turn-start.ts')).onPrompt(project, host, event);
    case 'spawn':
      return (await import('./spawn.ts')).onSpawn(project, host, event);
    case 'wait':
      return onWait(project, host, event);
    case 'waited':
      return onWaited(project, event);
    case 'returned':
      return (await import('./background.ts')).onReturned(project, event);
    case 'woken':
      return (await import('./background.ts')).onWoken(project, host, event);
    case 'message':
      return (await import('./spawn.ts')).onMessage(project, event);
    case 'goal-complete': {
      const run = unfinishedRun(project);
      return run ? (await project.store.update(run.id, holdGoal)).answer : {};
    }
    case 'stop':
      return (await import('./stop.ts')).onStop(project, host, event);
    case 'interrupt':
    case 'session-end':
      return (await import('./turn-end.ts')).onInterrupt(project, host, event);
    default:
      return {};
  }
}

async function inSubagent(project: Project, host: Host, event: HookEvent, agent: string): Promise<Answer> {
  switch (event.kind) {
    case 'spawn':
      return (await import('./spawn.ts')).onSpawn(project, host, event);
    case 'message':
      return (await import('./spawn.ts')).onMessage(project, event);
    case 'agent-compacted': {
      const run = unfinishedRun(project);
      return run ? (await import('./brief-again.ts')).briefAgain(project, host, run, event) : {};
    }
    case 'agent-start':
      if (event.role !== 'executor' && event.role !== 'reviewer') return {};
      return (await import('./agents.ts')).onAgentStart(project, host, event, agent);
    case 'agent-stop': {
      const run = unfinishedRun(project);
      return run ? (await import('./agents.ts')).onAgentStop(project, host, event, run) : {};
    }
    default:
      return {};
  }
}
