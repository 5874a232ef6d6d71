import { investigated } from '../../../templates/executor.ts';
import { rememberedFor } from '../../../templates/experience.ts';
import { evidenceOf, findingsOf, noteNews } from '../../../templates/manager.ts';
import { commitStyle, recap, SITUATION } from '../../../templates/recap.ts';
import { HALF_RESTORED } from '../../../templates/rollback.ts';
import { readPolicy } from '../../config/policy.ts';
import { recentSubjects } from '../../git/commits.ts';
import { snapshot } from '../../git/snapshot.ts';
import { type Change, changesBetween } from '../../git/trees.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import { interruption, sessionEnded } from '../../journal/round-end.ts';
import { followUpsWithQuestions, type Run, runningRound, unsettledRound } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { logsPath, unfinishedRun } from '../../project/project.ts';
import { describeChanges } from '../../report/describe.ts';
import { viewOfPlan } from '../../report/plan.ts';
import { lines } from '../../system/text.ts';
import { setbackOf } from '../brief.ts';
import { NOTICE } from '../notices.ts';
import { type Session, sessionOf } from './session.ts';

function latestSetback(run: Run, logs: string): string | undefined {
  const failures = run.finalAudit?.failures ?? [];
  if (failures.length > 0) return SITUATION.finalAuditFailed(evidenceOf(failures, logs, 700));
  const vetoed = run.review?.verdict === 'fail' && run.review.tree === (run.finalAudit ?? run.base).tree;
  return vetoed ? SITUATION.vetoed(findingsOf(run.review?.findings ?? [])) : setbackOf(unsettledRound(run), logs);
}

export function recapOf(run: Run, session: string, moved: Change[], logs: string): string {
  const live = runningRound(run);
  return recap({
    goal: run.goal,
    earlier: run.earlier,
    request: run.request,
    followUps: followUpsWithQuestions(run),
    done: run.criteria
      .filter(({ kind }) => kind === 'done')
      .map(({ id, text, byUser }) => `${id}${byUser ? " (the user's own)" : ''}: ${text}`),
    verified: run.verified,
    passes: run.passes,
    plan: viewOfPlan(run),
    setback: latestSetback(run, logs),
    moved: moved.length > 0 ? describeChanges(moved, moved.length, (path) => path, 6) : '',
    situation: [
      ...(run.pause ? [SITUATION.paused(run.pause.why)] : []),
      ...(live ? [SITUATION.live(live.n, live.turn.session === session)] : []),
      ...(run.reviewDue ? [SITUATION.reviewDue] : []),
    ],
  });
}

/** All that a manager with no history needs to know of the run. */
export async function recapFor({ project, turn }: Session, run: Run): Promise<string> {
  const { tree } = await snapshot(project.repo, run.base.tree);
  const moved = (await changesBetween(project.repo, run.base.tree, tree)).filter(
    ({ path }) => !run.byproducts.includes(path),
  );
  // The manager that was told of these planned no round with them. The rest come with the news.
  const waitingNotes = run.notes.filter(({ told, round }) => told && round === null);
  return lines(
    recapOf(run, turn.session, moved, logsPath(project, run)),
    rememberedFor('manager', run.remembered),
    run.round?.verdict === 'reported' && investigated(run.answers.slice(-1)),
    ...waitingNotes.map(({ text }) => noteNews(text)),
  );
}

const SUBJECTS_SHOWN = 5;

/** A manager needs this for its first contract, which comes before any other word from the kit. */
export const commitStyleOf = async ({ repo }: Project): Promise<string | undefined> =>
  commitStyle(await recentSubjects(repo, 'HEAD', SUBJECTS_SHOWN));

/** A new, resumed or compacted root gets the run back. */
export async function onSessionStart(project: Project, host: Host, event: EventOf<'session-start'>): Promise<Answer> {
  const current = unfinishedRun(project);
  const style = await commitStyleOf(project);
  if (!current) {
    const { problem } = readPolicy(project.root);
    return { context: style, notice: problem && !event.compacted ? NOTICE.badPolicy(problem) : undefined };
  }
  const { run } = await project.store.update(current.id, (now) => {
    // Where the host's process cannot be watched, a session that starts again is the sign that it had ended.
    const { turn, auditor } = runningRound(now) ?? {};
    const restarted = !event.compacted && turn?.session === event.session && turn.host === null && !auditor;
    return { events: restarted ? interruption(now, sessionEnded(host.name)) : [] };
  });
  return {
    context: lines(await recapFor(sessionOf(project, host, event), run), style),
    notice: event.compacted ? undefined : run.restoring ? HALF_RESTORED.notice : NOTICE.unfinished(run),
  };
}
