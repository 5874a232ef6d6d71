import { createHash, randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { removeTemporary, temporaryFolder } from './temporary.ts';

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
function claim(record: string): string | undefined {
  const claimed = `${record}.${randomUUID()}`;
  const text = ifPresent(() => {
    renameSync(record, claimed);
    return readFileSync(claimed, 'utf8');
  });
  if (!text) return undefined;
  rmSync(claimed);
  const { folder, print } = JSON.parse(text);
  if (fingerprint(folder) === print) return folder;
  removeTemporary(folder);
  return undefined;
}

/**
 * Lends `work` a folder for compiled code, which is kept from one command to the next. It has to be where the sandbox
 * can write, so an agent could plant a passing build there. One that was touched between two commands is thrown away.
 */
export async function withCache<T>(vault: string, name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const record = join(vault, `${name}.json`);
  const folder = claim(record) ?? temporaryFolder(name);
  try {
    return await work(folder);
  } finally {
    const print = existsSync(record) ? null : fingerprint(folder);
    if (print) writeAtomic(record, JSON.stringify({ folder, print }));
    else removeTemporary(folder);
  }
}
