import * as fs from 'node:fs';
import { join, sep } from 'node:path';
import { codeOf, InputError, messageOf } from '../system/errors.ts';
import { ifPresent, insideFolder, renameOver } from '../system/files.ts';
import { folderOf } from '../system/folders.ts';
import { foldsCase } from '../system/folding.ts';
import { restrict } from '../system/modes.ts';
import { fromRaw } from './git.ts';
import { noteModes, readLimits } from './modes.ts';
import { diskPath, foldersAbove, lstatWithin, signature } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import type { FileEdit } from './restore-plan.ts';
import { checkOut } from './trees.ts';

/** The name under which a file is written before it takes its place. */
const PARTIAL = '.lh-restoring';

const stagingOf = (repo: Repository): string => join(repo.privateDir, 'restore.tmp');

/**
 * Makes the planned changes. `read-tree -u` would write over ignored files and leave half a file if it were killed.
 * Here all the bytes are fetched first, `begin` is called, and then each file is replaced in one step.
 */
export async function restore(repo: Repository, edits: FileEdit[], begin: () => Promise<unknown>): Promise<void> {
  const removals = edits.filter(({ status }) => status === 'deleted');
  const writes = edits.filter(({ status }) => status !== 'deleted');
  const staging = stagingOf(repo);
  try {
    const entries = writes.map(({ entry }) => entry);
    await checkOut(repo, entries, staging);
    noteModes(
      repo,
      edits.map(({ raw }) => raw),
    );
    const limitFor = readLimits(repo);
    await begin();
    for (const edit of removals) restoring(edit, () => remove(repo.root, edit));
    // Where case is folded, a folder has to go before it can come back in its earlier spelling.
    if (foldsCase(repo.root)) removeEmptied(repo.root, removals);
    for (const edit of writes) restoring(edit, () => write(repo.root, staging, edit, limitFor));
    removeEmptied(repo.root, removals);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Removes what a killed restore left: its staging folder, and a half-written file in one of the folders that it has. */
export function clearKilledRestore(repo: Repository): void {
  const [staging, inTree] = [stagingOf(repo), lstatWithin(repo.root)];
  const clear = (prefix: string): void => {
    if (typeof inTree(prefix + PARTIAL) === 'object')
      beside(repo.root, prefix + PARTIAL, (name) => fs.unlinkSync(name));
    for (const name of fs.readdirSync(diskPath(staging, prefix), 'latin1')) {
      if (lstat(diskPath(staging, prefix + name))?.isDirectory()) clear(`${prefix}${name}/`);
    }
  };
  if (!fs.existsSync(staging)) return;
  clear('');
  fs.rmSync(staging, { recursive: true });
}

function restoring({ path }: FileEdit, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw new InputError(`${path} could not be restored: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

/**
 * Runs `work` while the process holds the folder of `raw`, so that no link can lead it elsewhere. Node can enter only
 * a folder whose name is UTF-8; any other is reached by its path.
 */
function beside<T>(root: string, raw: string, work: (name: Buffer, partial: Buffer) => T): T {
  const parent = folderOf(raw);
  const name = raw.slice(raw.lastIndexOf('/') + 1);
  if (fromRaw(parent).includes('\ufffd')) return work(diskPath(root, raw), diskPath(root, `${parent}/${PARTIAL}`));
  return insideFolder(join(root, fromRaw(parent)), () => work(diskPath('.', name), diskPath('.', PARTIAL)));
}

/** The same for work on a folder itself. */
function within(root: string, folder: string, work: (path: fs.PathLike) => void): void {
  if (fromRaw(folder).includes('\ufffd')) work(diskPath(root, folder));
  else insideFolder(join(root, fromRaw(folder)), () => work('.'));
}

const lstat = (path: Buffer): fs.Stats | undefined => ifPresent(() => fs.lstatSync(path));

function requireUnchanged(stats: fs.Stats | undefined, expected: string | undefined): void {
  if (signature(stats) !== expected) throw new Error('something wrote to it after the tree was saved');
}

function remove(root: string, { raw, seen }: FileEdit): void {
  beside(root, raw, (name) => {
    const stats = lstat(name);
    if (!stats) return;
    requireUnchanged(stats, seen);
    fs.unlinkSync(name);
  });
}

function write(
  root: string,
  staging: string,
  { raw, seen, status }: FileEdit,
  limitFor: (raw: string) => number,
): void {
  for (const folder of foldersAbove(raw).reverse()) {
    const limit = limitFor(`${folder}/`);
    if (!lstat(diskPath(root, folder))) beside(root, folder, (name) => fs.mkdirSync(name, limit));
    else if (limit !== 0o777) within(root, folder, (path) => restrict(path, limit));
  }
  if (lstat(diskPath(root, raw))?.isDirectory()) removeEmptyTree(root, raw);
  const source = diskPath(staging, raw);
  const wanted = fs.lstatSync(source);
  beside(root, raw, (name, partial) => {
    const present = lstat(name);
    requireUnchanged(present, status === 'added' ? undefined : seen);
    const mode = (present?.isFile() ? keptMode(present.mode, wanted.mode) : wanted.mode) & limitFor(raw);
    ifPresent(() => fs.unlinkSync(partial));
    try {
      if (wanted.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source, 'buffer'), partial);
      else copy(source, partial, mode);
      renameOver(partial, name);
    } finally {
      ifPresent(() => fs.unlinkSync(partial));
    }
  });
}

function copy(source: Buffer, destination: Buffer, mode: number): void {
  const fd = fs.openSync(destination, 'wx', 0o600);
  try {
    fs.writeFileSync(fd, fs.readFileSync(source));
    fs.fchmodSync(fd, mode & 0o777);
  } finally {
    fs.closeSync(fd);
  }
}

/** Git knows only the executable bit. The other permissions stay, so that a private file is still private. */
function keptMode(present: number, wanted: number): number {
  if ((present & 0o100) === (wanted & 0o100)) return present;
  return wanted & 0o100 ? present | ((present & 0o444) >> 2) : present & ~0o111;
}

/** Removes a folder that holds only folders. */
function removeEmptyTree(root: string, raw: string): void {
  for (const name of fs.readdirSync(diskPath(root, raw), 'latin1')) {
    if (lstat(diskPath(root, `${raw}/${name}`))?.isDirectory()) removeEmptyTree(root, `${raw}/${name}`);
  }
  beside(root, raw, (name) => fs.rmdirSync(name));
}

/** As git does, but never the folder that the user or the session is standing in. */
function removeEmptied(root: string, removals: FileEdit[]): void {
  const folders = [...new Set(removals.flatMap(({ raw }) => foldersAbove(raw)))].sort().reverse();
  const here = process.cwd() + sep;
  for (const folder of folders.filter((raw) => !here.startsWith(join(root, fromRaw(raw)) + sep))) {
    try {
      beside(root, folder, (name) => fs.rmdirSync(name));
    } catch (error) {
      // It still holds something, or a file or a link has taken its place.
      if (!(error instanceof InputError) && codeOf(error) === undefined) throw error;
    }
  }
}
