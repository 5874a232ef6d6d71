import { hasStep, parseExit } from '../../config/contract.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { CONTRACT_FILE } from '../../hosts/layout.ts';
import { isAtWork, type Run, runningRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { readNext, removeNext } from '../../project/state-folder.ts';
import { InputError } from '../../system/errors.ts';
import type { ExitFacts } from '../decide/gate.ts';
import { deliverNews, drives, untoldNotes } from '../news.ts';
import { NOTICE } from '../notices.ts';
import { afterPendingStart } from './pending-start.ts';
import { exposure, sweepAfter } from './planted.ts';
import { runnerMode } from './runner-mode.ts';
import { type Session, sessionOf } from './session.ts';
import { endTurn } from './turn-end.ts';

/** Reads the manager's `stop:` and removes it, so that it speaks for this turn only. What cannot be read is never `done`. */
export function takeExit(project: Project): Pick<ExitFacts, 'exit' | 'exitProblem'> {
  let found: Pick<ExitFacts, 'exit' | 'exitProblem'>;
  try {
    const text = readNext(project.cwd);
    const exit = text === undefined ? undefined : parseExit(text);
    if (text === undefined || (!exit && hasStep(text))) return {};
    found = exit ? { exit } : { exitProblem: `${CONTRACT_FILE} has neither \`stop:\` nor \`step:\`.` };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    found = { exitProblem: error.message };
  }
  removeNext(project.cwd);
  return found;
}

export async function onStop(
  project: Project,
  host: Host,
  event: EventOf<'stop'>,
  session = sessionOf(project, host, event),
): Promise<Answer> {
  const current = await afterPendingStart(project, event);
  // With no run to pause, the question of an unattended manager is left for `run` to put on record.
  if (!current && runnerMode()) return {};
  const exit = takeExit(project);
  if (!current) return exit.exit?.stop === 'done' && !project.store.latest() ? { notice: NOTICE.noRound } : {};

  // The host begins another turn when that agent ends.
  if (event.background?.some((agent) => isAtWork(current, agent)) && (exit.exit?.stop ?? 'done') === 'done') return {};

  // A note that came at the last moment must not be lost to a run that completes without anyone reading it.
  const finishing = current.status === 'open' && !runningRound(current) && (exit.exit?.stop ?? 'done') === 'done';
  const noteWaits =
    finishing && drives(current, event.session) && untoldNotes(current).some(({ round }) => round === null);
  const sendsBack = noteWaits && !runnerMode() && (exit.exit !== undefined || current.roundTurns.includes(event.turn));
  const news = await deliverNews(project, event.session, sendsBack);
  if (sendsBack) return { notice: news.notice, refuse: news.context };
  // Under `run`, the next manager gets it.
  const answer = host.isPlanning(event) || noteWaits ? {} : await gate(session, host, event, current, exit);
  if (!answer.refuse) await endTurn(project, event.session);
  // Only the news's first line: a reason to go on says what to do next, and the rest would contradict it.
  return combine({ notice: news.notice, context: news.context?.split('\n')[0] }, answer);
}

async function gate(
  session: Session,
  host: Host,
  event: EventOf<'stop'>,
  run: Run,
  exit: Partial<ExitFacts>,
): Promise<Answer> {
  const { project } = session;
  const { finish } = await import('../round.ts');
  // What is there before the final audit may be the user's own.
  const isExposed = exposure(project, host, event) !== undefined;
  const work = finish(session, run, ({ reviewer }) => ({
    ...exit,
    reviewerAtWork: Boolean(reviewer?.transcript && !host.transcripts.turnHasEnded(reviewer.transcript)),
  }));
  return isExposed ? work : sweepAfter(project, host, work);
}
