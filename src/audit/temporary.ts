import { mkdtempSync, readdirSync, realpathSync, rmdirSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { insideFolder } from '../system/files.ts';

/** A new folder that sandboxed commands can write in, and so can an agent. */
export function temporaryFolder(purpose: string): string {
  return mkdtempSync(join(realpathSync.native(tmpdir()), `lh-${purpose}-`));
}

function empty(folder: string): void {
  insideFolder(folder, () => {
    for (const entry of readdirSync('.', { withFileTypes: true })) {
      if (entry.isDirectory()) empty(join(folder, entry.name));
      (entry.isDirectory() ? rmdirSync : unlinkSync)(entry.name);
    }
  });
}

/** Unlike `rmSync`, it cannot be led elsewhere by a folder that becomes a link meanwhile. */
export function removeTemporary(folder: string): void {
  try {
    empty(folder);
    rmdirSync(folder);
  } catch {
    // What a command has locked or swapped is left to the system's own clearing; no verdict depends on it.
  }
}
