import type { Entry } from './events.ts';
import { damage, type Position, readJournal } from './file.ts';
import { fold, IllegalEvent } from './fold.ts';
import { afterRollback, type Round, type Run } from './state.ts';

export type Visit = (entry: Entry, before: Run | null, after: Run) => void;

/** A run's state as of one line of its journal. */
export interface Replayed {
  position: Position;
  run: Run;
}

/** Folds a journal, from its start or from where an earlier replay ended, and shows `visit` each event. */
export function replay(journal: string, visit: Visit, from?: Replayed): Replayed {
  let run = from?.run ?? null;
  const take = (entry: Entry, line: number) => {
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

/** A run with all its rounds and events. The state alone holds only the latest round. */
export interface History {
  run: Run;
  rounds: Round[];
  entries: Entry[];
}

export function readHistory(journal: string): History {
  let rounds: Round[] = [];
  const entries: Entry[] = [];
  const { run } = replay(journal, (entry, _before, { round }) => {
    entries.push(entry);
    if (entry.type === 'rolled-back') rounds = rounds.map((each) => afterRollback(each, entry));
    if (round) rounds[round.n - 1] = round;
  });
  return { run, rounds, entries };
}
