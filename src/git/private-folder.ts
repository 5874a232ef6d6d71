import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../system/errors.ts';
import type { Repository } from './repository.ts';

/**
 * Makes the private folder, or one that is there already, its owner's alone. So too the main checkout's, which holds
 * what all worktrees share. In a sandbox the git directory is read-only, and nothing is done.
 */
export function securePrivateFolder({ commonDir, privateDir }: Repository): void {
  attempt(() => mkdirSync(privateDir, 0o700));
  for (const folder of new Set([privateDir, join(commonDir, basename(privateDir))])) {
    attempt(() => {
      chmodSync(folder, 0o700);
      // The links that an earlier release made here break `node --test`.
      rmSync(join(folder, 'packages/cargo'), { recursive: true, force: true });
    });
  }
}
