import { lstatSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { fromRaw, git, gitRawList, rawInput } from './git.ts';
import { coveredPaths } from './listing.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';

export const MAX_FILE_BYTES = 50 * 1024 * 1024;

export interface Snapshot {
  tree: string;
  /** Files over the size limit, which the tree leaves out. */
  oversized: string[];
}

/** Saves the working tree as a git tree. HEAD, the index and the stash are neither read for content nor changed. */
export function snapshot(repo: Repository, base?: string): Promise<Snapshot> {
  return withLock(join(repo.vault, 'snapshot'), () => capture(repo, base), 600_000);
}

async function capture(repo: Repository, base?: string): Promise<Snapshot> {
  const options = shadow(repo);
  // We hold the lock, so this can only be left over from a git that was killed.
  rmSync(join(repo.vault, 'shadow', 'index.lock'), { force: true });
  const [covered, indexed, touched] = await Promise.all([
    coveredPaths(repo, base),
    gitRawList(['ls-files', '-z'], options),
    gitRawList(['diff-files', '-z', '--name-only'], options),
  ]);
  const known = new Set(indexed);
  const remove = indexed.filter((path) => !covered.has(path));
  const add: string[] = [];
  const oversized: string[] = [];
  const stat = statWithin(repo.root);
  const unsure = [...touched.filter((path) => covered.has(path)), ...[...covered].filter((path) => !known.has(path))];
  for (const path of unsure) {
    const stats = stat(path);
    const storable = stats?.isFile() || stats?.isSymbolicLink();
    if (stats && storable && stats.size <= MAX_FILE_BYTES) add.push(path);
    else {
      if (storable) oversized.push(fromRaw(path));
      if (known.has(path)) remove.push(path);
    }
  }
  const update = (flags: string[], paths: string[]) =>
    paths.length > 0 && git(['update-index', ...flags, '-z', '--stdin'], { ...options, input: rawInput(paths) });
  await update(['--force-remove'], remove);
  await update(['--add', '--remove', '--replace'], add);
  return { tree: await git(['write-tree'], options), oversized };
}

/** lstat for raw paths. A path that leads through a link is not in the tree. */
function statWithin(root: string): (path: string) => Stats | undefined {
  const folders = new Map<string, boolean>();
  const stat = (path: string): Stats | undefined => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (parent && !folders.has(parent)) folders.set(parent, stat(parent)?.isDirectory() ?? false);
    if (parent && !folders.get(parent)) return undefined;
    return ifPresent(() => lstatSync(Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')])));
  };
  return stat;
}
