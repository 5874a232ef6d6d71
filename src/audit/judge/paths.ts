import { isAbsolute, posix } from 'node:path';
import picomatch from 'picomatch';
import { repoPath } from '../../git/repo-path.ts';
import type { Repository } from '../../git/repository.ts';
import type { Project } from '../../project/project.ts';
import type { AuditRules } from '../rules.ts';
import type { Bounds } from './byproducts.ts';

/**
 * Matches paths from the repository's root against what a person or a model wrote: a file, a folder or a glob,
 * meant from `dir` or from the root.
 */
export function pathMatcher(repo: Repository, dir: string, patterns: string[]): (path: string) => boolean {
  const rooted = patterns
    // A backslash is a glob's escape, or it was typed on Windows. A policy is shared, so both hold on every system.
    .flatMap((pattern) => [pattern, pattern.replaceAll('\\', '/')])
    .flatMap((pattern) =>
      isAbsolute(pattern) ? [repoPath(repo, pattern), `.${pattern}`] : [posix.join(dir, pattern), pattern],
    )
    .map((pattern) => posix.normalize(pattern).normalize().replace(/\/$/, ''));
  if (rooted.includes('.')) return () => true;
  const glob = picomatch(
    rooted.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true, nonegate: true },
  );
  // A name such as `app/(shop)/[id].tsx` is a file first and a glob second.
  const covers = (path: string) =>
    rooted.some((pattern) => path === pattern || path.startsWith(`${pattern}/`)) || glob(path);
  // An é is one character as most people type it, and often two in a name that macOS wrote.
  return (path) => covers(path.normalize());
}

export function boundsOf(
  { repo, root }: Project,
  { policy, dir, scope, waivers }: Pick<AuditRules, 'policy' | 'dir' | 'scope' | 'waivers'>,
): Bounds {
  return {
    isListed: pathMatcher(repo, repoPath(repo, root), [...policy.locked, ...policy.protect]),
    mayStamp: pathMatcher(
      repo,
      dir,
      waivers.map(({ subject }) => subject),
    ),
    inScope: scope.length > 0 ? pathMatcher(repo, dir, scope) : () => true,
  };
}
