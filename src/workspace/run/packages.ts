// Package caches that an executor can write. The user's own are under HOME, which the sandbox keeps read-only.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { cachesNote } from '../../../templates/executor.ts';
import type { Project } from '../../project/project.ts';
import { ifPresent, writeAtomic } from '../../system/files.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { readStored } from '../../system/stored-json.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { installProbes } from '../../toolchains/probes/install.ts';
import type { Caches, Downloads, Toolchain } from '../../toolchains/toolchain.ts';
import { isWritableTemporary, keepTemporary, removeTemporary, temporaryFolder } from '../temporary.ts';

const home = (privateDir: string) => join(privateDir, 'packages');
const recordOf = (privateDir: string) => join(home(privateDir), 'folder.json');

/** The writable folder, unless the system has cleared it away. Anyone may have taken its name since. */
function keptFolder(privateDir: string): string | undefined {
  const folder = readStored<{ folder: string }>(recordOf(privateDir))?.folder;
  const stats = folder ? ifPresent(() => fs.lstatSync(folder)) : undefined;
  return stats?.isDirectory() && stats.uid === process.getuid?.() ? folder : undefined;
}

function writableFolder(privateDir: string): string {
  const kept = keptFolder(privateDir);
  if (kept && isWritableTemporary(kept)) return keepTemporary(privateDir, kept);
  if (kept) removeTemporary(privateDir, kept);
  const folder = temporaryFolder(privateDir, 'packages');
  fs.mkdirSync(home(privateDir), { recursive: true });
  writeAtomic(recordOf(privateDir), JSON.stringify({ folder }));
  return keepTemporary(privateDir, folder);
}

/** The shell lines that each package manager gives. */
function scriptOf(privateDir: string, writable: string, linesOf: (downloads: Downloads, caches: Caches) => string[]) {
  return TOOLCHAINS.flatMap(({ name, downloads }) => {
    const share = (...args: string[]) => {
      const argv = [process.execPath, join(installProbes(privateDir), name, 'share.cjs'), ...args];
      return `eval "$(${argv.map(quote).join(' ')})"`;
    };
    return downloads ? linesOf(downloads, { writable, guarded: home(privateDir), share }) : [];
  });
}

/**
 * Writes the file that points an executor's caches at a writable folder, and gives the line of its brief that says so.
 * Undefined where none is needed. `online` tells whether its commands can reach a registry, and is undefined where they
 * can write the user's caches anyway.
 */
export function executorCaches(project: Project, online: boolean | undefined): string | undefined {
  if (online === undefined || !hasPosixShell(process.platform)) return undefined;
  const has = (name: string) =>
    [project.cwd, project.root, project.repo.root].some((dir) => fs.existsSync(join(dir, name)));
  const all = TOOLCHAINS.flatMap(({ downloads }) => downloads ?? []);
  const needy = all.filter(({ neededFor, onlyIfNeeded }) => (online && !onlyIfNeeded) || neededFor?.some(has));
  if (needy.length === 0) return undefined;
  const { privateDir } = project.repo;
  const script = scriptOf(privateDir, writableFolder(privateDir), (downloads, caches) =>
    downloads.onlyIfNeeded && !needy.includes(downloads) ? [] : downloads.forExecutor(caches, online, has),
  );
  if (!online) script.push(addedPackages(privateDir) ?? '');
  const file = join(home(privateDir), 'env.sh');
  writeAtomic(file, `${script.join('\n')}\n`);
  const programs = needy.flatMap(({ program }) => program ?? []).sort();
  return cachesNote(
    quote(file),
    programs,
    online,
    online ? all.flatMap(({ firstStep }) => firstStep?.(has) ?? []) : [],
  );
}

/** A package manager's command for the folder `dir`, after the lines that give it caches which it can write. */
export function withWritableCaches(
  { repo: { privateDir } }: Project,
  toolchain: Toolchain,
  dir: string,
  run: string,
): string {
  const has = (name: string) => fs.existsSync(join(dir, name));
  const script = scriptOf(privateDir, writableFolder(privateDir), (downloads, caches) =>
    downloads === toolchain.downloads ? downloads.forExecutor(caches, true, has) : [],
  );
  return [...script, run].join('; ');
}

/** For checks: a shell line that lets them find what an executor downloaded, if one did. */
export function addedPackages(privateDir: string): string | undefined {
  const folder = keptFolder(privateDir);
  if (!folder) return undefined;
  return scriptOf(privateDir, folder, ({ forChecks }, caches) => forChecks?.(caches) ?? []).join('; ') || undefined;
}
