// Finds the files that have changed, by their change time, which no program can set back.
import { lstatSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { withTemporaryPath } from '../../git/private-folder.ts';
import type { Repository } from '../../git/repository.ts';
import { attempt } from '../../system/errors.ts';
import { hasPosixShell } from '../../system/platform.ts';

/** Running a test writes in these. */
const CACHES = ['__pycache__', '.cache', '.vite', '.vite-temp', '.tmp'];
const FOLDERS_AT_ONCE = 200;

function walk(root: string, path: string, since: number): string[] {
  const stats = attempt(() => lstatSync(join(root, path)));
  if (!stats || CACHES.includes(basename(path))) return [];
  if (!stats.isDirectory()) return stats.ctimeMs > since ? [path] : [];
  return (attempt(() => readdirSync(join(root, path))) ?? []).flatMap((name) => walk(root, `${path}/${name}`, since));
}

/** The files and links in these folders that changed after `since`. `find` is several times as fast as Node's own calls. */
export async function changedSince(
  repo: Repository,
  folders: string[],
  since: number,
  platform = process.platform,
): Promise<string[]> {
  if (folders.length === 0) return [];
  if (!hasPosixShell(platform)) return folders.flatMap((folder) => walk(repo.root, folder, since));
  return withTemporaryPath(repo, 'mark', async (mark) => {
    writeFileSync(mark, '');
    utimesSync(mark, since / 1000, since / 1000);
    const skipped = CACHES.flatMap((name) => ['-o', '-name', name]).slice(1);
    const test = ['(', ...skipped, ')', '-prune', '-o', '!', '-type', 'd', '-cnewer', mark, '-print0'];
    const found: string[][] = [];
    for (let at = 0; at < folders.length; at += FOLDERS_AT_ONCE) {
      const starts = folders.slice(at, at + FOLDERS_AT_ONCE).map((folder) => `./${folder}`);
      const options = { cwd: repo.root, reject: false, maxBuffer: 2 ** 29 };
      const { stdout, exitCode, shortMessage } = await execa('find', [...starts, ...test], options);
      // It ends with 1 if a file vanishes or a folder is closed to us.
      if (exitCode !== 0 && exitCode !== 1) throw new Error(shortMessage);
      found.push(
        stdout
          .split('\0')
          .slice(0, -1)
          .map((path) => path.slice(2)),
      );
    }
    return found.flat();
  });
}
