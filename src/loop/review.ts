import { REFUSAL } from '../../templates/manager.ts';
import { NO_REVIEW, reviewerBrief } from '../../templates/reviewer.ts';
import { testEdits } from '../audit/test-files.ts';
import { snapshot } from '../git/snapshot.ts';
import { pathsBetween, sameApartFrom } from '../git/trees.ts';
import type { Answer } from '../hosts/answer.ts';
import { type Artifacts, withArtifacts } from '../journal/artifacts.ts';
import type { Review, ReviewSubject } from '../journal/events.ts';
import type { Project } from '../journal/project.ts';
import { logsPath, unfinishedRun } from '../journal/project.ts';
import { finalCriteria, type Run, runningRound } from '../journal/state.ts';
import { describeArtifacts } from '../report/artifacts.ts';
import { describeResult, labelOf } from '../report/describe.ts';
import { code } from '../report/markdown.ts';
import { clip, listSome, oneLine } from '../system/text.ts';
import { planForReview } from './plan-review.ts';
import { parseReview } from './review-answer.ts';
import type { Session } from './session/session.ts';

/** A reviewer is spawned only when the kit has asked for one, so a manager cannot shop for a kinder verdict. */
export async function sealReview({ project, turn }: Session, name: string): Promise<Answer> {
  const run = unfinishedRun(project);
  if (run?.pause) return { refuse: REFUSAL.paused(run.pause.why) };
  if (!run?.reviewDue || runningRound(run)) return { refuse: REFUSAL.noReviewDue };
  // A turn that has run no round must still meet the gate, or the review would complete nothing.
  await project.store.record(run.id, { type: 'joined', turn }, { type: 'review-sealed', name });
  return {};
}

export async function reviewBriefOf(project: Project, run: Run, { scope, tree }: ReviewSubject): Promise<string> {
  const round = scope === 'round' ? run.round : null;
  const from = round?.base ?? run.baseline;
  const results = (round?.audit ?? run.finalAudit)?.results ?? [];
  const judged = (round?.accept ?? finalCriteria(run)).filter(({ type }) => type === 'judge');
  return reviewerBrief({
    step: round?.contract.step,
    earlier: run.earlier,
    remembered: run.remembered,
    words: [run.request, ...run.followUps, ...run.notes.map(({ text }) => text)],
    judged: judged.map(({ id, text }) => `${id}: ${text}`),
    plan: planForReview(project, run, round),
    passed: [...new Set(results.map((result) => `${clip(oneLine(result.run), 160)}: ${describeResult(result)}`))].slice(
      -20,
    ),
    artifacts: withArtifacts(results)
      .slice(-8)
      .map((one) => `${labelOf(one)}: ${describeArtifacts(one.artifacts, code, logsPath(project, run), 4)}`),
    facts: round ? (round.audit?.facts ?? []) : [...run.facts.slice(-10), ...(run.finalAudit?.facts ?? [])],
    flags: round?.flags ?? allFlags(project, run),
    earlierFindings: run.review?.verdict === 'fail' ? run.review.findings : [],
    from: from.commit,
    to: tree,
    testEdits: await testEdits(project.repo, from.tree, tree),
  });
}

/** The run's state holds only the latest. */
function allFlags({ store }: Project, run: Run): string[] {
  if (run.flagged <= run.flags.length) return run.flags;
  const all = new Set<string>();
  store.replay(run.id, (_entry, _before, { flags }) => {
    for (const flag of flags) all.add(flag);
  });
  return [...all];
}

export async function startReview(
  project: Project,
  { id }: Run,
  agent: string,
  transcript: string | null,
): Promise<Answer> {
  const { run } = await project.store.update(id, ({ reviewDue: subject }) => ({
    events: [subject ? { type: 'review-started', agent, transcript, subject } : { type: 'dismissed', agent }],
  }));
  return {
    context: run.reviewer?.agent === agent ? await reviewBriefOf(project, run, run.reviewer.subject) : NO_REVIEW,
  };
}

/** A browser's MCP server, for one, writes into the project unless it is told not to. */
async function whatChanged(repo: Project['repo'], from: string, to: string): Promise<string> {
  const paths = await pathsBetween(repo, from, to);
  return `the tree changed between the checks and the end of the review: ${listSome(paths, 3)}`;
}

export async function endReview(
  { repo, store }: Project,
  run: Run,
  { agent, subject }: NonNullable<Run['reviewer']>,
  message: string,
  artifacts?: Artifacts,
): Promise<void> {
  const { tree } = await snapshot(repo, run.base.tree);
  const review: Review = (await sameApartFrom(repo, subject.tree, tree, run.byproducts))
    ? { ...subject, ...parseReview(message) }
    : {
        ...subject,
        verdict: 'unreviewed',
        findings: [await whatChanged(repo, subject.tree, tree)],
      };
  await store.update(run.id, (now) => ({
    events: now.reviewer?.agent === agent ? [{ type: 'reviewed', review: { ...review, artifacts } }] : [],
  }));
}
