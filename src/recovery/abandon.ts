import type { RunEvent } from '../journal/events.ts';
import { DamagedJournal } from '../journal/file.ts';
import { interruption } from '../journal/round-end.ts';
import { isUnfinished, type Run, runningRound } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { setJournalAside } from '../project/salvage.ts';
import { publishMemory, writeStateFiles } from '../project/state-folder.ts';
import { closeDeadRound } from './dead-rounds.ts';

export type Abandonment =
  | { outcome: 'nothing'; run: Run | null }
  | { outcome: 'abandoned'; run: Run; interrupted: number | null; halfRestored: boolean }
  /** `run` is what could be read before the damage. */
  | { outcome: 'set-aside'; run: Run | null; journal: string };

const ending = (run: Run, why: string): RunEvent[] => [
  ...interruption(run, 'the run was abandoned'),
  { type: 'abandoned', why },
];

/** Ends the unfinished run, whatever state it is in, or an earlier one that is damaged. No file of the user's changes. */
export async function abandon(project: Project, id = project.store.latestId()): Promise<Abandonment> {
  if (id === undefined) return { outcome: 'nothing', run: null };
  const isLatest = id === project.store.latestId();
  const result = await endRun(project, id, isLatest).catch((error: unknown) => {
    if (error instanceof DamagedJournal) return setAside(project, id, isLatest);
    throw error;
  });
  if (isLatest) await publishMemory(project);
  return result;
}

async function endRun(project: Project, id: string, isLatest: boolean): Promise<Abandonment> {
  if (isLatest) await closeDeadRound(project);
  const { run, events, before } = await project.store.update(id, (now) => ({
    events: isUnfinished(now) || now.restoring ? ending(now, 'the user abandoned it') : [],
    before: now,
  }));
  if (events.length === 0) return { outcome: 'nothing', run };
  return { outcome: 'abandoned', run, interrupted: runningRound(before)?.n ?? null, halfRestored: before.restoring };
}

async function setAside(project: Project, id: string, isLatest: boolean): Promise<Abandonment> {
  const { store } = project;
  const why = 'its journal was damaged; the record up to the damage is all that is shown here';
  const journal = await store.locked(() => setJournalAside(store, id, (run) => ending(run, why)));
  const run = store.ids().includes(id) ? store.history(id).run : null;
  if (!run && isLatest)
    writeStateFiles(project.root, {
      'verified.md': `# No run is open\n\nRun ${id} was abandoned: its journal was damaged.\n`,
    });
  return { outcome: 'set-aside', run, journal };
}
