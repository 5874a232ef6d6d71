import { relative, sep } from 'node:path';
import type { Repository } from './repository.ts';

/** A path from the repository's root, with forward slashes; empty for the root itself. */
export function repoPath(repo: Repository, path: string): string {
  return relative(repo.root, path).split(sep).join('/');
}
