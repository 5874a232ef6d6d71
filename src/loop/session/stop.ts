import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { isAtWork, type Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { deliverNews } from '../news.ts';
import { NOTICE } from '../notices.ts';
import { type ManagersExit, meansToFinish, takeExit } from './next-file.ts';
import { afterPendingStart } from './pending-start.ts';
import { sweepAfter } from './planted.ts';
import { sessionOf } from './session.ts';
import { endTurn, noteWaits } from './turn-end.ts';

export async function onStop(project: Project, host: Host, event: EventOf<'stop'>): Promise<Answer> {
  const run = await afterPendingStart(project, event);
  const exit = takeExit(project);
  if (!run) return exit.exit?.stop === 'done' && !project.store.latest() ? { notice: NOTICE.noRound } : {};

  // The host begins another turn when that agent ends.
  if (event.background?.some((agent) => isAtWork(run, agent)) && meansToFinish(exit)) return {};

  const hasNote = noteWaits(run, event.session, exit);
  const sendsBack = hasNote && (exit.exit !== undefined || run.roundTurns.includes(event.turn));
  const news = await deliverNews(project, event.session, sendsBack);
  if (sendsBack) return { notice: news.notice, refuse: news.context };
  const answer = host.isPlanning(event) || hasNote ? {} : await gate(project, host, event, run, exit);
  if (!answer.refuse) await endTurn(project, event.session);
  // Only the news's first line: a reason to go on says what to do next, and the rest would contradict it.
  return combine({ notice: news.notice, context: news.context?.split('\n')[0] }, answer);
}

async function gate(
  project: Project,
  host: Host,
  event: EventOf<'stop'>,
  run: Run,
  exit: ManagersExit,
): Promise<Answer> {
  const { finish } = await import('../round.ts');
  // What is there before the final audit may be the user's own.
  const isExposed = host.exposure(project, event) !== undefined;
  const work = finish(sessionOf(project, host, event), run, ({ reviewer }) => ({
    ...exit,
    reviewerAtWork: Boolean(reviewer?.transcript && !host.transcripts.turnHasEnded(reviewer.transcript)),
  }));
  return isExposed ? work : sweepAfter(project, host, work);
}
