// What the user's words and edits, and changes to the plan, do to the run's state.

import { revised } from '../../plan/plan.ts';
import { isUnfinished, mayTakeBack, type Run, runningRound } from '../state.ts';
import { type Changes, changingTests, counting, need, union } from './rules.ts';

export const USER = {
  noted: (run, event) => ({
    notes: [...run.notes, { id: event.id, text: event.text, told: false, round: null }],
    quoted: false,
    review: isUnfinished(run) && run.review?.verdict === 'pass' ? null : run.review,
  }),
  said: (run, event) => ({
    followUps: [...run.followUps, event.text],
    quoted: event.quoted ?? false,
    ...(!event.quoted && {
      asked: null,
      questions: run.asked === null ? run.questions : { ...run.questions, [run.followUps.length]: run.asked },
      oversized: undefined,
      blind: { told: [], accepted: union(run.blind.accepted, run.blind.told) },
    }),
    left: null,
    review: run.review?.scope === 'final' ? null : run.review,
    reviewer: null,
    ...counting(run, { final: 0, wait: 0, goal: 0, asks: 0 }),
  }),
  'taken-back': (run) => {
    const then = need(mayTakeBack(run) && run.reopenedFrom, 'a follow-up is taken back only while no work rests on it');
    const { round, pending, rollback, notes, spent, workers, lessonsVersion } = run;
    return { ...then, round, pending, rollback, notes, spent, workers, lessonsVersion };
  },
  'policy-changed': (run, event) => ({
    policy: event.policy,
    base: { ...run.base, measured: false },
    finalAudit: null,
  }),
  'user-changes': (run, event) => ({
    ...changingTests(run, { by: 'user', to: event.base.tree }),
    base: { ...run.base, ...event.base, measured: false, rewritten: undefined },
    finalAudit: null,
  }),
  'user-edited': (run, event) => ({ userEdited: union(run.userEdited, event.paths) }),
  required: (run, event) => {
    need(isUnfinished(run), 'only an unfinished run takes on a criterion');
    return {
      criteria: [...run.criteria, ...event.done],
      doneIds: run.doneIds + event.done.length,
      ...askingForMore(run),
    };
  },
  planned: (run, event) => {
    need(isUnfinished(run) && !runningRound(run), 'a plan changes only between the rounds of an unfinished run');
    return { plan: revised(run.plan, event.revision), ...(event.by === 'user' && askingForMore(run)) };
  },
} satisfies Partial<Changes>;

/** A final audit and a review say nothing of what the user has asked for since. */
function askingForMore({ review, reviewDue }: Run): Partial<Run> {
  return {
    finalAudit: null,
    review: review?.scope === 'final' ? null : review,
    reviewDue: reviewDue?.scope === 'final' ? null : reviewDue,
  };
}
