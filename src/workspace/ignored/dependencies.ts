// Which files of the dependencies differ from what was installed. A digest of each is kept, so that a file which was
// only touched, installed again or put back counts as unchanged.

import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { repoPath } from '../../git/repo-path.ts';
import type { Repository } from '../../git/repository.ts';
import { attempt } from '../../system/errors.ts';
import { readBytes, writeAtomic } from '../../system/files.ts';
import { within } from '../../system/folders.ts';
import { readStored } from '../../system/stored-json.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { firstIn } from '../../toolchains/place.ts';
import type { ChangedDependency, Package } from '../../toolchains/toolchain.ts';

/** Larger files are told apart by their size alone. */
const MAX_DIGESTED_BYTES = 16 * 1024 * 1024;

/** Beside a folder of dependencies that no toolchain knows, a package manager keeps one of these. */
const LOCK_FILES = ['composer.lock', 'Gemfile.lock', 'mix.lock', 'Podfile.lock', 'go.sum'];

const digestsFile = ({ privateDir }: Repository): string => join(privateDir, 'dependencies.json');

function digestOf(path: string): string | undefined {
  return attempt(() => {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return `>${readlinkSync(path)}`;
    const bytes = stats.size <= MAX_DIGESTED_BYTES && readBytes(path, MAX_DIGESTED_BYTES);
    return bytes ? createHash('sha1').update(bytes).digest('base64').slice(0, 12) : `${stats.size}`;
  });
}

/** Whether a package manager made this folder. Its name alone may be that of an agent's new module. */
export const isManaged = (folder: string): boolean =>
  TOOLCHAINS.some(({ copy }) => copy?.share?.(folder)) || firstIn(dirname(folder), ...LOCK_FILES) !== undefined;

function sortedIn(folder: string, files: ChangedDependency[], since: number) {
  const known = TOOLCHAINS.map(({ name, installs }) => ({ name, sorted: installs?.sort(folder, files, since) })).find(
    ({ sorted }) => sorted,
  );
  if (known?.sorted)
    return { ...known.sorted, added: known.sorted.added.map((one) => ({ ...one, toolchain: known.name })) };
  const wasInstalled = LOCK_FILES.some(
    (name) => (attempt(() => lstatSync(join(folder, '..', name)).ctimeMs) ?? 0) > since,
  );
  const isLoader = (path: string) => /^(composer\b|autoload\.php)/.test(relative(folder, path));
  return {
    edited: files.flatMap(({ path, isNew }) => (wasInstalled || isNew || isLoader(path) ? [] : path)),
    added: [],
  };
}

export interface AddedPackage extends Package {
  toolchain: string;
}

interface Review {
  /** The folders of dependencies. */
  folders: string[];
  /** The files in them that may have changed. All paths are from the root. */
  touched: string[];
  /** When they were last looked at. */
  since: number;
  /** Whether a change is taken as it is. */
  isTrusted(path: string): boolean;
}

/** Takes in what was installed or is trusted. Gives the other files that differ, and whether any file does. */
export async function reviewDependencies(repo: Repository, { folders, touched, since, isTrusted }: Review) {
  const found = { edited: [] as string[], added: [] as AddedPackage[], differ: false };
  if (touched.length === 0) return found;
  const digests = new Map(readStored<[string, string][]>(digestsFile(repo), Array.isArray));
  const differing = new Map<string, string>();
  for (const [index, path] of touched.entries()) {
    if (index % 1000 === 999) await setImmediate();
    const digest = digestOf(join(repo.root, path));
    if (digest !== undefined && digest !== digests.get(path)) differing.set(path, digest);
  }
  const doubtful = [...differing.keys()].filter((path) => !isTrusted(path));
  for (const folder of folders) {
    const files = doubtful.flatMap((path) =>
      within(folder, path) ? { path: join(repo.root, path), isNew: !digests.has(path) } : [],
    );
    const { edited, added } =
      files.length > 0 ? sortedIn(join(repo.root, folder), files, since) : { edited: [], added: [] };
    found.edited = found.edited.concat(edited.map((path) => repoPath(repo, path)));
    found.added = found.added.concat(added.map((one) => ({ ...one, path: repoPath(repo, one.path) })));
  }
  for (const path of found.edited) differing.delete(path);
  if (differing.size > 0) writeAtomic(digestsFile(repo), JSON.stringify([...new Map([...digests, ...differing])]));
  return { ...found, differ: doubtful.length > 0 };
}

export const hasDigests = (repo: Repository): boolean => existsSync(digestsFile(repo));
