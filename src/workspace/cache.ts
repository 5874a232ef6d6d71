import { createHash, randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { readStored } from '../system/stored-json.ts';
import { holdTemporary, isWritableTemporary, keepTemporary, removeTemporary, temporaryFolder } from './temporary.ts';

/** Changes with any write below the folder, since no program can set a file's change time. Null if it is empty or unreadable. */
function fingerprint(folder: string): string | null {
  const hash = createHash('sha256');
  let entries = 0;
  const visit = (path: string) => {
    const stats = lstatSync(path, { bigint: true });
    hash.update(`${path}\0${stats.ino} ${stats.size} ${stats.ctimeNs}\0`);
    entries++;
    if (stats.isDirectory()) for (const name of readdirSync(path).sort()) visit(join(path, name));
  };
  try {
    visit(folder);
  } catch {
    return null;
  }
  return entries > 1 ? hash.digest('hex') : null;
}

/** Takes the record away, so that two hooks never use one cache at once. */
function claim(privateDir: string, record: string): string | undefined {
  const claimed = `${record}.${randomUUID()}`;
  ifPresent(() => renameSync(record, claimed));
  const kept = readStored<{ folder: string; print: string }>(claimed);
  rmSync(claimed, { force: true });
  if (!kept) return undefined;
  const folder = holdTemporary(privateDir, kept.folder);
  if (isWritableTemporary(folder) && fingerprint(folder) === kept.print) return folder;
  removeTemporary(privateDir, folder);
  return undefined;
}

/**
 * Lends `work` a folder for compiled code, which is kept from one command to the next. It has to be where the sandbox
 * can write, so an agent could plant a passing build there. One that was touched between two commands is thrown away.
 */
export async function withCache<T>(privateDir: string, name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const record = join(privateDir, `${name}.json`);
  const folder = claim(privateDir, record) ?? temporaryFolder(privateDir, name);
  try {
    return await work(folder);
  } finally {
    const print = existsSync(record) ? null : fingerprint(folder);
    if (print) {
      writeAtomic(record, JSON.stringify({ folder, print }));
      keepTemporary(privateDir, folder);
    } else removeTemporary(privateDir, folder);
  }
}
