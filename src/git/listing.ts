import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { foldsCase } from '../system/folding.ts';
import { commitOf, emptyTree } from './commits.ts';
import { fromRaw, gitRawList, rawList } from './git.ts';
import { excludeFiles } from './ignore-rules.ts';
import { readIgnored, recordStamp, withheldAmong } from './ignored-record.ts';
import { type Lstat, lstatWithin, spellingWithin } from './raw-paths.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo, snapshotGitDir } from './snapshot-repo.ts';
import { isSubmoduleRow, pathOfRow } from './trees.ts';
import { indexRows, indexStamp } from './user-index.ts';

const UNTRACKED = ['ls-files', '-z', '--others', '--exclude-standard'];
const IGNORED = [...UNTRACKED, '--ignored', '--directory'];
const STATE_FOLDER = /(^|\/)\.lh-state(\/|$)/;

/**
 * The raw paths that a snapshot covers are the tracked ones and `extras`. The tracked ones are many and seldom change,
 * so a listing holds only what tells whether they have; the rest spares the next listing a git process each.
 */
export interface Listing {
  index: { stamp: string; digest: string; submodules: string[] };
  base: string | null;
  /** The version of the record of ignored files. */
  record: string;
  /** Tracked and left out, because they were ignored and have only been staged. */
  staged: string[];
  /** In the base and not tracked. Changed ignore rules do not drop these. */
  baseOnly: string[];
  /** The verdict on each new file: changed ignore rules let in none that was ignored. */
  admitted: string[];
  barred: string[];
  extras: string[];
}

export interface Listed {
  listing: Listing;
  /** Given only if they may differ from those of the earlier listing. */
  tracked?: string[];
  /** Folders that could not be listed. */
  closed: string[];
}

export const withheldIn = ({ staged, barred }: Listing): string[] => [...staged, ...barred];

export async function listCovered(repo: Repository, base: string | null, earlier?: Listing): Promise<Listed> {
  for (let tries = 3; ; tries -= 1) {
    const stamp = indexStamp(repo);
    const listed = await listOnce(repo, base, stamp, earlier);
    // A file that the user stages between two of the questions would be in neither answer.
    if (indexStamp(repo) === stamp || tries === 1) return listed;
  }
}

async function listOnce(repo: Repository, base: string | null, stamp: string, earlier?: Listing): Promise<Listed> {
  const closed: string[] = [];
  const record = recordStamp(repo);
  const known = earlier?.base === base && earlier.record === record ? earlier : undefined;
  const [untracked, { index, tracked, baseOnly, staged }] = await Promise.all([
    gitRawList(UNTRACKED, { cwd: repo.root, warned: (text) => closed.push(...closedFolders(text)) }),
    known?.index.stamp === stamp ? { ...known, tracked: undefined } : compareIndex(repo, base, stamp, earlier),
  ]);
  const held = new Set(foldsCase(repo.root) ? baseOnly.filter(spellingWithin(repo.root)) : baseOnly);
  const found = await withNestedFiles(repo, [...untracked, ...index.submodules], closed);
  const lstat = lstatWithin(repo.root);
  const fresh = found.filter((path) => !held.has(path) && !STATE_FOLDER.test(path) && !isPlaceholder(lstat, path));

  const seen = new Set(known && [...known.admitted, ...known.barred]);
  const unseen = fresh.filter((path) => !seen.has(path));
  const out = new Set([...(known?.barred ?? []), ...(await withheldAmong(repo, base, unseen, index.submodules))]);
  const [admitted, barred] = [fresh.filter((path) => !out.has(path)), fresh.filter((path) => out.has(path))];
  const extras = [...held, ...admitted];
  return { listing: { index, base, record, staged, baseOnly, admitted, barred, extras }, tracked, closed };
}

/** What git ignores now, also in nested repositories. A folder that is ignored whole is named once, with a `/`. */
export async function listIgnored(repo: Repository): Promise<string[]> {
  const [top, untracked, { index }] = await Promise.all([
    gitRawList(IGNORED, { cwd: repo.root }),
    gitRawList(UNTRACKED, { cwd: repo.root }),
    readIndex(repo, ''),
  ]);
  const lists = [top];
  await withNestedFiles(repo, [...untracked, ...index.submodules], [], lists);
  return lists.flatMap(withoutMereHolders).filter((path) => !STATE_FOLDER.test(path));
}

/** Git names a folder that holds nothing but ignored files, and then those files too. */
export const withoutMereHolders = (paths: string[]): string[] =>
  paths.filter((path, at) => !(path.endsWith('/') && paths[at + 1]?.startsWith(path)));

function closedFolders(warnings: string, prefix = ''): string[] {
  return [...warnings.matchAll(/could not open directory '(.*)': Permission denied/g)].map(([, name]) => prefix + name);
}

