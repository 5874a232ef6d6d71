import { dirname, join } from 'node:path';
import { readBytes } from '../system/files.ts';

export interface FoundCheck {
  name: string;
  run: string;
  /** What it was read from, for the user. */
  source: string;
}

/** The project's folder, and the repository's root, up to which a workspace may keep its lock file. */
export interface Place {
  dir: string;
  top: string;
}

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;

export const read = (dir: string, name: string): string | undefined =>
  readBytes(join(dir, name), MAX_MANIFEST_BYTES, name)
    ?.toString()
    .replace(/^\ufeff/, '');

export function upwards({ dir, top }: Place): string[] {
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...upwards({ dir: dirname(dir), top })];
}
