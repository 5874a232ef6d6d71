import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CONTRACT_FILE, LAYOUT } from '../hosts/layout.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent, insideFolder, readText, writeAtomic } from '../system/files.ts';
import type { Project } from './project.ts';

export const MAX_CONTRACT_BYTES = 64 * 1024;

// The agent can write `.lh-state/` and the hooks run outside the sandbox, so no link in it is ever followed.

const isFolder = (path: string): boolean => ifPresent(() => lstatSync(path))?.isDirectory() ?? false;

export function readNext(dir: string): string | undefined {
  const path = join(dir, CONTRACT_FILE);
  const stats = ifPresent(() => lstatSync(path));
  if (!stats) return undefined;
  if (stats.isSymbolicLink() || !isFolder(join(dir, LAYOUT.state))) {
    throw new InputError(`${CONTRACT_FILE} is behind a link. Remove the link and write a plain file.`);
  }
  return readText(path, MAX_CONTRACT_BYTES, CONTRACT_FILE)?.trimEnd() || undefined;
}

export function removeNext(dir: string): void {
  const folder = join(dir, LAYOUT.state);
  if (isFolder(folder)) insideFolder(folder, () => rmSync('next.yaml', { force: true, recursive: true }));
}

function put(name: string, bytes: Buffer, mode = 0o666): void {
  const stats = ifPresent(() => lstatSync(name));
  const isTooOpen = stats && process.platform !== 'win32' && stats.mode & 0o077 & ~mode;
  if (stats?.isFile() && !isTooOpen && stats.size === bytes.length && readFileSync(name).equals(bytes)) return;
  if (stats?.isDirectory()) rmSync(name, { recursive: true });
  writeAtomic(name, bytes, { mode });
}

/** Makes `.lh-state/` in `dir` hold these files, for their owner alone, whatever was done to it. */
export function writeStateFiles(dir: string, files: Record<string, string | Buffer>): void {
  const folder = join(dir, LAYOUT.state);
  if (!isFolder(folder)) {
    insideFolder(dir, () => {
      if (!isFolder(LAYOUT.state)) rmSync(LAYOUT.state, { force: true });
      mkdirSync(LAYOUT.state, { recursive: true });
    });
  }
  insideFolder(folder, () => {
    put('.gitignore', Buffer.from('*\n'));
    for (const [name, text] of Object.entries(files)) put(name, Buffer.from(text), 0o600);
  });
}

/** Brings `verified.md` up to date at the project's root, and beside the session if that started further down. */
export async function publishMemory(project: Project): Promise<void> {
  const { store } = project;
  if (store.latestId() === undefined) return;
  // Under the lock, or a slow hook could put an older text over a newer one.
  await store.locked(() => {
    const run = store.latest();
    if (!run) return;
    const text = store.memoryBytes(run.id);
    const dirs = new Set([project.root, join(project.repo.root, run.dir)]);
    if (run.status === 'open' || existsSync(join(project.cwd, LAYOUT.state))) dirs.add(project.cwd);
    for (const dir of dirs) {
      if (ifPresent(() => realpathSync.native(dir)) === dir) writeStateFiles(dir, { 'verified.md': text });
    }
  });
}
