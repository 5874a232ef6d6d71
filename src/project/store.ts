import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gitDirsOf, privateDirIn } from '../git/repository.ts';
import type { CallEvent, JournalEvent, RecordedCall } from '../journal/calls.ts';
import type { Opened, RunEvent } from '../journal/events.ts';
import { appendJournal, createJournal } from '../journal/file.ts';
import type { JournalState } from '../journal/history.ts';
import { advance, type History, readHistory, replay, runIn, type Visit } from '../journal/history.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { verifiedAddition } from '../report/verified.ts';
import { attempt } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { maskFields, secretMask } from '../system/secrets.ts';
import { type Folded, isCurrent, loadFolded, memoryOf, saveFolded, versionOf } from './store-cache.ts';

/** Those of the main checkout and of each linked worktree. */
export function storesOfAllWorktrees(commonDir: string): RunStore[] {
  return gitDirsOf(commonDir).map((dir) => new RunStore(privateDirIn(dir)));
}

/** The fields that hold agents' words or quote files. Commands, paths and the user's words must stay as they are. */
const PROSE = [
  ...['claim', 'lessons', 'findings', 'step', 'context', 'remember', 'why', 'reason'],
  ...['reasons', 'failures', 'flag', 'flags', 'facts', 'question', 'failure'],
];

/**
 * The runs of one worktree. Each has a folder with its journal, which is the record, and two files that can always be
 * made again from it: the folded state and the rendered `verified.md`.
 */
export class RunStore {
  private readonly root: string;
  private readonly known = new Map<string, Folded>();

  constructor(private readonly privateDir: string) {
    this.root = join(privateDir, 'runs');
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

  /** The runs that have opened, oldest first. */
  ids(): string[] {
    return this.folders().filter((id) => existsSync(this.journal(id)) && !this.isPending(id));
  }

  /** None after a run that was damaged beyond reading: the one before it does not become the latest again. */
  latestId(): string | undefined {
    const id = this.folders().findLast(
      (each) => [this.journal(each), this.damagedJournal(each)].some(existsSync) && !this.isPending(each),
    );
    return id !== undefined && existsSync(this.journal(id)) ? id : undefined;
  }

  /** The newest journal, while the tasks in it have opened no run. The next run opens there. */
  pendingId(): string | undefined {
    const id = this.folders().at(-1);
    return id !== undefined && this.isPending(id) ? id : undefined;
  }

  /** The ids of all runs, also of those that have no journal. */
  folders(): string[] {
    // Outside a run, each tool call comes here, and would feel the cost of a thrown error.
    const names = (existsSync(this.root) ? readdirSync(this.root) : []).filter((name) => /^\d+-/.test(name));
    return names.sort((first, second) => Number.parseInt(first, 10) - Number.parseInt(second, 10));
  }

  /** The next run's. The serial number orders runs whatever the clock does; the random part keeps worktrees' refs apart. */
  newId(): string {
    const serial = Number.parseInt(this.folders().at(-1) ?? '0', 10) + 1;
    return this.pendingId() ?? `${serial}-${randomBytes(3).toString('hex')}`;
  }

  latest(): Run | null {
    const id = this.latestId();
    return id === undefined ? null : this.load(id).run;
  }

  /** A journal that cannot be read hides its calls, and stands in the way of no other. */
  calls(id: string): RecordedCall[] {
    return attempt(() => this.load(id).calls) ?? [];
  }

  history(id: string): History {
    return readHistory(this.journal(id));
  }

  /** The text of a run's `verified.md`. */
  memory(id: string): string {
    return this.memoryBytes(id).toString();
  }

  /** Every hook compares these with the published copy, and late in a run decoding them would be felt. */
  memoryBytes(id: string): Buffer {
    return memoryOf(this.journal(id), this.load(id));
  }

  /** Opens a run, unless another hook has opened one meanwhile. */
  open(opened: Opened): Promise<boolean> {
    return this.locked(() => {
      if (isUnfinished(this.latest()) || this.latestId() === opened.id) return false;
      mkdirSync(this.logs(opened.id), { recursive: true });
      this.append(opened.id, [opened]);
      return true;
    });
  }

  /** Decides on the run as it is at this instant, and records the outcome. `decide` must be quick. */
  update<T extends { events: RunEvent[] }>(id: string, decide: (run: Run) => T): Promise<T & { run: Run }> {
    const run = () => runIn(this.journal(id), this.load(id));
    return this.locked(() => {
      const decision = decide(run());
      if (decision.events.length > 0) this.append(id, maskFields(decision.events, PROSE, secretMask()));
      return { ...decision, run: run() };
    });
  }

  /** A task's first call opens the journal. */
  recordCall(id: string, event: CallEvent): Promise<void> {
    return this.locked(() => this.append(id, maskFields([event], PROSE, secretMask())));
  }

  async record(id: string, ...events: RunEvent[]): Promise<Run> {
    return (await this.update(id, () => ({ events }))).run;
  }

  locked<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(join(this.privateDir, 'journal'), async () => {
      const result = await work();
      // A finished run gets no more events, so after an upgrade nothing else would save its state again.
      for (const [id, folded] of this.known) {
        if (folded.memory !== undefined && isCurrent(this.journal(id), folded)) this.save(id, folded, '');
      }
      return result;
    });
  }

  /** Folds the journal from its start, and shows `visit` each event. */
  replay(id: string, visit: Visit): Run {
    return runIn(this.journal(id), replay(this.journal(id), visit));
  }

  private isPending(id: string): boolean {
    return attempt(() => this.load(id).run) === null;
  }

  /** Adds one line. The caller holds the lock. */
  private append(id: string, events: (RunEvent | CallEvent)[]): void {
    const journal = this.journal(id);
    const at = new Date().toISOString();
    // Through JSON first, so that the state is the same now as when it is read back.
    const line: JournalEvent[] = JSON.parse(JSON.stringify(events.map((event) => ({ ...event, at }))));
    if (!existsSync(journal)) {
      mkdirSync(this.folder(id), { recursive: true });
      createJournal(journal, [line]);
      return;
    }
    const folded = this.load(id);
    let added = '';
    const visit: Visit = (entry, before, after) => {
      added += verifiedAddition({ entry, before, after });
    };
    const state = line.reduce<JournalState>((before, event) => advance(before, event, visit), folded);
    const position = appendJournal(journal, folded.position, line);
    this.save(id, { ...folded, ...state, stamp: versionOf(journal), position }, secretMask()(added));
  }

  private load(id: string): Folded {
    const journal = this.journal(id);
    const known = this.known.get(id);
    const folded = known && isCurrent(journal, known) ? known : loadFolded(journal);
    this.known.set(id, folded);
    return folded;
  }

  private save(id: string, folded: Folded, added: string): void {
    const saved = saveFolded(this.journal(id), folded, added);
    if (saved) this.known.set(id, saved);
    else this.known.delete(id);
  }
}
