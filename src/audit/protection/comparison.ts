import { readdirSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { pathsIn, textIn } from '../../git/contents.ts';
import type { Repository } from '../../git/repository.ts';
import { MAX_FILE_BYTES } from '../../git/snapshot.ts';
import type { Change } from '../../git/trees.ts';
import { repoPath } from '../../run/project.ts';
import { attempt } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const within = (folder: string, path: string): boolean => folder === '' || `${path}/`.startsWith(`${folder}/`);
export const child = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** A folder, then each one above it, up to the repository's root. */
export function upwards(folder: string): string[] {
  return folder === '' ? [''] : [folder, ...upwards(folderOf(folder))];
}

function remembered<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as T;
}

/**
 * The base and the working tree's snapshot, side by side. What did not change is the same in both and on disk, so git
 * is asked only for a changed file that someone reads. All paths are from the repository's root.
 */
export class Comparison {
  readonly changed = new Map<string, Change['status']>();
  /** Each folder above a changed path, with the names in it that lead to one. */
  readonly touched = new Map<string, Set<string>>();
  private readonly texts = new Map<string, Promise<string>>();
  private readonly listings = new Map<string, string[]>();
  private listed: Promise<string[]> | undefined;

  constructor(
    readonly repo: Repository,
    readonly base: string,
    private readonly tree: string,
    changes: Change[],
  ) {
    for (const change of changes) this.note(change);
  }

  /** Counts files that are on disk and in no snapshot as added. */
  reveal(paths: string[]): void {
    for (const path of paths) {
      this.note({ path, status: 'added' });
      this.texts.set(`${this.tree}:${path}`, Promise.resolve(this.onDisk(path) ?? ''));
    }
  }

  /** The path that a word names when read in `dir`, unless that is outside the repository. */
  locate(dir: string, word: string): string | undefined {
    const path = posix.normalize(isAbsolute(word) ? repoPath(this.repo, word) : posix.join(dir, word));
    return /^\.\.(\/|$)/.test(path) || isAbsolute(path) ? undefined : path.replace(/^\.(\/|$)|\/$/, '');
  }

  /** Where a path leads, through links that did not change. */
  real(path: string): string {
    if (this.changed.has(path)) return path;
    const target = attempt(() => realpathSync.native(join(this.repo.root, path)));
    return (target && this.locate('', target)) ?? path;
  }

  /** Whether the base has this file. Any word of a command may be tried, so a name that the system refuses is no file. */
  had(path: string): boolean {
    const status = this.changed.get(this.real(path));
    return status ? status !== 'added' : Boolean(attempt(() => statSync(join(this.repo.root, path)).isFile()));
  }

  before(path: string): Promise<string | undefined> {
    return this.read(this.base, this.real(path), 'added');
  }

  after(path: string): Promise<string | undefined> {
    return this.read(this.tree, this.real(path), 'deleted');
  }

  /** The file as it is now, at no cost in git. */
  onDisk(path: string): string | undefined {
    return attempt(() => readText(join(this.repo.root, path), MAX_FILE_BYTES))?.replaceAll('\r\n', '\n');
  }

  /** The names in a folder, on either side. */
  names(folder: string): string[] {
    return remembered(this.listings, folder, () => [
      ...new Set([
        ...(attempt(() => readdirSync(join(this.repo.root, folder))) ?? []),
        ...(this.touched.get(folder) ?? []),
      ]),
    ]);
  }

  basePaths(): Promise<string[]> {
    this.listed ??= pathsIn(this.repo, this.base);
    return this.listed;
  }

  private note({ path, status }: Change): void {
    this.changed.set(path, status);
    for (const step of upwards(path).slice(0, -1)) {
      remembered(this.touched, folderOf(step), () => new Set()).add(posix.basename(step));
    }
  }

  private async read(tree: string, path: string, absentIf: Change['status']): Promise<string | undefined> {
    const status = this.changed.get(path);
    if (!status) return this.onDisk(path);
    if (status === absentIf) return undefined;
    const text = await remembered(this.texts, `${tree}:${path}`, () => textIn(this.repo, tree, path));
    return text.replaceAll('\r\n', '\n');
  }
}
