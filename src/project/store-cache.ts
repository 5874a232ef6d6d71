import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Replayed, replay, type Visit } from '../journal/history.ts';
import { verifiedAddition } from '../report/verified.ts';
import { ifPresent, stampOf, writeAtomic } from '../system/files.ts';
import { secretMask } from '../system/secrets.ts';
import { readStored } from '../system/stored-json.ts';

// Beside a journal lie its folded state and its rendered `verified.md`, so that a hook need not read all of it.

/** A run's state as of one version of its journal. */
export interface Folded extends Replayed {
  stamp: string;
  /** The size of the rendered copy that goes with this state; or all its text, when that copy may be behind. */
  rendered?: number;
  memory?: string;
}

const memoryFile = (journal: string): string => join(journal, '..', 'verified.md');
const stateFile = (journal: string): string => join(journal, '..', 'state.json');

/** Changes with any write to the journal, ours or not, and with the code that folds it. */
export const versionOf = (journal: string): string => `${process.env.LH_FOLD_ID}:${stampOf(journal)}`;

export const isCurrent = (journal: string, { stamp }: Folded): boolean => stamp === versionOf(journal);

export function loadFolded(journal: string): Folded {
  const stamp = versionOf(journal);
  return fromSaved(journal, stamp) ?? render(journal, stamp, '');
}

function render(journal: string, stamp: string, earlier: string, from?: Folded): Folded {
  let added = '';
  const visit: Visit = (entry, before, after) => {
    added += verifiedAddition({ entry, before, after });
  };
  return { ...replay(journal, visit, from), stamp, memory: earlier + secretMask()(added) };
}

/**
 * A reader often comes between a writer's line and its saving of the state. Good lines after the saved position can
 * only be from a writer that found all before them in order, so the reader folds just those.
 */
function fromSaved(journal: string, stamp: string): Folded | undefined {
  const saved = readStored<Folded>(stateFile(journal));
  if (!saved) return undefined;
  try {
    if (saved.stamp === stamp) return saved.rendered === statSync(memoryFile(journal)).size ? saved : undefined;
    const codeAndFile = (version: string) => version.split(':', 2).join();
    const earlier = codeAndFile(saved.stamp) === codeAndFile(stamp) && savedMemory(journal, saved)?.toString();
    const later = earlier ? render(journal, stamp, earlier, saved) : undefined;
    return later && later.position.lines > saved.position.lines ? later : undefined;
  } catch {
    return undefined;
  }
}

/** The bytes of `verified.md` as of `folded`, or of a later state if the copy on disk has been lost. */
export function memoryOf(journal: string, folded: Folded): Buffer {
  if (folded.memory !== undefined) return Buffer.from(folded.memory);
  return savedMemory(journal, folded) ?? Buffer.from(render(journal, folded.stamp, '').memory as string);
}

function savedMemory(journal: string, { rendered }: Folded): Buffer | undefined {
  const bytes = ifPresent(() => readFileSync(memoryFile(journal)));
  return bytes && rendered !== undefined && bytes.length >= rendered ? bytes.subarray(0, rendered) : undefined;
}

/** The caller holds the lock. The state is written last, so it is trusted only when the rendered copy is whole too. */
export function saveFolded(journal: string, { memory, ...folded }: Folded, added: string): Folded | undefined {
  try {
    if (memory === undefined) appendFileSync(memoryFile(journal), added);
    else writeAtomic(memoryFile(journal), memory + added);
    const before = memory === undefined ? (folded.rendered ?? 0) : Buffer.byteLength(memory);
    const saved = { ...folded, rendered: before + Buffer.byteLength(added) };
    writeAtomic(stateFile(journal), JSON.stringify(saved));
    return saved;
  } catch {
    // The journal has the events, and the next reader folds them again.
    return undefined;
  }
}
