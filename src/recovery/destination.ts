import type { Policy } from '../config/policy.ts';
import type { Checkpoint } from '../git/checkpoints.ts';
import type { Left, VerifiedState } from '../journal/events.ts';
import { roundList } from '../journal/state.ts';
import { InputError } from '../system/errors.ts';
import { kitCommand } from '../system/self.ts';
import { type Moment, type Timeline, verifiedStateAt } from './timeline.ts';

/** What the user asks for. `round` goes with `rollback`: 0 is the baseline, and null the last checkpoint. */
export interface RollbackRequest {
  move: 'rollback' | 'undo' | 'redo';
  round: number | null;
  /** The user's own changes go along to the checkpoint, where no work that is taken back lies under them. */
  keepMine?: boolean;
}

/** Where a request leads, as far as the journal can tell. */
export interface Destination {
  words: string;
  target: Checkpoint;
  /** Absent when a rollback that was cut short is to be finished: its verified state is already in force. */
  verified?: VerifiedState;
  dropped: number[];
  regained: number[];
  /** The user's changes that the base took in after this event are left behind. */
  since: number;
  /** The two trees of the earlier move that this one finishes or reverses, and whether only their files are its own. */
  retraces?: { before: string; after: string; only: boolean };
  complete: boolean;
  policy: Policy;
  /** Set if the user's changes of that time have yet to be taken in. */
  left?: Left | null;
}

const COMMAND = kitCommand('rollback');

export function destinationOf(line: Timeline, request: RollbackRequest): Destination {
  const { restoring, rollback } = line.now.run;
  if (restoring && rollback && request.move !== (rollback.move === 'undo' ? 'redo' : 'undo'))
    return finish(line, request);
  return request.move === 'rollback' ? checkpoint(line, request.round) : reversal(line, request.move);
}

/** The command that reverses a move. */
export const wayBack = (move: string): string => `${COMMAND} ${move === 'undo' ? '--redo' : '--undo'}`;

const roundWords = (n: number): string => (n === 0 ? "the run's baseline" : `the checkpoint of round ${n}`);

function finish({ now }: Timeline, { move, round }: RollbackRequest): Destination {
  const { to, saved, target, move: begun } = now.run.rollback as NonNullable<typeof now.run.rollback>;
  const isSame = move === 'rollback' ? round === null || roundWords(round) === to : move === begun;
  if (!isSame) {
    throw new InputError(
      `A rollback to ${to} was cut short. First finish it with \`${COMMAND}\`, or take it back with \`${wayBack(begun)}\`.`,
    );
  }
  return {
    ...{ words: to, target, dropped: [], regained: [], since: now.index, complete: false, policy: now.run.policy },
    retraces: { before: saved.tree, after: target.tree, only: true },
  };
}

function roundsBetween(now: Moment, then: Moment): Pick<Destination, 'dropped' | 'regained'> {
  const without = (rounds: number[], others: number[]) => rounds.filter((n) => !others.includes(n));
  return { dropped: without(now.rounds, then.rounds), regained: without(then.rounds, now.rounds) };
}

function checkpoint({ now, passed }: Timeline, round: number | null): Destination {
  const { run } = now;
  const n = round ?? run.verified.at(-1)?.n ?? 0;
  const then = passed.get(n);
  if (!then) throw new InputError(noCheckpoint(n, run.round?.n ?? 0, [...passed.keys()].filter(Boolean)));
  const target = round === null ? run.base : then.run.base;
  const words = target.commit === then.run.base.commit ? roundWords(n) : `the last checkpoint, after ${roundWords(n)}`;
  const place = { words, target: { tree: target.tree, commit: target.commit }, policy: run.policy };
  if (run.status === 'complete' && target.tree === run.base.tree) {
    return {
      ...place,
      verified: verifiedStateAt(run, run, true),
      dropped: [],
      regained: [],
      since: now.index,
      complete: true,
    };
  }
  return {
    ...place,
    ...roundsBetween(now, then),
    verified: { ...verifiedStateAt(then.run, run, false), userEdited: [], ...(round === null && { base: run.base }) },
    ...(round === null ? { since: now.index } : { since: then.index, policy: then.run.policy }),
    complete: false,
  };
}

function noCheckpoint(n: number, last: number, passed: number[]): string {
  const cause = n > last ? `This run has no round ${n}` : `Round ${n} did not pass, so it has no checkpoint`;
  return `${cause}. Choose ${passed.length > 0 ? `${roundList(passed)}, or ` : ''}0 for the baseline.`;
}

function reversal(line: Timeline, move: 'undo' | 'redo'): Destination {
  const way = line[move].at(-1);
  if (!way)
    throw new InputError(`This run has no ${move === 'undo' ? 'rollback to undo' : 'undone rollback to redo'}.`);
  const { now } = line;
  const { moment, before, after } = way;
  const quiet = line.lastNews <= moment.index;
  return {
    words: `where it was before the ${move === 'undo' ? 'rollback' : 'undo'}`,
    target: before,
    verified: verifiedStateAt(moment.run, now.run, quiet),
    ...roundsBetween(now, moment),
    since: moment.index,
    // Once a round has run on the restored tree, its work must go too.
    retraces: { before: before.tree, after: after.tree, only: now.run.round?.n === moment.run.round?.n },
    complete: quiet && moment.run.status === 'complete',
    policy: moment.run.policy,
    left: quiet ? moment.run.left : null,
  };
}
