import type { Move, RecordedEvent } from './events.ts';
import { damage, type Position, readJournal } from './file.ts';
import { fold, IllegalEvent } from './fold.ts';
import { afterRollback, type Round, type Run } from './state.ts';

/** One event, with the states before and after it. */
export interface Step {
  entry: RecordedEvent;
  before: Run | null;
  after: Run;
}

export type Visit = (entry: RecordedEvent, before: Run | null, after: Run) => void;

/** A run's state as of one line of its journal. */
export interface Replayed {
  position: Position;
  run: Run;
}

/** Folds a journal, from its start or from where an earlier replay ended, and shows `visit` each event. */
export function replay(journal: string, visit: Visit, from?: Replayed): Replayed {
  let run = from?.run ?? null;
  const take = (entry: RecordedEvent, line: number) => {
    try {
      const next = fold(run, entry);
      visit(entry, run, next);
      run = next;
    } catch (error) {
      throw error instanceof IllegalEvent ? damage(journal, line, error.message) : error;
    }
  };
  const position = readJournal(journal, take, from?.position);
  if (!run) throw damage(journal, 2, 'it opens no run');
  return { position, run };
}

/** The steps that these events would take from `run`. */
export function stepsFrom(run: Run | null, entries: RecordedEvent[]): Step[] {
  const steps: Step[] = [];
  for (const entry of entries) {
    const before = steps.at(-1)?.after ?? run;
    steps.push({ entry, before, after: fold(before, entry) });
  }
  return steps;
}

/** A run with all its rounds and events. The state alone holds only the latest round. */
export interface History {
  run: Run;
  rounds: Round[];
  entries: RecordedEvent[];
  steps: Step[];
}

/** `steps` begin with the run's opening. */
export function historyOf(steps: Step[]): History {
  let rounds: Round[] = [];
  for (const { entry, after } of steps) {
    if (entry.type === 'rolled-back') rounds = rounds.map((round) => afterRollback(round, entry));
    if (after.round) rounds[after.round.n - 1] = after.round;
  }
  return { run: (steps.at(-1) as Step).after, rounds, entries: steps.map(({ entry }) => entry), steps };
}

export function readHistory(journal: string): History {
  const steps: Step[] = [];
  replay(journal, (entry, before, after) => steps.push({ entry, before, after }));
  return historyOf(steps);
}

/** What a move does to the stacks that `--undo` and `--redo` take from. `way` leads back from it. */
export function stackMove<T>(stacks: Record<'undo' | 'redo', T[]>, move: Move, way: T): void {
  if (move === 'undo') {
    stacks.undo.pop();
    stacks.redo.push(way);
  } else {
    stacks.redo = move === 'redo' ? stacks.redo.slice(0, -1) : [];
    stacks.undo.push(way);
  }
}
