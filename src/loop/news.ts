// What the manager has yet to be told: verdicts, reviews, rollbacks and the user's notes.
import { evidenceOf, findingsOf, GATE, noteNews, passNews, reviewNews, verdictNews } from '../../templates/manager.ts';
import { planNews } from '../../templates/plan.ts';
import { rollbackNews } from '../../templates/rollback.ts';
import { type Answer, combine } from '../hosts/answer.ts';
import { type Audit, checksIn } from '../journal/results.ts';
import { isUnfinished, type Note, type Round, type Run, roundList } from '../journal/state.ts';
import { logsPath, type Project } from '../project/project.ts';
import { describeChanges, describeOutcome } from '../report/describe.ts';
import { viewOfPlan } from '../report/plan.ts';
import { clip, lines } from '../system/text.ts';
import { type Decision, NOTHING } from './decide/decision.ts';
import { missingWaivers } from './decide/verdict.ts';
import { NOTICE, planLine, verdictNotice } from './notices.ts';

export const untoldNotes = (run: Run): Note[] => (isUnfinished(run) ? run.notes.filter(({ told }) => !told) : []);

export const hasNews = (run: Run): boolean => run.undelivered.length > 0 || untoldNotes(run).length > 0;

function whatPassed(audit: Audit): string {
  const counted = checksIn(audit).some(({ tests }) => tests) ? checksIn(audit) : audit.results;
  const tests = [...new Map(counted.map(({ log, tests }) => [log, tests?.passed ?? 0])).values()];
  return passNews({
    outcome: describeOutcome(audit),
    tests: tests.reduce((sum, passed) => sum + passed, 0),
    files: describeChanges(audit.changes, audit.changed, (path) => path, 5),
    facts: audit.facts ?? [],
  });
}

/** Why a round did not pass, for a model. */
export function whyNotPassed(round: Round, logs: string, budget?: number): string {
  if (round.verdict === 'fail' && round.audit) return evidenceOf(round.audit.failures, logs, budget);
  return lines(...round.reasons.map((reason) => `- ${clip(reason, 600)}`));
}

function moveAfter({ reviewDue, review }: Run, final: Audit, logs: string): string {
  if (review?.verdict === 'fail' && review.tree === final.tree) return GATE.vetoed(findingsOf(review.findings));
  if (final.failures.length > 0) return GATE.auditFailed(evidenceOf(final.failures, logs, 750), missingWaivers(final));
  if (final.cannotRun) return GATE.finishing(final.cannotRun);
  return reviewDue ? GATE.askReview(describeOutcome(final)) : GATE.finishing(describeOutcome(final));
}

function aboutRound(run: Run, round: Round, logs: string): Answer {
  const { n, verdict, audit, flags } = round;
  const plan = verdict === 'pass' ? viewOfPlan(run) : undefined;
  const context = verdictNews({
    ...{ n, verdict, flags },
    detail:
      verdict === 'pass' && audit
        ? lines(whatPassed(audit), plan && planNews(plan, round.closes ?? []))
        : whyNotPassed(round, logs),
    waivers: verdict === 'fail' && audit ? missingWaivers(audit) : [],
    reviewDue: run.reviewDue?.scope === 'round',
    pausedFor: run.pause?.why,
    afterFinalAudit: verdict === 'pass' && run.finalAudit ? moveAfter(run, run.finalAudit, logs) : undefined,
  });
  const final = verdict === 'pass' && run.reviewDue?.scope === 'final' && NOTICE.reviewNext;
  return { context, notice: lines(verdictNotice(round), plan && planLine(run), final) };
}

function aboutRollback(run: Run): string | undefined {
  const { undelivered, rollback } = run;
  if (!rollback || !undelivered.includes('rollback')) return undefined;
  const inWords = (rounds: number[]) => (rounds.length > 0 ? roundList(rounds) : '');
  const plan = viewOfPlan(run);
  return lines(
    rollbackNews(rollback.to, inWords(rollback.dropped), inWords(rollback.regained)),
    plan && planNews(plan, []),
  );
}

function newsOf(run: Run, logs: string): Answer {
  const { undelivered, round, review } = run;
  const notes = untoldNotes(run).map(({ text }) => noteNews(text));
  const verdicts = combine(
    undelivered.includes('verdict') && round && round.verdict !== 'running' ? aboutRound(run, round, logs) : {},
    undelivered.includes('review') && review
      ? { context: reviewNews(review), notice: NOTICE.review(review.verdict, review.findings[0]) }
      : {},
  );
  return combine(verdicts, { context: lines(aboutRollback(run), ...notes) });
}

export const drives = ({ turn }: Run, session: string): boolean => turn === null || turn.session === session;

/**
 * Verdicts and notes that this session's manager has not had yet. Each is given once, so the notes are left for later
 * where the answer may not reach the manager.
 */
export async function deliverNews(project: Project, session: string, withNotes = true): Promise<Answer> {
  const shown = (run: Run): Run => (withNotes ? run : { ...run, notes: [] });
  const isDue = (run: Run) => hasNews(shown(run)) && drives(run, session);
  const current = project.store.latest();
  if (!current || !isDue(current)) return {};
  const delivered = { type: 'delivered', notesWait: withNotes ? undefined : true } as const;
  const deliver = (run: Run): Decision =>
    isDue(run) ? { events: [delivered], answer: newsOf(shown(run), logsPath(project, run)) } : NOTHING;
  return (await project.store.update(current.id, deliver)).answer;
}
