import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CONTRACT_FILE, LAYOUT } from '../hosts/layout.ts';
import { attempt, InputError } from '../system/errors.ts';
import { ifPresent, insideFolder, readText, writeAtomic } from '../system/files.ts';
import type { Project } from './project.ts';

const MAX_CONTRACT_BYTES = 64 * 1024;

// The agent can write `.lh-state/` and the hooks run outside the sandbox, so no link in it is ever followed.

const isFolder = (path: string): boolean => ifPresent(() => lstatSync(path))?.isDirectory() ?? false;

const NEXT = basename(CONTRACT_FILE);
/** The contract's name while a check runs. No linter knows this ending. */
const HELD = 'next.held';

export function readNext(dir: string): string | undefined {
  for (const name of [NEXT, HELD]) {
    const path = join(dir, LAYOUT.state, name);
    const stats = ifPresent(() => lstatSync(path));
    if (!stats) continue;
    if (stats.isSymbolicLink() || !isFolder(join(dir, LAYOUT.state))) {
      throw new InputError(`${CONTRACT_FILE} is behind a link. Remove the link and write a plain file.`);
    }
    return readText(path, MAX_CONTRACT_BYTES, CONTRACT_FILE)?.trimEnd() || undefined;
  }
  return undefined;
}

function inStateFolder(dir: string, work: () => void): void {
  const folder = join(dir, LAYOUT.state);
  if (isFolder(folder)) insideFolder(folder, work);
}

export function removeNext(dir: string): void {
  inStateFolder(dir, () => {
    for (const name of [NEXT, HELD]) rmSync(name, { force: true, recursive: true });
  });
}

/** Hides the contract while `work` runs a check, which would otherwise judge how the manager has laid it out. */
export async function withNextHidden<T>(dir: string, work: () => Promise<T>): Promise<T> {
  attempt(() => inStateFolder(dir, () => renameSync(NEXT, HELD)));
  try {
    return await work();
  } finally {
    attempt(() => inStateFolder(dir, () => (existsSync(NEXT) ? rmSync(HELD) : renameSync(HELD, NEXT))));
  }
}

function put(name: string, bytes: Buffer, mode = 0o666): void {
  const stats = ifPresent(() => lstatSync(name));
  const isTooOpen = stats && process.platform !== 'win32' && stats.mode & 0o077 & ~mode;
  if (stats?.isFile() && !isTooOpen && stats.size === bytes.length && readFileSync(name).equals(bytes)) return;
  if (stats?.isDirectory()) rmSync(name, { recursive: true });
  writeAtomic(name, bytes, { mode });
}

/** Prettier reads no `.gitignore` but the outermost. With this setting it passes over the folder's files. */
const IGNORES = { '.gitignore': '*\n', '.prettierrc': '{ "requirePragma": true }\n' };

/** All that the kit may leave in the folder. The one by which a folder is found is last. */
export const STATE_FILES = [NEXT, HELD, ...Object.keys(IGNORES), 'verified.md'];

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
    for (const [name, text] of Object.entries(IGNORES)) put(name, Buffer.from(text));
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
