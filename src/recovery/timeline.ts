import type { Checkpoint } from '../git/checkpoints.ts';
import type { RecordedEvent, VerifiedState } from '../journal/events.ts';
import type { Run } from '../journal/state.ts';
import { stackMove } from '../journal/state.ts';
import type { RunStore } from '../project/store.ts';

/** A point in a run that a rollback can return to. */
export interface Moment {
  /** How many events the journal then held. */
  index: number;
  run: Run;
  /** The rounds that had ended and were not rolled back. */
  rounds: number[];
}

/** The way back from one move. */
export interface Return {
  moment: Moment;
  /** The tree as it was before the move, and as the move left it. */
  before: Checkpoint;
  after: Checkpoint;
}

export interface Timeline {
  now: Moment;
  /** The moment at which each round passed; 0 is the baseline. */
  passed: Map<number, Moment>;
  /** What `--undo` and `--redo` would return to, the next one last. */
  undo: Return[];
  redo: Return[];
  /** Each time that the base took in the user's changes. */
  userChanges: { index: number; from: string; to: string }[];
  /** The index of the latest event after which an earlier final audit or review says nothing about the run. */
  lastNews: number;
}

const QUIET: RecordedEvent['type'][] = [
  'rolled-back',
  'restored',
  'delivered',
  'turn-ended',
  'dismissed',
  'used',
  'summed-up',
];

export function readTimeline(store: RunStore, id: string): Timeline {
  const line: Omit<Timeline, 'now'> = { passed: new Map(), undo: [], redo: [], userChanges: [], lastNews: 0 };
  let latest: Moment | undefined;
  store.replay(id, (entry, _before, run) => {
    const previous = latest ?? { index: 0, run, rounds: [] };
    const now = { index: previous.index + 1, run, rounds: roundsAfter(previous.rounds, entry) };
    latest = now;
    if (!QUIET.includes(entry.type)) line.lastNews = now.index;
    if (!run.round && run.base.commit === run.baseline.commit) line.passed.set(0, now);
    if (entry.type === 'ended' && entry.verdict === 'pass') line.passed.set(entry.n, now);
    if (entry.type === 'user-changes') {
      line.userChanges.push({ index: now.index, from: previous.run.base.tree, to: entry.base.tree });
    }
    if (entry.type === 'rolled-back') {
      // The way back never leads to a half-restored tree.
      const before = (previous.run.restoring && previous.run.rollback?.target) || entry.saved;
      stackMove(line, entry.move, { moment: previous, before, after: entry.target });
    }
  });
  return { ...line, now: latest as Moment };
}

function roundsAfter(rounds: number[], entry: RecordedEvent): number[] {
  if (entry.type === 'ended') return [...rounds, entry.n];
  if (entry.type !== 'rolled-back') return rounds;
  return [...rounds.filter((n) => !entry.dropped.includes(n)), ...entry.regained].sort((a, b) => a - b);
}

/**
 * What was verified `then`. The `done` criteria that have been added since stay, as they say where the run must end.
 * A final audit and a review come back only if `whole`: nothing has been said or done since that they did not see.
 */
export function verifiedStateAt(then: Run, now: Run, whole: boolean): VerifiedState {
  const { base, verified, passes, flags, flagged, facts, adopted, testChanges, userEdited } = then;
  const { finalAudit, review, reviewDue } = then;
  const added = now.criteria.filter(({ kind, id }) => kind === 'done' && Number(id.slice(1)) > then.doneIds);
  return {
    ...{ verified, passes, flags, flagged, facts, adopted, testChanges, userEdited },
    settled: then.settled,
    flagDetails: then.flagDetails ?? {},
    settledFlags: then.settledFlags ?? [],
    untested: then.untested ?? [],
    unseen: then.unseen ?? [],
    approved: then.approved ?? null,
    // The policy and the ignored files may have changed since the checks ran.
    base: whole ? base : { ...base, measured: false },
    criteria: [...then.criteria, ...added],
    ...(whole ? { finalAudit, review, reviewDue } : { finalAudit: null, review: null, reviewDue: null }),
  };
}
