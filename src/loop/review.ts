// A review, in the three steps that a round has too: it is sealed, its reviewer starts, and its reviewer ends.
import { REFUSAL } from '../../templates/manager.ts';
import { NO_REVIEW } from '../../templates/reviewer.ts';
import { snapshot } from '../git/snapshot.ts';
import { pathsBetween, sameApartFrom } from '../git/trees.ts';
import type { Answer } from '../hosts/answer.ts';
import type { Artifacts } from '../journal/artifacts.ts';
import type { Review } from '../journal/events.ts';
import { type Run, runningRound } from '../journal/state.ts';
import { type Project, unfinishedRun } from '../project/project.ts';
import { listSome } from '../system/text.ts';
import { parseReview } from './review-answer.ts';
import { reviewBriefOf } from './reviewer-brief.ts';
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
    : { ...subject, verdict: 'unreviewed', findings: [await whatChanged(repo, subject.tree, tree)] };
  await store.update(run.id, (now) => ({
    events: now.reviewer?.agent === agent ? [{ type: 'reviewed', review: { ...review, artifacts } }] : [],
  }));
}
