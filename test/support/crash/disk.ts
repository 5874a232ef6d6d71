// A small disk of its own for a repository, which can be filled up.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../../src/system/errors.ts';
import { scratch } from '../scratch.ts';

const BYTES = 12 * 1024 * 1024;

export interface Disk {
  /** Leaves this many bytes free. */
  fill(room: number): void;
  makeRoom(): void;
  unmount(): void;
}

/** Makes the new folder `path`, on such a disk. */
export function mountDisk(path: string): Disk {
  const top = scratch();
  const ballast = join(top, 'ballast');
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${BYTES}`, 'tmpfs', top], { stdio: 'pipe' });
  for (const folder of [path, join(top, 'files')]) mkdirSync(folder, { recursive: true });
  execFileSync('mount', ['--bind', join(top, 'files'), path]);
  return {
    fill(room) {
      attempt(() => writeFileSync(ballast, Buffer.alloc(BYTES)));
      truncateSync(ballast, statSync(ballast).size - room);
    },
    makeRoom: () => rmSync(ballast, { force: true }),
    unmount: () => void execFileSync('umount', ['--lazy', path, top]),
  };
}

export function canMount(): boolean {
  const disk = attempt(() => mountDisk(scratch()));
  disk?.unmount();
  return disk !== undefined;
}
