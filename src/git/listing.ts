import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { stampOf } from '../system/files.ts';
import { foldsCase } from '../system/folding.ts';
import { fromRaw, gitBytes, gitRawList, rawList } from './git.ts';
import { excludeFiles, ignoredByBase } from './ignore-rules.ts';
import { isPlaceholder } from './placeholders.ts';
import type { Repository } from './repository.ts';
import { shadow, shadowFolder } from './shadow.ts';
import { lookWithin, spellingWithin } from './worktree.ts';

const UNTRACKED = ['ls-files', '-z', '--others', '--exclude-standard'];
const STATE_FOLDER = /(^|\/)\.lh-state(\/|$)/;

/**
 * The raw paths that a snapshot covers are the tracked ones and `extras`. The tracked ones are many and seldom change,
 * so a listing holds only what tells whether they have; the rest spares the next listing a git process each.
 */
export interface Listing {
  index: { stamp: string; digest: string; submodules: string[] };
  base: string | null;
  /** In the base and not tracked. Changed ignore rules do not drop these. */
  baseOnly: string[];
  /** The base's verdict on each new file: changed ignore rules let in none that it ignored. */
  admitted: string[];
  barred: string[];
  extras: string[];
}

export interface Coverage {
  listing: Listing;
  /** Given only if they may differ from those of the earlier listing. */
  tracked?: string[];
  /** Folders that could not be listed. */
  closed: string[];
}

export async function listCovered(repo: Repository, base: string | null, earlier?: Listing): Promise<Coverage> {
  const indexFile = join(repo.privateDir, '..', 'index');
  for (let tries = 3; ; tries -= 1) {
    const stamp = stampOf(indexFile);
    const coverage = await listOnce(repo, base, stamp, earlier);
    // A file that the user stages between two of the questions would be in neither answer.
    if (stampOf(indexFile) === stamp || tries === 1) return coverage;
  }
}

async function listOnce(repo: Repository, base: string | null, stamp: string, earlier?: Listing): Promise<Coverage> {
  const closed: string[] = [];
  const same = earlier?.index.stamp === stamp ? earlier : undefined;
  const [untracked, { index, tracked }, baseOnly] = await Promise.all([
    gitRawList(UNTRACKED, { cwd: repo.root, warned: (text) => closed.push(...closedFolders(text)) }),
    same ? { index: same.index, tracked: undefined } : readIndex(repo, stamp, earlier),
    same?.base === base ? same.baseOnly : untrackedIn(repo, base),
  ]);
  const held = new Set(foldsCase(repo.root) ? baseOnly.filter(spellingWithin(repo.root)) : baseOnly);
  const found = await withNestedFiles(repo, [...untracked, ...index.submodules], closed);
  const look = lookWithin(repo.root);
  const fresh = found.filter((path) => !held.has(path) && !STATE_FOLDER.test(path) && !isPlaceholder(look, path));
  const judged = await judge(repo, base, fresh, earlier);
  return { listing: { index, base, baseOnly, ...judged, extras: [...held, ...judged.admitted] }, tracked, closed };
}

function closedFolders(warnings: string, prefix = ''): string[] {
  return [...warnings.matchAll(/could not open directory '(.*)': Permission denied/g)].map(([, name]) => prefix + name);
}

async function readIndex(
  repo: Repository,
  stamp: string,
  earlier?: Listing,
): Promise<{ index: Listing['index']; tracked?: string[] }> {
  const output = await gitBytes(['ls-files', '-z', '--stage'], { cwd: repo.root });
  const digest = createHash('sha1').update(output).digest('hex');
  // `git status` rewrites the index and changes no entry.
  if (digest === earlier?.index.digest) return { index: { ...earlier.index, stamp } };
  const submodules = new Set<string>();
  const tracked: string[] = [];
  for (const entry of rawList(output)) {
    const path = entry.slice(entry.indexOf('\t') + 1);
    if (entry.startsWith('160000')) submodules.add(`${path}/`);
    else if (!STATE_FOLDER.test(path)) tracked.push(path);
  }
  return { index: { stamp, digest, submodules: [...submodules] }, tracked };
}

function untrackedIn(repo: Repository, tree: string | null): Promise<string[]> | string[] {
  const flags = ['--cached', '-z', '--name-only', '--no-renames', '--diff-filter=D'];
  return tree ? gitRawList(['diff-index', ...flags, tree, '--'], { cwd: repo.root }) : [];
}

/** Git lists a nested repository as `folder/`. Its files are listed by the shadow, so no program that its config names is run. */
async function withNestedFiles(repo: Repository, paths: string[], closed: string[]): Promise<string[]> {
  const look = lookWithin(repo.root);
  const lists = [paths.filter((path) => !path.endsWith('/'))];
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const stats = look(folder.slice(0, -1));
    const name = fromRaw(folder);
    // A process cannot be started in a folder whose name is not UTF-8.
    if (stats === 'denied' || name.includes('\ufffd')) closed.push(name);
    else if (stats?.isDirectory()) {
      const env = { GIT_WORK_TREE: join(repo.root, name), GIT_INDEX_FILE: join(shadowFolder(repo), 'no-index') };
      const warned = (text: string) => closed.push(...closedFolders(text, name));
      const args = [...UNTRACKED, ...(await excludeFiles(env.GIT_WORK_TREE)).map((file) => `--exclude-from=${file}`)];
      const inside = (await gitRawList(args, { ...shadow(repo, env), warned })).map((path) => folder + path);
      lists.push(await withNestedFiles(repo, inside, closed));
    } else if (stats) {
      // A file in the place of a submodule, which git lists as neither tracked nor new.
      lists.push([folder.slice(0, -1)]);
    }
  }
  return lists.flat();
}

/** Sorts new files by the base's ignore rules. */
async function judge(
  repo: Repository,
  base: string | null,
  fresh: string[],
  earlier?: Listing,
): Promise<Pick<Listing, 'admitted' | 'barred'>> {
  if (base === null) return { admitted: fresh, barred: [] };
  const known = earlier?.base === base ? earlier : { admitted: [], barred: [] };
  const seen = new Set([...known.admitted, ...known.barred]);
  const unseen = fresh.filter((path) => !seen.has(path));
  const ignored = new Set([...known.barred, ...(await ignoredByBase(repo, base, unseen))]);
  return { admitted: fresh.filter((path) => !ignored.has(path)), barred: fresh.filter((path) => ignored.has(path)) };
}
