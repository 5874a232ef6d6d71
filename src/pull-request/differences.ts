// How the audited files differ from a branch.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fromRaw, git, gitRawList, toRaw } from '../git/git.ts';
import { ignoredByTree } from '../git/ignore-rules.ts';
import { among } from '../git/ignored-record.ts';
import { signaturesOf } from '../git/oversized.ts';
import type { Repository } from '../git/repository.ts';
import { inSnapshotRepo } from '../git/snapshot-repo.ts';
import { asAdded, type Entries, entriesIn, entriesOf, filtersOf } from '../git/staging.ts';
import type { Change } from '../git/trees.ts';
import { isSparse } from '../git/user-index.ts';
import type { Audit } from '../journal/results.ts';
import { type BranchContext, submoduleOf } from './context.ts';

/** A change that leads from the branch to the audited files. */
export interface Difference extends Change {
  /** `hidden`: git is told to pass over the file. `refused`: and a round's change to it is not on the branch. */
  why?: 'hidden' | 'refused' | 'oversized' | 'ignored' | 'unreadable' | 'submodule';
}

/** The raw paths, among these of a snapshot, that `git status` would show as changed or new if `onto` were HEAD. */
export async function uncommitted(
  { project: { repo }, start }: BranchContext,
  onto: string,
  snapshot: string,
  [committed, files]: [Entries, Entries],
): Promise<string[]> {
  const unlike = [...files].flatMap(([raw, entry]) => (entry === committed.get(raw) ? [] : { raw, entry }));
  const doubtful = unlike.filter(({ raw }) => committed.has(raw));
  const added = await asAdded(repo, { onto, snapshot, trusted: start, dry: true }, doubtful);
  return unlike.flatMap(({ raw }) => (committed.has(raw) && added.get(raw) === committed.get(raw) ? [] : raw));
}

/** The files of a submodule's commit, if it has that. They are read without its config, which could run a program. */
async function submoduleFiles(repo: Repository, raw: string, entry: string): Promise<Entries | undefined> {
  const cwd = join(repo.root, fromRaw(raw));
  if (!existsSync(join(cwd, '.git'))) return undefined;
  const objects = await git(['rev-parse', '--git-path', 'objects'], { cwd, allow: [128] });
  const options = { ...inSnapshotRepo(repo, { GIT_OBJECT_DIRECTORY: resolve(cwd, objects) }), allow: [128] };
  return entriesOf(await gitRawList(['ls-tree', '-r', '-z', entry.split(/[ \t]/)[1] as string], options), `${raw}/`);
}

/** The files of a commit as a snapshot would list them: those of each submodule that is checked out are among them. */
async function withSubmodules(repo: Repository, entries: Entries, tree: string): Promise<Entries> {
  // The loop goes on to the entries that it adds, and so to nested submodules.
  for (const [raw, entry] of entries) {
    if (!entry.startsWith('160000') || !existsSync(join(repo.root, fromRaw(raw)))) continue;
    entries.delete(raw);
    const files = (await submoduleFiles(repo, raw, entry)) ?? new Map();
    const ignored = await ignoredByTree(repo, tree, [...files.keys()], [`${raw}/`]);
    for (const [path, line] of files) if (!ignored.has(path)) entries.set(path, line);
  }
  return entries;
}

/** The files too large for a snapshot that are as the audit saw them, and that by the user's index are as in `tip`. */
async function sameOversized(
  { project: { repo }, hidden }: BranchContext,
  audit: Audit,
  tip: string,
): Promise<string[]> {
  const now = Object.entries(signaturesOf(repo, Object.keys(audit.oversized ?? {})));
  const untouched = now.flatMap(([path, seen]) => (seen === audit.oversized?.[path] ? toRaw(path) : []));
  if (untouched.length === 0) return [];
  const options = { cwd: repo.root, env: { GIT_LITERAL_PATHSPECS: '1' } };
  const filtered = await filtersOf(options, untouched);
  const same: string[] = [];
  for (const raw of untouched.filter((path) => !filtered.has(path) && !hidden.has(path))) {
    if (!(await git(['diff-index', '--name-only', tip, '--', fromRaw(raw)], options))) same.push(raw);
  }
  return same;
}

/** What `git status` would show if `tip` were HEAD and the audited files the working tree. A submodule is one change. */
export async function differencesFrom(context: BranchContext, audit: Audit, tip: string): Promise<Difference[]> {
  const { repo } = context.project;
  const files = await entriesIn(repo, audit.tree);
  const committed = await withSubmodules(repo, await entriesIn(repo, tip), audit.tree);
  const same = new Set(await sameOversized(context, audit, tip));
  const unseen = unseenIn(audit);
  const isUnseen = among([...unseen.keys()]);
  const isThere = (raw: string) => files.has(raw) || isUnseen(fromRaw(raw));
  const sparse = await isSparse(repo);
  const differing = [
    ...(await uncommitted(context, tip, audit.tree, [committed, files])),
    ...[...unseen.keys()].map(toRaw).filter((raw) => !committed.has(raw) || !same.has(raw)),
    ...[...committed.keys()].filter((raw) => !isThere(raw) && !(sparse && context.hidden.has(raw))),
  ];
  const found = differing.map((raw): Difference => {
    const path = fromRaw(raw);
    const folder = submoduleOf(context, path);
    if (folder !== undefined && folder !== path) return { path: folder, status: 'modified', why: 'submodule' };
    const status = !committed.has(raw) ? 'added' : isThere(raw) ? 'modified' : 'deleted';
    return { path, status, why: unseen.get(path) ?? (context.hidden.has(raw) ? 'hidden' : undefined) };
  });
  return [...new Map(found.map((each) => [each.path, each])).values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The files that the checks ran with and that no snapshot holds, each with the reason. A folder ends in `/`. */
export function unseenIn({ oversized = {}, withheld = [], unreadable = [] }: Audit): Map<string, Difference['why']> {
  const all = (paths: string[], why: Difference['why']) => paths.map((path) => [path, why] as const);
  return new Map([
    ...all(Object.keys(oversized), 'oversized'),
    ...all(withheld, 'ignored'),
    ...all(unreadable, 'unreadable'),
  ]);
}

const WORDS = {
  ...{ added: 'new', modified: 'changed', deleted: 'deleted' },
  refused: "a round's change was refused, as it could publish lines that you hide from git",
  hidden: 'your local version',
  oversized: 'over 50 MB',
  ignored: 'ignored earlier in the run',
  unreadable: 'unreadable',
  submodule: 'a submodule',
};

export const describeDifference = ({ status, why }: Difference): string => WORDS[why ?? status];