async function readIndex(
  repo: Repository,
  stamp: string,
  earlier?: Listing,
): Promise<{ index: Listing['index']; tracked?: string[] }> {
  const output = await indexRows(repo);
  const digest = createHash('sha1').update(output).digest('hex');
  // `git status` rewrites the index and changes no entry.
  if (digest === earlier?.index.digest) return { index: { ...earlier.index, stamp } };
  const submodules = new Set<string>();
  const tracked: string[] = [];
  for (const entry of rawList(output)) {
    const path = pathOfRow(entry);
    if (isSubmoduleRow(entry)) submodules.add(`${path}/`);
    else if (!STATE_FOLDER.test(path)) tracked.push(path);
  }
  return { index: { stamp, digest, submodules: [...submodules] }, tracked };
}

/** The paths that the index has and `tree`, or else HEAD, lacks, and the other way round. */
async function indexAgainst(repo: Repository, tree: string | null): Promise<{ added: string[]; lacking: string[] }> {
  const flags = ['--cached', '-z', '--name-status', '--no-renames', '--diff-filter=AD'];
  const against = (other: string) => gitRawList(['diff-index', ...flags, other, '--'], { cwd: repo.root });
  const fields = await against(tree ?? 'HEAD').catch(async (error) => {
    if (tree) throw error;
    return against((await commitOf(repo, 'HEAD')) ?? (await emptyTree(repo)));
  });
  const marked = (letter: string) => fields.filter((_, at) => at % 2 === 1 && fields[at - 1] === letter);
  return { added: marked('A'), lacking: marked('D') };
}

async function compareIndex(repo: Repository, base: string | null, stamp: string, earlier?: Listing) {
  const [read, { added, lacking }] = await Promise.all([
    earlier?.index.stamp === stamp ? { index: earlier.index, tracked: undefined } : readIndex(repo, stamp, earlier),
    // With neither a base nor a record, nothing is held back and nothing is kept.
    base || readIgnored(repo) ? indexAgainst(repo, base) : { added: [], lacking: [] },
  ]);
  // The base's own rules have no say here: they ignore many a file that the user tracks.
  const doubtful = await withheldAmong(repo, null, added);
  const staged = doubtful.size > 0 ? (await indexAgainst(repo, null)).added.filter((path) => doubtful.has(path)) : [];
  const isAsBefore = staged.join('\0') === earlier?.staged.join('\0');
  const { index, tracked } = read.tracked || isAsBefore ? read : await readIndex(repo, stamp);
  const out = new Set(staged);
  return { index, tracked: tracked?.filter((path) => !out.has(path)), baseOnly: base ? lacking : [], staged };
}

/**
 * Git lists a nested repository as `folder/`. The snapshot repository lists its files, so no program that its
 * config names is run. `ignored` gains a list for each of what it ignores.
 */
async function withNestedFiles(
  repo: Repository,
  paths: string[],
  closed: string[],
  ignored?: string[][],
): Promise<string[]> {
  const lstat = lstatWithin(repo.root);
  const lists = [paths.filter((path) => !path.endsWith('/'))];
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const stats = lstat(folder.slice(0, -1));
    const name = fromRaw(folder);
    // A process cannot be started in a folder whose name is not UTF-8.
    if (stats === 'denied' || name.includes('\ufffd')) closed.push(name);
    else if (stats?.isDirectory()) {
      const env = { GIT_WORK_TREE: join(repo.root, name), GIT_INDEX_FILE: join(snapshotGitDir(repo), 'no-index') };
      const warned = (text: string) => closed.push(...closedFolders(text, name));
      const excludes = (await excludeFiles(env.GIT_WORK_TREE)).map((file) => `--exclude-from=${file}`);
      const list = async (args: string[]) =>
        (await gitRawList([...args, ...excludes], { ...inSnapshotRepo(repo, env), warned })).map(
          (path) => folder + path,
        );
      ignored?.push(await list(IGNORED));
      lists.push(await withNestedFiles(repo, await list(UNTRACKED), closed, ignored));
    } else if (stats) {
      // A file in the place of a submodule, which git lists as neither tracked nor new.
      lists.push([folder.slice(0, -1)]);
    }
  }
  return lists.flat();
}

const START_UP_FILES =
  /(^|\/)\.(bashrc|bash_profile|profile|zshrc|zprofile|gitconfig|gitmodules|ripgreprc|idea|vscode|mcp\.json)$/;

/**
 * While a command runs, Claude Code's sandbox puts an empty, read-only file in the place of each start-up file that the
 * project lacks, and a kill leaves them there. One that is gone by now was listed a moment ago.
 */
function isPlaceholder(lstat: Lstat, path: string): boolean {
  if (!START_UP_FILES.test(path)) return false;
  const stats = lstat(path);
  return (
    stats === undefined || (stats !== 'denied' && stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0)
  );
}
