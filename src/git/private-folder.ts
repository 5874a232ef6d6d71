import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { temporaryName } from '../system/files.ts';
import type { Repository } from './repository.ts';

/**
 * Makes the private folder, or one that is there already, its owner's alone. So too the main checkout's, which holds
 * what all worktrees share. In a sandbox the git directory is read-only, and nothing is done.
 */
export function securePrivateFolder({ commonDir, privateDir }: Repository): void {
  attempt(() => mkdirSync(privateDir, 0o700));
  for (const folder of new Set([privateDir, join(commonDir, basename(privateDir))])) {
    attempt(() => chmodSync(folder, 0o700));
  }
}

/** Runs `work` with a path in the private folder that nothing else uses, and removes what it makes there. */
export async function withTemporaryPath<T>(
  { privateDir }: Repository,
  name: string,
  work: (path: string) => Promise<T>,
): Promise<T> {
  const path = temporaryName(join(privateDir, name));
  try {
    return await work(path);
  } finally {
    rmSync(path, { recursive: true, force: true });
  }
}
