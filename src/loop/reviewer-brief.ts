import { type Closing, itemsToReview } from '../../templates/plan.ts';
import { reviewerBrief } from '../../templates/reviewer.ts';
import { testEdits } from '../audit/changed-files.ts';
import { withArtifacts } from '../journal/artifacts.ts';
import type { ReviewSubject } from '../journal/events.ts';
import type { History } from '../journal/history.ts';
import { finalCriteria, followUpsWithQuestions, type Round, type Run } from '../journal/state.ts';
import { itemsOf } from '../plan/plan.ts';
import { logsPath, type Project } from '../project/project.ts';
import { describeArtifacts } from '../report/artifacts.ts';
import { describeChanges, describeResult, labelOf } from '../report/describe.ts';
import { code } from '../report/markdown.ts';
import { describeGaps, wholeRun } from '../report/new-code.ts';
import { openFindings } from '../report/remarks.ts';
import { clip, oneLine } from '../system/text.ts';

/** The user's words and what the hooks established. It holds none of the executors' claims. */
export async function reviewBriefOf(project: Project, run: Run, { scope, tree }: ReviewSubject): Promise<string> {
  const round = scope === 'round' ? run.round : null;
  const approved = (!round && run.approved) || undefined;
  const from = round?.base ?? (approved ? { commit: approved.tree, tree: approved.tree } : run.baseline);
  const [followUps, notes] = [followUpsWithQuestions(run), run.notes.map(({ text }) => text)];
  const history = project.store.history(run.id);
  const results = (round?.audit ?? run.finalAudit)?.results ?? [];
  const judged = (round?.accept ?? finalCriteria(run)).filter(({ type }) => type === 'judge');
  return reviewerBrief({
    step: round?.contract.step,
    earlier: run.earlier,
    remembered: run.remembered,
    words: [run.request, ...followUps, ...notes],
    sinceApproval: approved && [...followUps.slice(approved.followUps), ...notes.slice(approved.notes)],
    judged: judged.map(({ id, text }) => `${id}: ${text}`),
    plan: planForReview(history, round),
    passed: [...new Set(results.map((result) => `${clip(oneLine(result.run), 160)}: ${describeResult(result)}`))].slice(
      -20,
    ),
    artifacts: withArtifacts(results)
      .slice(-8)
      .map((one) => `${labelOf(one)}: ${describeArtifacts(one.artifacts, code, logsPath(project, run), 4)}`),
    facts: round ? (round.audit?.facts ?? []) : [...run.facts.slice(-10), ...(run.finalAudit?.facts ?? [])],
    gaps: describeGaps(round ? (round.audit ?? {}) : wholeRun(history)),
    flags: round?.flags ?? allFlags(history),
    earlierFindings: openFindings(history),
    from: from.commit,
    to: tree,
    testEdits: await testEdits(project.repo, from.tree, tree),
  });
}

/** The run's state holds only the latest. */
function allFlags({ run, steps }: History): string[] {
  if (run.flagged <= run.flags.length) return run.flags;
  return [...new Set(steps.flatMap(({ after }) => after.flags))].filter((flag) => !run.settledFlags?.includes(flag));
}

/** Each closed item beside the round that closed it. With `only`, those of that round. */
function planForReview({ run, rounds }: History, only: Round | null): string {
  const items = itemsOf(run);
  const closings = (only ? [only] : rounds).flatMap(({ n, contract, audit, base, saved }): Closing[] => {
    const closed = items.filter(({ round }) => round === n);
    if (closed.length === 0 || !audit || !saved) return [];
    const files = audit.changed > 0 ? describeChanges(audit.changes, audit.changed, (path) => path, 5) : 'no file';
    return [{ n, step: contract.step, files, from: base.commit, to: saved.commit, items: closed }];
  });
  return itemsToReview(closings, only ? [] : items.filter(({ state }) => state === 'open'));
}
