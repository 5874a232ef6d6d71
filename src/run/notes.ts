import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../system/errors.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import type { RunEvent } from './journal/events.ts';
import type { Project } from './project.ts';
import { isUnfinished } from './state.ts';

const MAX_NOTE_BYTES = 4096;

const inbox = (project: Project): string => join(project.repo.privateDir, 'notes');

/** Leaves a note for the next round. With no run open, it waits for the first round of the next one. */
export async function leaveNote(project: Project, text: string): Promise<'in-run' | 'waiting'> {
  if (!text.trim()) throw new InputError('The note is empty. Say what the next round should know.');
  if (Buffer.byteLength(text) > MAX_NOTE_BYTES) {
    throw new InputError(
      `The note is over ${MAX_NOTE_BYTES / 1024} KB. Put the text in a file, and name that file in the note.`,
    );
  }
  mkdirSync(inbox(project), { recursive: true });
  writeAtomic(join(inbox(project), `${Date.now()}-${randomBytes(3).toString('hex')}.txt`), text);
  const run = project.store.latest();
  return run && (await collectNotes(project, run.id)) ? 'in-run' : 'waiting';
}

/** Moves waiting notes into the run's journal, if it is unfinished. Each has an id, so a crash cannot add it twice. */
export async function collectNotes(project: Project, runId: string): Promise<boolean> {
  const ids = (ifPresent(() => readdirSync(inbox(project))) ?? []).filter((name) => name.endsWith('.txt')).sort();
  const noted = (id: string): RunEvent[] => {
    const text = ifPresent(() => readFileSync(join(inbox(project), id), 'utf8'));
    return text === undefined ? [] : [{ type: 'noted', id, text }];
  };
  const { run } = await project.store.update(runId, (now) => ({
    events: isUnfinished(now) ? ids.filter((id) => !now.notes.some((note) => note.id === id)).flatMap(noted) : [],
  }));
  if (isUnfinished(run)) for (const id of ids) rmSync(join(inbox(project), id), { force: true });
  return isUnfinished(run);
}
