import { readdirSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import picomatch from 'picomatch';
import { pathsIn, textIn } from '../git/contents.ts';
import { repoPath } from '../git/repo-path.ts';
import type { Repository } from '../git/repository.ts';
import { MAX_FILE_BYTES } from '../git/snapshot-index.ts';
import type { Change } from '../git/trees.ts';
import { attempt } from '../system/errors.ts';
import { readBytes } from '../system/files.ts';
import { child, folderOf, upwards } from '../system/folders.ts';
import type { Trees } from '../toolchains/settings/trace.ts';

const MAX_GLOB_DEPTH = 5;

function remembered<T>(cache: Map<string, T>, key: string, make: () => T): T {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as T;
}

/**
 * The base and the working tree's snapshot, side by side. What did not change is the same in both and on disk, so git
 * is asked only for a changed file that someone reads.
 */
export class TreePair implements Trees {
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

  /** Any word of a command may be tried, so a name that the system refuses is no file. */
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
    const bytes = attempt(() => readBytes(join(this.repo.root, path), MAX_FILE_BYTES));
    return bytes && new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  }

  names(folder: string): string[] {
    return remembered(this.listings, folder, () => [
      ...new Set([
        ...(attempt(() => readdirSync(join(this.repo.root, folder))) ?? []),
        ...(this.touched.get(folder) ?? []),
      ]),
    ]);
  }

  glob(folder: string, pattern: string): string[] {
    const below = (top: string, matches: (name: string) => boolean) =>
      this.names(top).flatMap((name) => (name !== 'node_modules' && matches(name) ? child(top, name) : []));
    const descend = (top: string, depth: number): string[] =>
      depth === 0 ? [top] : [top, ...below(top, picomatch('*')).flatMap((next) => descend(next, depth - 1))];
    const step = (top: string, segment: string) => {
      if (segment === '**') return descend(top, MAX_GLOB_DEPTH);
      return /[*?[{]/.test(segment) ? below(top, picomatch(segment)) : (this.locate(top, segment) ?? []);
    };
    return pattern.split('/').reduce((tops, segment) => tops.flatMap((top) => step(top, segment)), [folder]);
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
