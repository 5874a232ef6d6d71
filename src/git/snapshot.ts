import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stampOf, writeAtomic } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { readStored } from '../system/stored-json.ts';
import { fromRaw, GitError, git, gitRawList } from './git.ts';
import { type Listed, type Listing, listCovered, withheldIn } from './listing.ts';
import { lstatWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { type IndexGaps, updateIndex } from './snapshot-index.ts';
import { inSnapshotRepo, resetSnapshotRepo, snapshotGitDir } from './snapshot-repo.ts';
import { hasObject } from './trees.ts';

export interface Snapshot {
  tree: string;
  /** Files over the size limit, which the tree leaves out. */
  oversized: string[];
  /** Files and folders that it leaves out because they may not be read, or have a name that git refuses. */
  unreadable: string[];
  /** Files that `git add -A` would add, and that it leaves out because git ignored them before. */
  withheld: string[];
}

/** What the snapshot index holds, as of one version of it: the covered paths, less those that are `absent`. */
interface Memo extends Pick<IndexGaps, 'absent' | 'backdated'> {
  stamp: string;
  tree: string;
  listing: Listing;
}

const memoFile = (repo: Repository): string => join(snapshotGitDir(repo), 'memo.json');
const indexStamp = (repo: Repository): string => `2:${stampOf(join(snapshotGitDir(repo), 'index'))}`;

/** Saves the working tree as a git tree. HEAD, the index and the stash are neither read for content nor changed. */
export function snapshot(repo: Repository, base?: string): Promise<Snapshot> {
  const work = async () => {
    const memo = await trustedMemo(repo);
    try {
      return await capture(repo, base ?? null, memo);
    } catch (error) {
      // All that the snapshot repository holds can be made again, so one more try from nothing fixes any damage to it.
      if (!memo || !(error instanceof GitError)) throw error;
      return capture(repo, base ?? null);
    }
  };
  return withLock(join(repo.privateDir, 'snapshot'), work, 600_000);
}

/** None after a killed snapshot, or once `git gc` has taken the last tree, and with it blobs that the index names. */
async function trustedMemo(repo: Repository): Promise<Memo | undefined> {
  const memo = readStored<Memo>(memoFile(repo));
  try {
    return memo?.stamp === indexStamp(repo) && (await hasObject(repo, memo.tree)) ? memo : undefined;
  } catch {
    return undefined;
  }
}

async function capture(repo: Repository, base: string | null, memo?: Memo): Promise<Snapshot> {
  // We hold the lock, so git's own lock can only be left over from a git that was killed.
  if (memo) rmSync(join(snapshotGitDir(repo), 'index.lock'), { force: true });
  else resetSnapshotRepo(repo);
  const [listed, compared] = await Promise.allSettled([
    listCovered(repo, base, memo?.listing),
    memo ? touchedFiles(repo) : [],
  ]);
  if (listed.status === 'rejected') throw listed.reason;
  if (compared.status === 'rejected') throw compared.reason;
  const { listing, closed } = listed.value;

  const { came, gone } = await changeInPaths(repo, listed.value, memo);
  const isCovered = (path: string) => !gone.has(path);
  const backdated = memo?.backdated ?? [];
  const gaps = await updateIndex(repo, {
    drop: [...gone, ...backdated],
    held: compared.value.filter(isCovered),
    others: [...came, ...backdated.filter(isCovered)],
  });
  const stamp = indexStamp(repo);
  const tree = stamp === memo?.stamp ? memo.tree : await git(['write-tree'], inSnapshotRepo(repo));

  const next: Memo = { stamp: indexStamp(repo), tree, listing, absent: gaps.absent, backdated: gaps.backdated };
  const text = JSON.stringify(next);
  if (text !== JSON.stringify(memo)) writeAtomic(memoFile(repo), text);
  return {
    tree,
    oversized: gaps.oversized.map(fromRaw),
    unreadable: [...closed, ...gaps.unreadable.map(fromRaw)],
    withheld: withheldIn(listing).filter(lstatWithin(repo.root)).map(fromRaw),
  };
}

/** Files whose size, times or inode differ from the index's. Git passes over one that it may not look at. */
async function touchedFiles(repo: Repository): Promise<string[]> {
  let warning = '';
  const paths = await gitRawList(['diff-files', '-z', '--name-only'], {
    ...inSnapshotRepo(repo),
    warned: (text) => (warning = text),
  });
  if (warning.includes('Permission denied')) throw new GitError(warning);
  return paths;
}

/** The covered paths that the snapshot index lacks, and the paths that are covered no longer. */
async function changeInPaths(
  repo: Repository,
  { listing, tracked }: Listed,
  memo?: Memo,
): Promise<{ came: string[]; gone: Set<string> }> {
  const now = new Set([...(tracked ?? []), ...listing.extras]);
  let then = new Set(memo?.listing.extras);
  if (memo && tracked) then = new Set(await gitRawList(['ls-files', '-z'], inSnapshotRepo(repo)));
  const gone = new Set([...then].filter((path) => !now.has(path)));
  const stillAbsent = tracked ? [] : (memo?.absent ?? []).filter((path) => !gone.has(path));
  return { came: [...[...now].filter((path) => !then.has(path)), ...stillAbsent], gone };
}
