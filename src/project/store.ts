import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gitDirsOf, privateDirIn } from '../git/repository.ts';
import type { Opened, RecordedEvent, RunEvent } from '../journal/events.ts';
import { appendJournal, createJournal } from '../journal/file.ts';
import { type History, readHistory, replay, type Step, stepsFrom, type Visit } from '../journal/history.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { verifiedAddition } from '../report/verified.ts';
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
  ...['reasons', 'failures', 'flag', 'flags', 'facts'],
];

/**
 * The runs of one worktree. Each has a folder with its journal, which is the record, and two files that can always be
 * made again from it: the folded state and the rendered `verified.md`.
 */
export class RunStore {
  private readonly root: string;
  private recent: Folded | undefined;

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
    // Outside a run, each tool call comes here, and would feel the cost of a thrown error.
    const names = (existsSync(this.root) ? readdirSync(this.root) : []).filter((name) => /^\d+-/.test(name));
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
      if (isUnfinished(this.latest())) return false;
      mkdirSync(this.logs(opened.id), { recursive: true });
      createJournal(this.journal(opened.id), [[{ ...opened, at: new Date().toISOString() }]]);
      return true;
    });
  }

  /** Decides on the run as it is at this instant, and records the outcome. `decide` must be quick. */
  update<T extends { events: RunEvent[] }>(id: string, decide: (run: Run) => T): Promise<T & { run: Run }> {
    return this.locked(() => {
      const folded = this.load(id);
      const decision = decide(folded.run);
      if (decision.events.length === 0) return { ...decision, run: folded.run };
      const at = new Date().toISOString();
      const mask = secretMask();
      const events = maskFields(decision.events, PROSE, mask);
      // Through JSON first, so that the state is the same now as when it is read back.
      const entries: RecordedEvent[] = JSON.parse(JSON.stringify(events.map((event) => ({ ...event, at }))));
      const steps = stepsFrom(folded.run, entries);
      const run = (steps.at(-1) as Step).after;
      const added = steps.map(verifiedAddition).join('');
      const position = appendJournal(this.journal(id), folded.position, entries);
      this.save({ ...folded, stamp: versionOf(this.journal(id)), position, run }, mask(added));
      return { ...decision, run };
    });
  }

  async record(id: string, ...events: RunEvent[]): Promise<Run> {
    return (await this.update(id, () => ({ events }))).run;
  }

  locked<T>(work: () => T | Promise<T>): Promise<T> {
    return withLock(join(this.privateDir, 'journal'), async () => {
      const result = await work();
      // A finished run gets no more events, so after an upgrade nothing else would save its state again.
      const { recent } = this;
      if (recent?.memory !== undefined && isCurrent(this.journal(recent.run.id), recent)) this.save(recent, '');
      return result;
    });
  }

  /** Folds the journal from its start, and shows `visit` each event. */
  replay(id: string, visit: Visit): Run {
    return replay(this.journal(id), visit).run;
  }

  private load(id: string): Folded {
    const journal = this.journal(id);
    if (!this.recent || !isCurrent(journal, this.recent)) this.recent = loadFolded(journal);
    return this.recent;
  }

  private save(folded: Folded, added: string): void {
    this.recent = saveFolded(this.journal(folded.run.id), folded, added);
  }
}
