import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { insideFolder, writeAtomic } from '../../system/files.ts';
import { identify, isAlive, type ProcessId } from '../../system/liveness.ts';
import { isWithin } from '../../system/paths.ts';
import { readRecord } from './records.ts';

const notesIn = (privateDir: string) => join(privateDir, 'temporary');
const noteOn = (privateDir: string, folder: string) => join(notesIn(privateDir), `${basename(folder)}.json`);

/** Notes that this process has the folder, so that the next one clears it away if this one is killed. */
export function holdTemporary(privateDir: string, folder: string): string {
  fs.mkdirSync(notesIn(privateDir), { recursive: true });
  // A dead holder's note on this very name is about an earlier folder.
  releaseTemporary(privateDir, folder);
  for (const name of fs.readdirSync(notesIn(privateDir)).filter((entry) => entry.endsWith('.json'))) {
    const note = readRecord<{ folder: string; holder: ProcessId }>(join(notesIn(privateDir), name));
    if (note && !isAlive(note.holder)) removeTemporary(privateDir, note.folder);
  }
  writeAtomic(noteOn(privateDir, folder), JSON.stringify({ folder, holder: identify(process.pid) }));
  return folder;
}

/** Lets the folder outlive this process. */
export function releaseTemporary(privateDir: string, folder: string): void {
  fs.rmSync(noteOn(privateDir, folder), { force: true });
}

/** A folder that was kept under one host may be where the other's commands cannot write. */
export const isWritableTemporary = (folder: string): boolean => isWithin(fs.realpathSync.native(tmpdir()), folder);

/** A new folder that sandboxed commands can write in, and so can an agent. */
export function temporaryFolder(privateDir: string, purpose: string): string {
  return holdTemporary(privateDir, fs.mkdtempSync(join(fs.realpathSync.native(tmpdir()), `lh-${purpose}-`)));
}

/**
 * The same, under the name that it had last time if that is free. Compilers key their caches by path, so in a folder
 * with a new name every package would be built again.
 */
export function recurringFolder(privateDir: string, purpose: string): string {
  const id = createHash('sha256').update(privateDir).digest('hex').slice(0, 10);
  const folder = join(fs.realpathSync.native(tmpdir()), `lh-${purpose}-${id}`);
  try {
    fs.mkdirSync(folder, 0o700);
  } catch {
    return temporaryFolder(privateDir, purpose);
  }
  return holdTemporary(privateDir, folder);
}

function empty(folder: string): void {
  insideFolder(folder, () => {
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
  releaseTemporary(privateDir, folder);
}
