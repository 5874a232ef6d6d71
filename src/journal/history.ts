import type { JournalEvent, RecordedCall } from './calls.ts';
import { foldCalls, isCallEvent } from './calls.ts';
import type { RecordedEvent } from './events.ts';
import { damage, type Position, readJournal } from './file.ts';
import { IllegalEvent } from './fold/rules.ts';
import { fold } from './fold.ts';
import { afterRollback, type Round, type Run } from './state.ts';

/** One event, with the states before and after it. */
export interface Step {
  entry: RecordedEvent;
  before: Run | null;
  after: Run;
}

export type Visit = (entry: RecordedEvent, before: Run | null, after: Run) => void;

/** What a journal's events add up to. Its run is null while its task has opened none. */
export interface JournalState {
  run: Run | null;
  calls: RecordedCall[];
}

export const EMPTY: JournalState = { run: null, calls: [] };

/** The state after one more event. `visit` is shown those of the run. */
export function advance({ run, calls }: JournalState, event: JournalEvent, visit?: Visit): JournalState {
  if (isCallEvent(event)) return { run, calls: foldCalls(calls, event) };
  const after = fold(run, event);
  visit?.(event, run, after);
  return { run: after, calls: foldCalls(calls, event) };
}

/** The state as of one line. */
export interface Replayed extends JournalState {
  position: Position;
}

/** Folds a journal, from its start or from where an earlier replay ended. */
export function replay(journal: string, visit: Visit, from?: Replayed): Replayed {
  let state: JournalState = from ?? EMPTY;
  const take = (event: JournalEvent, line: number) => {
    try {
      state = advance(state, event, visit);
    } catch (error) {
      throw error instanceof IllegalEvent ? damage(journal, line, error.message) : error;
    }
  };
  const position = readJournal(journal, take, from?.position);
  return { position, run: state.run, calls: state.calls };
}

/** For a journal that is known to hold a run. */
export function runIn(journal: string, { run, position }: Replayed): Run {
  if (!run) throw damage(journal, position.lines + 1, 'it opens no run');
  return run;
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
  const replayed = replay(journal, (entry, before, after) => steps.push({ entry, before, after }));
  runIn(journal, replayed);
  return historyOf(steps);
}
