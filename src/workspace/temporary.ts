// The kit's folders in the system's temporary folder. Each has a note, by which a later process finds it after a kill.
import { createHash, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '../system/errors.ts';
import { ifPresent, insideFolder, removeAbandoned, writeAtomic } from '../system/files.ts';
import { identify, isAlive, type ProcessId } from '../system/liveness.ts';
import { isWithin } from '../system/paths.ts';
import { readStored } from '../system/stored-json.ts';

/** A folder stays while its holder lives, or while the private folder that it is kept for exists. */
type Note = { folder: string } & ({ holder: ProcessId } | { keptFor: string });

/** In the main checkout's private folder, since `git worktree remove` takes a linked worktree's with it. */
function notesIn(privateDir: string): string {
  const gitDir = dirname(privateDir);
  const toCommon = ifPresent(() => fs.readFileSync(join(gitDir, 'commondir'), 'utf8'));
  return resolve(gitDir, toCommon?.trim() ?? '', basename(privateDir), 'temporary');
}

const noteOn = (privateDir: string, folder: string) => join(notesIn(privateDir), `${basename(folder)}.json`);

function note(privateDir: string, what: Note): string {
  fs.mkdirSync(notesIn(privateDir), { recursive: true, mode: 0o700 });
  writeAtomic(noteOn(privateDir, what.folder), JSON.stringify(what));
  return what.folder;
}

/** Gives the folder to this process. */
export const holdTemporary = (privateDir: string, folder: string): string =>
  note(privateDir, { folder, holder: identify(process.pid) });

/** Lets the folder outlive this process. */
export const keepTemporary = (privateDir: string, folder: string): string =>
  note(privateDir, { folder, keptFor: privateDir });

function sweep(privateDir: string, isKept: (keptFor: string) => boolean = fs.existsSync): void {
  const notes = notesIn(privateDir);
  for (const name of (ifPresent(() => fs.readdirSync(notes)) ?? []).filter((entry) => entry.endsWith('.json'))) {
    const found = readStored<Note>(join(notes, name));
    const stays = !found || ('holder' in found ? isAlive(found.holder) : isKept(found.keptFor));
    if (!stays) removeTemporary(privateDir, found.folder);
  }
  for (const folder of [privateDir, notes]) removeAbandoned(folder);
}

/** Where a worktree records the folders that it keeps between commands. */
const RECORDS = ['cache.json', 'target.json', 'packages/folder.json'];

/**
 * Removes this worktree's temporary folders, and those of killed processes and removed worktrees. Call it before the
 * private folder is emptied. The main checkout's holds the notes of all worktrees, so with it their caches go too.
 */
export function removeAllTemporary(privateDir: string): void {
  const notes = notesIn(privateDir);
  const isMain = dirname(notes) === privateDir;
  for (const name of RECORDS) {
    const kept = readStored<{ folder: string }>(join(privateDir, name));
    if (kept) removeTemporary(privateDir, kept.folder);
  }
  sweep(privateDir, (keptFor) => !isMain && keptFor !== privateDir && fs.existsSync(keptFor));
  for (const folder of isMain ? [notes] : [notes, dirname(notes)]) attempt(() => fs.rmdirSync(folder));
}

/** A folder that was kept under one host may be where the other's commands cannot write. */
export const isWritableTemporary = (folder: string): boolean => isWithin(fs.realpathSync.native(tmpdir()), folder);

const pathOf = (purpose: string, id: string) => join(fs.realpathSync.native(tmpdir()), `lh-${purpose}-${id}`);

/** A new folder that sandboxed commands can write in, and so can an agent. It is noted before it is made. */
export function temporaryFolder(privateDir: string, purpose: string): string {
  sweep(privateDir);
  const folder = holdTemporary(privateDir, pathOf(purpose, randomBytes(6).toString('hex')));
  fs.mkdirSync(folder, 0o700);
  return folder;
}

/**
 * The same, under the name that it had last time if that is free. Compilers key their caches by path, so in a folder
 * with a new name every package would be built again.
 */
export function recurringFolder(privateDir: string, purpose: string): string {
  sweep(privateDir);
  const folder = pathOf(purpose, createHash('sha256').update(privateDir).digest('hex').slice(0, 10));
  try {
    fs.mkdirSync(folder, 0o700);
  } catch {
    return temporaryFolder(privateDir, purpose);
  }
  return holdTemporary(privateDir, folder);
}

function empty(folder: string): void {
  insideFolder(folder, () => {
    // Go, for one, makes its downloads read-only.
    fs.chmodSync('.', 0o700);
    for (const entry of fs.readdirSync('.', { withFileTypes: true })) {
      if (entry.isDirectory()) empty(join(folder, entry.name));
      (entry.isDirectory() ? fs.rmdirSync : fs.unlinkSync)(entry.name);
    }
  });
}

/** Unlike `rmSync`, it cannot be led elsewhere by a folder that becomes a link meanwhile. */
export function removeTemporary(privateDir: string, folder: string): void {
  try {
    empty(folder);
    fs.rmdirSync(folder);
  } catch {
    // What a command has locked or swapped is left to the system's own clearing; no verdict depends on it.
  }
  fs.rmSync(noteOn(privateDir, folder), { force: true });
}
