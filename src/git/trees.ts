import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Recent } from '../system/recent.ts';
import { fromRaw, git, gitBytes, rawInput, rawList } from './git.ts';
import { withTemporaryPath } from './private-folder.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';

export interface Change {
  /** From the repository's root, with forward slashes. */
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

/** A change as a person reads it: a file that moved is `added`, with the name that it had, and not also `deleted`. */
export interface NamedChange extends Change {
  from?: string;
}

export interface RawChange extends Change {
  /** The path's bytes, a character to each. */
  raw: string;
  /** The new side, as a line for `update-index --index-info`. */
  entry: string;
}

const OBJECT_ID = /^[0-9a-f]{40,}$/;
const answers = new Recent<string, Buffer>(8);

/** A question about objects that are named by their ids has one answer for good, so the latest answers are kept. */
async function askAbout(repo: Repository, question: string[], objects: string[]): Promise<string[]> {
  const key = [repo.root, ...question, ...objects].join(' ');
  const output = answers.get(key) ?? (await gitBytes([...question, ...objects], inSnapshotRepo(repo)));
  if (objects.every((name) => OBJECT_ID.test(name))) answers.set(key, output);
  return rawList(output);
}

/** The raw rows of `ls-tree -r`: one for each file of a tree or a commit. */
export const treeRows = (repo: Repository, tree: string): Promise<string[]> =>
  askAbout(repo, ['ls-tree', '-r', '-z', '--full-tree'], [tree]);

/** The raw path of a row of the index or of a tree. */
export const pathOfRow = (row: string): string => row.slice(row.indexOf('\t') + 1);

export const isSubmoduleRow = (row: string): boolean => row.startsWith('160000');

/** The raw output of `diff-tree`, in which each changed file has its modes and ids, and then its path. */
export const diffFields = async (repo: Repository, from: string, to: string): Promise<string[]> =>
  from === to ? [] : askAbout(repo, ['diff-tree', '-r', '-z', '--no-renames'], [from, to]);

export async function rawChanges(repo: Repository, from: string, to: string): Promise<RawChange[]> {
  const fields = await diffFields(repo, from, to);
  const changes: RawChange[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode, , blob, letter] = (fields[at] as string).split(' ');
    const path = fields[at + 1] as string;
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    changes.push({ path: fromRaw(path), raw: path, status, entry: `${mode} ${blob}\t${path}` });
  }
  return changes;
}

export async function changesBetween(repo: Repository, from: string, to: string): Promise<Change[]> {
  return (await rawChanges(repo, from, to)).map(({ path, status }) => ({ path, status }));
}

/** Some of the changes between two trees, with each rename among them as one change. */
export async function withRenames(
  repo: Repository,
  from: string,
  to: string,
  changes: Change[],
): Promise<NamedChange[]> {
  const pathsOf = (status: Change['status']) =>
    new Set(changes.flatMap((change) => (change.status === status ? change.path : [])));
  const [added, deleted] = [pathsOf('added'), pathsOf('deleted')];
  if (added.size === 0 || deleted.size === 0) return changes;
  const listing = await patchBetween(repo, from, to, ['--name-status', '--diff-filter=R', '-z']);
  const origins = new Map<string, string>();
  for (const [, old = '', now = ''] of listing.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)) {
    if (deleted.has(old) && added.has(now)) origins.set(now, old);
  }
  const moved = new Set(origins.values());
  return changes
    .filter(({ path }) => !moved.has(path))
    .map((change) => (origins.has(change.path) ? { ...change, from: origins.get(change.path) } : change));
}

/** A unified diff, or with `--stat` and the like a summary. No diff driver or text converter runs. */
export async function patchBetween(
  repo: Repository,
  from: string,
  to: string,
  flags = ['-p'],
  paths: string[] = [],
): Promise<string> {
  const args = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv', ...flags, from, to, '--', ...paths];
  return (await gitBytes(args, inSnapshotRepo(repo, { GIT_LITERAL_PATHSPECS: '1' }))).toString();
}

/** Runs `work` on an index of its own, which holds `tree` with these `update-index --index-info` lines applied. */
function withIndex<T>(
  repo: Repository,
  tree: string | null,
  entries: string[],
  work: (env: Record<string, string>) => Promise<T>,
): Promise<T> {
  return withTemporaryPath(repo, 'index', async (index) => {
    const env = { GIT_INDEX_FILE: index };
    if (tree) await git(['read-tree', tree], inSnapshotRepo(repo, env));
    await git(['update-index', '--replace', '-z', '--index-info'], {
      ...inSnapshotRepo(repo, env),
      input: rawInput(entries),
    });
    return work(env);
  });
}

/** `tree` with these changes made to it. */
export function amend(repo: Repository, tree: string, changes: Pick<RawChange, 'entry'>[]): Promise<string> {
  const entries = changes.map(({ entry }) => entry);
  return withIndex(repo, tree, entries, (env) => git(['write-tree'], inSnapshotRepo(repo, env)));
}

/** Makes a new folder that holds these index entries as files, byte for byte. */
export async function checkOut(repo: Repository, entries: string[], folder: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  if (entries.length === 0) return;
  await withIndex(repo, null, entries, (env) =>
    git(['checkout-index', '--all'], inSnapshotRepo(repo, { ...env, GIT_WORK_TREE: folder })),
  );
}

/** `onto` with the changes between `from` and `to`, except those to paths where `onto` and `from` differ. */
export async function carryOver(repo: Repository, from: string, to: string, onto: string): Promise<string> {
  if (from === onto) return to;
  const contested = new Set((await rawChanges(repo, onto, from)).map(({ raw }) => raw));
  const changes = (await rawChanges(repo, from, to)).filter(({ raw }) => !contested.has(raw));
  return amend(repo, onto, changes);
}

export async function pathsBetween(repo: Repository, from: string, to: string): Promise<string[]> {
  return (await rawChanges(repo, from, to)).map(({ path }) => path);
}

/** The paths that changed between `from` and `to`, that `carryOver` leaves behind, and that still differ from `onto`. */
export async function contestedPaths(repo: Repository, from: string, to: string, onto: string): Promise<string[]> {
  const earlier = new Set(await pathsBetween(repo, onto, from));
  if (earlier.size === 0) return [];
  const differing = new Set(await pathsBetween(repo, onto, to));
  return (await pathsBetween(repo, from, to)).filter((path) => earlier.has(path) && differing.has(path));
}

/** Whether git still has the object. What no ref leads to is gone after `git gc`. */
export async function hasObject(repo: Repository, id: string): Promise<boolean> {
  if (existsSync(join(repo.commonDir, 'objects', id.slice(0, 2), id.slice(2)))) return true;
  return !(await git(['cat-file', '--batch-check'], { ...inSnapshotRepo(repo), input: `${id}\n` })).endsWith('missing');
}

/** Whether two trees are the same, leaving these paths aside. */
export async function sameApartFrom(
  repo: Repository,
  first: string,
  second: string,
  paths: string[],
): Promise<boolean> {
  return (await changesBetween(repo, first, second)).every(({ path }) => paths.includes(path));
}
