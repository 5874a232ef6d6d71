import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../journal/events.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { latestCall } from './calls.ts';
import type { Project } from './project.ts';

const MAX_NOTE_BYTES = 4096;

const inbox = (project: Project): string => join(project.repo.privateDir, 'notes');

/** Where a note has gone: to the run's next round, to a run that is over, or to the first round of the next run. */
export type NotePlace = 'in-run' | 'too-late' | 'waiting';

/** The run that `run` is at work on. It may complete as the user types, and their note is still about it. */
function runAtWork(project: Project): string | undefined {
  const call = latestCall(project);
  return (call && !call.ending && call.run) || undefined;
}

/** Leaves a note for the next round of a run, where it stays. With no run open or at work, it waits for the next one. */
export async function leaveNote(project: Project, text: string, runId = runAtWork(project)): Promise<NotePlace> {
  if (!text.trim()) throw new InputError('The note is empty. Say what the next round should know.');
  if (Buffer.byteLength(text) > MAX_NOTE_BYTES) {
    throw new InputError(
      `The note is over ${MAX_NOTE_BYTES / 1024} KB. Put the text in a file, and name that file in the note.`,
    );
  }
  const id = `${Date.now()}-${randomBytes(3).toString('hex')}.txt`;
  if (runId !== undefined) {
    return isUnfinished(await project.store.record(runId, { type: 'noted', id, text })) ? 'in-run' : 'too-late';
  }
  mkdirSync(inbox(project), { recursive: true });
  writeAtomic(join(inbox(project), id), text);
  const run = project.store.latest();
  return run && (await collectNotes(project, run.id)) ? 'in-run' : 'waiting';
}

/** The notes that wait for a run, oldest first. */
export function waitingNotes(project: Project): { id: string; text: string }[] {
  const ids = (ifPresent(() => readdirSync(inbox(project))) ?? []).filter((name) => name.endsWith('.txt')).sort();
  return ids.flatMap((id) => ifPresent(() => ({ id, text: readFileSync(join(inbox(project), id), 'utf8') })) ?? []);
}

/** Moves waiting notes into the run's journal, if it is unfinished. Each has an id, so a crash cannot add it twice. */
export async function collectNotes(project: Project, runId: string): Promise<boolean> {
  const waiting = waitingNotes(project);
  const unrecorded = ({ notes }: Run) => waiting.filter(({ id }) => !notes.some((note) => note.id === id));
  const { run } = await project.store.update(runId, (now) => ({
    events: isUnfinished(now) ? unrecorded(now).map((note): RunEvent => ({ type: 'noted', ...note })) : [],
  }));
  if (isUnfinished(run)) for (const { id } of waiting) rmSync(join(inbox(project), id), { force: true });
  return isUnfinished(run);
}
