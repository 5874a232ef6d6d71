import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, stampOf, writeAtomic } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import type { Entry, Opened, RunEvent } from './events.ts';
import { fold, IllegalEvent } from './fold.ts';
import { appendJournal, createJournal, damage, type Position, readJournal } from './journal.ts';
import { renderEntry } from './memory.ts';
import { afterRollback, isUnfinished, type Round, type Run } from './state.ts';

/** The events that a decision records, and whatever else it has to tell its caller. */
export interface Decision {
  events: RunEvent[];
}

/** A run's state as of one version of its journal. */
interface Folded {
  stamp: string;
  position: Position;
  run: Run;
  /** All of `verified.md`, when the copy on disk may be behind. */
  memory?: string;
}

export interface History {
  run: Run;
  rounds: Round[];
  entries: Entry[];
}

/**
 * The runs of one worktree. Each has a folder with its journal, which is the record, and two files that can always be
 * made again from it: the folded state and the rendered `verified.md`.
 */
export class RunStore {
  private readonly root: string;
  private recent: Folded | undefined;

  constructor(private readonly vault: string) {
    this.root = join(vault, 'runs');
  }

  folder(id: string): string {
    return join(this.root, id);
  }

  journal(id: string): string {
    return join(this.root, id, 'journal.jsonl');
  }

  damagedJournal(id: string): string {
    return join(this.root, id, 'journal.damaged.jsonl');
  }

  logs(id: string): string {
    return join(this.root, id, 'logs');
  }

  /** The file that says that the run's refs and logs have been removed. */
  prunedMark(id: string): string {
    return join(this.root, id, 'pruned');
  }

  isPruned(id: string): boolean {
    return existsSync(this.prunedMark(id));
  }

  /** Oldest first. */
  ids(): string[] {
    return this.folders().filter((id) => existsSync(this.journal(id)));
  }

  /** None after a run that was damaged beyond reading: the one before it does not become the latest again. */
  latestId(): string | undefined {
    const id = this.folders().findLast((each) => [this.journal(each), this.damagedJournal(each)].some(existsSync));
    return id !== undefined && existsSync(this.journal(id)) ? id : undefined;
  }

  /** The ids of all runs, also of those that have no journal. */
  folders(): string[] {
    const names = (ifPresent(() => readdirSync(this.root)) ?? []).filter((name) => /^\d+-/.test(name));
    return names.sort((first, second) => Number.parseInt(first, 10) - Number.parseInt(second, 10));
  }

  /** The serial number orders runs whatever the clock does; the random part keeps worktrees' refs apart. */
  newId(): string {
    const serial = Number.parseInt(this.folders().at(-1) ?? '0', 10) + 1;
    return `${serial}-${randomBytes(3).toString('hex')}`;
  }

  latest(): Run | null {
    const id = this.latestId();
    return id === undefined ? null : this.load(id).run;
  }

  history(id: string): History {
    let rounds: Round[] = [];
    const entries: Entry[] = [];
    const { run } = this.replay(id, (entry, _before, { round }) => {
      entries.push(entry);
      if (entry.type === 'rolled-back') rounds = rounds.map((each) => afterRollback(each, entry));
      if (round) rounds[round.n - 1] = round;
    });
    return { run, rounds, entries };
  }

  /** The text of a run's `verified.md`. */
  memory(id: string): string {
    const saved = this.load(id).memory ?? ifPresent(() => readFileSync(this.memoryFile(id), 'utf8'));
    return saved ?? (this.rebuild(id).memory as string);
  }

  /** Opens a run, unless another hook has opened one meanwhile. */
  open(opened: Opened): Promise<boolean> {
    return this.locked(() => {
      if (isUnfinished(this.latest())) return false;
      mkdirSync(this.logs(opened.id), { recursive: true });
      createJournal(this.journal(opened.id), [[{ ...opened, at: new Date().toISOString() }]]);
      return true;
    });
  }

  /** Decides on the run as it is at this instant, and records the outcome. `decide` must be quick. */
  update<T extends Decision>(id: string, decide: (run: Run) => T): Promise<T & { run: Run }> {
    return this.locked(() => {
      const folded = this.load(id);
      const decision = decide(folded.run);
      if (decision.events.length === 0) return { ...decision, run: folded.run };
      const at = new Date().toISOString();
      // Through JSON first, so that the state is the same now as when it is read back.
      const entries: Entry[] = JSON.parse(JSON.stringify(decision.events.map((event) => ({ ...event, at }))));
      let { run } = folded;
      let added = '';
      for (const entry of entries) {
        const next = fold(run, entry);
        added += renderEntry(entry, run, next);
        run = next;
      }
      const position = appendJournal(this.journal(id), folded.position, entries);
      this.save(id, { stamp: this.stamp(id), position, run }, folded.memory, added);
      return { ...decision, run };
    });
  }

  async record(id: string, ...events: RunEvent[]): Promise<Run> {
    return (await this.update(id, () => ({ events }))).run;
  }

  locked<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(join(this.vault, 'journal'), work);
  }

  private memoryFile(id: string): string {
    return join(this.folder(id), 'verified.md');
  }

  private cacheFile(id: string): string {
    return join(this.folder(id), 'state.json');
  }

  /** Changes with any write to the journal, ours or not, and with the code that folds it. */
  private stamp(id: string): string {
    return `${process.env.LH_FOLD_ID}:${id}:${stampOf(this.journal(id))}`;
  }

  private load(id: string): Folded {
    const stamp = this.stamp(id);
    if (this.recent?.stamp !== stamp) this.recent = this.cached(id, stamp) ?? this.rebuild(id);
    return this.recent;
  }

  private cached(id: string, stamp: string): Folded | undefined {
    try {
      const folded = JSON.parse(readFileSync(this.cacheFile(id), 'utf8')) as Folded & { rendered: number };
      return folded.stamp === stamp && folded.rendered === statSync(this.memoryFile(id)).size ? folded : undefined;
    } catch {
      return undefined;
    }
  }

  private rebuild(id: string): Folded {
    const stamp = this.stamp(id);
    let memory = '';
    const replayed = this.replay(id, (entry, before, after) => {
      memory += renderEntry(entry, before, after);
    });
    return { stamp, ...replayed, memory };
  }

  /** Folds the journal from its start, and shows `visit` each step. */
  replay(id: string, visit: (entry: Entry, before: Run | null, after: Run) => void): Omit<Folded, 'stamp'> {
    const path = this.journal(id);
    let run: Run | null = null;
    const position = readJournal(path, (entry, line) => {
      try {
        const next = fold(run, entry);
        visit(entry, run, next);
        run = next;
      } catch (error) {
        throw error instanceof IllegalEvent ? damage(path, line, error.message) : error;
      }
    });
    if (!run) throw damage(path, 2, 'it opens no run');
    return { position, run };
  }

  /** The cache is written last, so it is trusted only when the rendered copy is whole too. */
  private save(id: string, folded: Folded, wholeMemory: string | undefined, added: string): void {
    try {
      if (wholeMemory === undefined) appendFileSync(this.memoryFile(id), added);
      else writeAtomic(this.memoryFile(id), wholeMemory + added);
      writeAtomic(this.cacheFile(id), JSON.stringify({ ...folded, rendered: statSync(this.memoryFile(id)).size }));
      this.recent = folded;
    } catch {
      // The journal has the events, and the next reader folds them again.
      this.recent = undefined;
    }
  }
}
