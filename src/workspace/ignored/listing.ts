// What the working tree holds besides the latest snapshot: mostly what git ignores.

import type { Stats } from 'node:fs';
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fromRaw, gitRawList } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { inSnapshotRepo } from '../../git/snapshot-repo.ts';
import { isPlaceholder } from '../../hosts/agents/leftovers.ts';
import { attempt } from '../../system/errors.ts';
import { anyOf } from '../../system/text.ts';
import { BUILT, sharedOf } from '../copy/overlay.ts';

/**
 * `rebuilt`: dependencies that their tool brings up to date at each run. `file`: a plain file, which may be one of the
 * user's own, like `.env`. `other`: a link, an empty folder, or a folder too large to look into. `volatile`: what
 * editors and tools rewrite all the time.
 */
export type Kind = 'dependencies' | 'rebuilt' | 'output' | 'cache' | 'volatile' | 'file' | 'other';

const OUTPUT = anyOf(BUILT, /^(target|_build|_site|\.(nuxt|svelte-kit|astro|docusaurus|angular)|storybook-static)$/);
const VOLATILE = anyOf(
  /\.(log|pid|lock|tmp|sw[op]|tsbuildinfo|pyc|o|class|egg-info|lcov)$|-lock\.(json|yaml)$|-(journal|wal|shm)$|~$/,
  /^\..*cache$|^\.coverage|^(\.DS_Store|Thumbs\.db|workspace\.xml|\.gradle|\.hypothesis|\.vs)$/,
  /^(logs?|te?mp|htmlcov|test-results|playwright-report|(junit|coverage)[^/]*\.(xml|json|out))$/,
);

function kindOf(path: string, stats: Stats): Kind | undefined {
  if (stats.isSymbolicLink()) return 'other';
  const [name, shared] = [basename(path), sharedOf(path)];
  if (shared) return shared.isRebuilt ? 'rebuilt' : shared.linked || shared.copied ? 'dependencies' : 'cache';
  if (VOLATILE.test(name)) return 'volatile';
  if (!stats.isDirectory()) return stats.isFile() ? 'file' : 'cache';
  return OUTPUT.test(name) || existsSync(join(path, 'CMakeCache.txt')) ? 'output' : undefined;
}

/** How many entries one folder may hold and still be looked into. */
const MAX_ENTRIES = 2000;

export interface Outside {
  kind: Kind;
  /** The topmost folder above it that holds no file of the snapshot, or the file itself. */
  top: string;
}

function walk(root: string, top: string): [string, Outside][] {
  const found: [string, Outside][] = [];
  const pending = [top];
  for (const path of pending) {
    // It may be gone by now, or closed to us.
    attempt(() => {
      const kind = kindOf(join(root, path), lstatSync(join(root, path)));
      const names = kind ? [] : readdirSync(join(root, path));
      const opens = names.length > 0 && pending.length + names.length <= MAX_ENTRIES;
      if (opens) pending.push(...names.map((name) => `${path}/${name}`));
      else if (!isPlaceholder(join(root, path))) found.push([path, { kind: kind ?? 'other', top }]);
    });
  }
  return found;
}

/** By path from the root. Take a snapshot first. */
export async function listOutside(repo: Repository): Promise<Map<string, Outside>> {
  const tops = await gitRawList(['ls-files', '-z', '--others', '--directory'], inSnapshotRepo(repo));
  return new Map(tops.flatMap((raw) => walk(repo.root, fromRaw(raw).replace(/\/$/, ''))));
}
