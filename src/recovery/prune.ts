import { existsSync, lstatSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bytesKeptBy, deleteRefs, type KeptRef, keptRefs } from '../git/checkpoints.ts';
import { prunePrivateObjects } from '../git/private-objects.ts';
import { snapshotGitDir } from '../git/snapshot-repo.ts';
import { JournalError } from '../journal/file.ts';
import { isUnfinished } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { type RunStore, storesOfAllWorktrees } from '../project/store.ts';
import { ifPresent } from '../system/files.ts';
import { unusedVersions } from '../workspace/ignored/inventory.ts';
import { selfIgnoringRules } from './restore.ts';
import { bytesAt } from './space.ts';

const DAY_MS = 24 * 3_600_000;
/** A session can be resumed, and its words may then be a run's request. */
const PROMPT_DAYS = 30;

export interface Pruning {
  runs: string[];
  refs: KeptRef[];
  /** Logs, caches and leftovers, and their size. */
  paths: string[];
  fileBytes: number;
  /** The most that `git gc` can free once the refs are gone. */
  objectBytes: number;
  /** The latest run, if it stays, and why. */
  kept: { id: string; why: 'unfinished' | 'latest' | 'unreadable' } | null;
}

/** `all`: the latest run too, if it is over. */
export async function planPrune(project: Project, all: boolean): Promise<Pruning> {
  const { repo, store } = project;
  // The refs first: a run that opens after this has none among them.
  const every = await keptRefs(repo);
  const folders = store.folders().filter((id) => id !== store.pendingId());
  const kept = runToKeep(store, all);
  const recorded = (id: string) => [store.journal(id), store.damagedJournal(id)].some(existsSync);
  // Without `all`, a run that was set aside unread keeps its checkpoints until another has opened.
  const newest = all ? undefined : folders.findLast(recorded);
  const ids = folders.filter((id) => recorded(id) && id !== kept?.id && id !== newest);
  const isOrphan = orphansIn(project);
  const goes = (ref: KeptRef) => ids.includes(ref.run) || (isOrphan(ref) && Date.now() - ref.createdAt > DAY_MS);
  const refs = every.filter(goes);
  const ofRuns = ids.flatMap((id) => [store.logs(id), selfIgnoringRules(project, id)]);
  const paths = [...ofRuns, ...unusedVersions(repo), ...leftovers(project)].filter(existsSync);
  return {
    ...{ refs, paths, kept },
    runs: ids.filter((id) => !store.isPruned(id)),
    fileBytes: paths.reduce((sum, path) => sum + bytesAt(path), 0),
    objectBytes: await bytesKeptBy(
      repo,
      refs,
      every.filter((ref) => !goes(ref)),
    ),
  };
}

function runToKeep(store: RunStore, all: boolean): Pruning['kept'] {
  const id = store.latestId();
  if (id === undefined) return null;
  try {
    const run = store.latest();
    if (isUnfinished(run) || run?.restoring) return { id, why: 'unfinished' };
    return all || store.isPruned(id) ? null : { id, why: 'latest' };
  } catch (error) {
    if (error instanceof JournalError) return { id, why: 'unreadable' };
    throw error;
  }
}

const entriesOf = (folder: string): string[] =>
  (ifPresent(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));

/** Tells the refs of runs that no worktree has on record: a removed worktree's, and those of a run that is just opening. */
export function orphansIn({ repo }: Project): (ref: KeptRef) => boolean {
  const known = new Set(storesOfAllWorktrees(repo.commonDir).flatMap((store) => store.folders()));
  return ({ run }) => !known.has(run);
}

/** What killed processes left behind, and the words of sessions that never opened a run. */
function leftovers({ repo, store }: Project): string[] {
  const olderThan = (days: number) => (path: string) =>
    Date.now() - (ifPresent(() => lstatSync(path).mtimeMs) ?? Date.now()) > days * DAY_MS;
  const prompts = join(repo.privateDir, 'prompts');
  const folders = [repo.privateDir, snapshotGitDir(repo), prompts, ...store.folders().map((id) => store.folder(id))];
  const temporary = folders.flatMap(entriesOf).filter((path) => path.endsWith('.tmp'));
  return [...new Set([...temporary.filter(olderThan(1)), ...entriesOf(prompts).filter(olderThan(PROMPT_DAYS))])];
}

/** Takes no lock and deletes before it writes, so that it works on a full disk. */
export async function prune({ repo, store }: Project, { runs, refs, paths }: Pruning): Promise<void> {
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  for (const id of runs) writeFileSync(store.prunedMark(id), '');
  await deleteRefs(repo, refs);
  await prunePrivateObjects(repo, Date.now() - DAY_MS);
}
