// Versions of the user's own ignored files. They lie in the private folder, and never among git's objects.

import { createHash } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { foldersAbove } from '../../git/raw-paths.ts';
import type { Repository } from '../../git/repository.ts';
import { attempt } from '../../system/errors.ts';
import { insideFolder, writeAtomic } from '../../system/files.ts';
import { readPlainFile } from '../../system/plain-file.ts';

export const MAX_LOCAL_BYTES = 1024 * 1024;

/** A file's digest and mode. Null stands for no file. */
export type Saved = string | null;

export const savedFolder = ({ privateDir }: Repository): string => join(privateDir, 'local-files');

export const fileOfSaved = (repo: Repository, version: string): string =>
  join(savedFolder(repo), version.split('.')[0] as string);

/** Null for anything but a small plain file. */
export function saveFile(repo: Repository, path: string): Saved {
  const [folder, name] = [dirname(join(repo.root, path)), basename(path)];
  const read = () => ({ bytes: readPlainFile(name, MAX_LOCAL_BYTES), mode: lstatSync(name).mode & 0o777 });
  const { bytes, mode = 0 } = attempt(() => insideFolder(folder, read)) ?? {};
  if (typeof bytes !== 'object') return null;
  const version = `${createHash('sha256').update(bytes).digest('hex').slice(0, 32)}.${mode.toString(8)}`;
  if (existsSync(fileOfSaved(repo, version))) return version;
  mkdirSync(savedFolder(repo), { recursive: true, mode: 0o700 });
  // Packed, so that a search for a secret's name does not come upon its copy.
  writeAtomic(fileOfSaved(repo, version), gzipSync(bytes), { mode: 0o600, flush: true });
  return version;
}

/** It follows no link, and replaces no folder. */
export function restoreFile(repo: Repository, path: string, version: Saved): void {
  for (const folder of foldersAbove(path).reverse()) {
    insideFolder(dirname(join(repo.root, folder)), () => mkdirSync(basename(folder), { recursive: true }));
  }
  insideFolder(dirname(join(repo.root, path)), () => {
    if (version === null) return rmSync(basename(path), { force: true });
    writeAtomic(basename(path), gunzipSync(readFileSync(fileOfSaved(repo, version))), { mode: 0o600, flush: true });
    chmodSync(basename(path), Number.parseInt(version.split('.')[1] as string, 8));
  });
}
