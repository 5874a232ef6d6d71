import { keep } from '../../git/checkpoints.ts';
import { currentBranch } from '../../git/repository.ts';
import { sameApartFrom } from '../../git/trees.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/codex/events.ts';
import { latestTurn, turnHasEnded } from '../../hosts/codex/transcript.ts';
import { parseExit } from '../../run/input/contract.ts';
import type { Project } from '../../run/project.ts';
import { forgetPrompts } from '../../run/prompts.ts';
import { isUnfinished, type Run, runningRound } from '../../run/state.ts';
import { readNext, removeNext } from '../../run/state-folder.ts';
import { InputError } from '../../system/errors.ts';
import { NOTHING } from '../decide/decision.ts';
import { approachGate, overtaken, passGate, type StopFacts } from '../decide/gate.ts';
import { carriedFlags, finalRules } from '../decide/rules.ts';
import { NOTICE } from '../notices.ts';
import { deliverNews, untoldNotes } from './news.ts';
import { runnerMode } from './runner-mode.ts';
import { afterPendingStart, auditorOf, logsPath, turnOf } from './turn.ts';
import { endTurn } from './turn-end.ts';

/** Reads the manager's `stop:` and removes it, so that it speaks for this turn only. */
export function takeExit(project: Project): Pick<StopFacts, 'exit' | 'exitProblem'> {
  let text: string | undefined;
  try {
    text = readNext(project.cwd);
    const exit = text === undefined ? undefined : parseExit(text);
    if (exit) removeNext(project.cwd);
    return { exit };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A file that cannot even be opened asks for nothing.
    if (text === undefined) return {};
    removeNext(project.cwd);
    return { exitProblem: error.message };
  }
}

export async function onStop(project: Project, event: EventOf<'stop'>): Promise<Answer> {
  const current = await afterPendingStart(project, event);
  const exit = takeExit(project);
  if (!current) return exit.exit?.stop === 'done' && !project.store.latest() ? { notice: NOTICE.noRound } : {};

  const news = await deliverNews(project, event.session);
  const planning = event.transcript !== null && latestTurn(event.transcript)?.planning;
  // A note that came at the last moment must not be lost to a run that completes without anyone reading it.
  const finishing = current.status === 'open' && !runningRound(current) && (exit.exit?.stop ?? 'done') === 'done';
  const noteWaits = finishing && news.context !== undefined && untoldNotes(current).some(({ round }) => round === null);
  if (noteWaits && !runnerMode() && (exit.exit || current.roundTurns.includes(event.turn))) {
    return { notice: news.notice, refuse: news.context };
  }
  // Under `run`, the next manager gets it.
  const answer = planning || noteWaits ? {} : await gate(project, event, current, exit);
  if (!answer.refuse) await endTurn(project, event.session);
  // Only the news's first line: a reason to go on says what to do next, and the rest would contradict it.
  return combine({ notice: news.notice, context: news.context?.split('\n')[0] }, answer);
}

async function gate(project: Project, event: EventOf<'stop'>, current: Run, exit: Partial<StopFacts>): Promise<Answer> {
  const { repo, store } = project;
  const branch = await currentBranch(repo);
  const approach = await store.update(current.id, (run) => {
    const reviewerAtWork = Boolean(run.reviewer?.transcript && !turnHasEnded(run.reviewer.transcript));
    const facts = {
      ...exit,
      turn: turnOf(project, event),
      branch,
      reviewerAtWork,
      unattended: runnerMode() !== undefined,
    };
    return isUnfinished(run) ? approachGate(run, facts) : { ...NOTHING, audit: undefined };
  });
  if (!approach.audit) return approach.answer;

  const { run } = approach;
  const { audit } = await import('../../audit/audit.ts');
  const result = await audit(auditorOf(project, run.id, event.transcript, event.turn), finalRules(run));
  const { tree } = result;
  const facts = {
    audit: { ...result, flags: [...carriedFlags(run), ...result.flags] },
    checkpoint:
      tree === run.base.tree
        ? { tree, commit: run.base.commit }
        : await keep(repo, tree, { run: run.id, label: 'final', parent: run.base.commit }),
    reviewIsCurrent: run.review !== null && (await sameApartFrom(repo, run.review.tree, tree, run.byproducts)),
    logs: logsPath(project, run),
    hasHadItsRound: runnerMode() !== undefined && run.round?.turn.id === event.turn,
  };
  const verdict = await store.update(run.id, (now) =>
    now.updatedAt === run.updatedAt ? passGate(now, facts) : overtaken(now),
  );
  if (verdict.run.status === 'complete') {
    removeNext(project.cwd);
    forgetPrompts(repo.privateDir, event.session);
  }
  return verdict.answer;
}
