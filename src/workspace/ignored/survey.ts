// Looks at the files that no snapshot holds, and brings the inventory up to date. Take a snapshot first.

import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isDotenv } from '../../git/dotenv.ts';
import { among } from '../../git/ignored-record.ts';
import type { Repository } from '../../git/repository.ts';
import { changedAt } from '../../git/turn-changes.ts';
import { attempt } from '../../system/errors.ts';
import { folderOf, upwards, within } from '../../system/folders.ts';
import { withLock } from '../../system/lock.ts';
import { hasDigests, isManaged, reviewDependencies } from './dependencies.ts';
import type { Inventory, Overwrite } from './inventory.ts';
import { emptyInventory, readInventory, writeInventory } from './inventory.ts';
import type { Kind, Outside } from './listing.ts';
import { listOutside } from './listing.ts';
import { saveFile } from './saved.ts';
import { changedSince } from './scan.ts';

/** A file's change time comes from a clock that can be this far behind. */
const CLOCK_MS = 20;
const MAX_SAVED_BYTES = 50 * 1024 * 1024;

/** Whose the changes after `since` are, if not an agent's. `checks` ran on verified code, and `build` on an agent's. */
export interface Author {
  by: 'user' | 'checks' | 'build';
  since: number;
}

export interface Survey {
  inventory: Inventory;
  outside: Map<string, Outside>;
}

interface Looking extends Survey {
  repo: Repository;
  round: number;
  /** Undefined for an agent. */
  authorOf(path: string): Author['by'] | undefined;
}

export const isGenerated = ({ generated }: Inventory, path: string): boolean =>
  !isDotenv(path) && generated.some((place) => within(place, path));

/** A file behind a folder that is closed to us counts as unchanged. */
const timeOf = ({ root }: Repository, path: string): number => attempt(() => changedAt(join(root, path))) ?? 0;

function forget(inventory: Inventory, path: string): void {
  const others = (overwrites: Overwrite[]) => overwrites.filter((change) => change.path !== path);
  inventory.overwrites = others(inventory.overwrites);
  for (const [commit, earlier] of Object.entries(inventory.rolledBack)) inventory.rolledBack[commit] = others(earlier);
}

/** Gives the folders of dependencies that were not there before. */
function takeInNewcomers({ repo, inventory, outside, authorOf }: Looking): string[] {
  const before = inventory.own;
  inventory.own = {};
  for (const [path, { kind, top }] of outside) {
    const author = authorOf(path);
    const isInstalled = kind === 'rebuilt' || (kind === 'dependencies' && isManaged(join(repo.root, path)));
    if (Object.hasOwn(before, path) || author === 'user' || isInstalled) inventory.own[path] = kind;
    if (author && author !== 'user' && kind === 'file' && !isGenerated(inventory, path)) inventory.generated.push(top);
  }
  inventory.generated = [...new Set(inventory.generated)];
  const fresh = Object.keys(inventory.own).filter(
    (path) => inventory.own[path] === 'dependencies' && before[path] !== 'dependencies',
  );
  // A deleted file of the user's is still theirs when it comes back.
  for (const path of Object.keys(inventory.saved)) inventory.own[path] ??= 'file';
  return fresh;
}

function reviewSavedFiles({ repo, inventory, outside, round, authorOf }: Looking): void {
  for (const [path, before] of Object.entries(inventory.saved)) {
    const isTracked = existsSync(join(repo.root, path)) && !upwards(path).some((each) => outside.has(each));
    if (isTracked || isGenerated(inventory, path)) {
      forget(inventory, path);
      delete inventory.saved[path];
    } else if (timeOf(repo, path) > inventory.at) {
      const after = saveFile(repo, path);
      const isUsers = authorOf(path) === 'user' || authorOf(path) === 'checks';
      inventory.saved[path] = after;
      if (after === before) continue;
      if (isUsers) forget(inventory, path);
      else inventory.overwrites.push({ path, before, after, round });
      if (isUsers && after === null) delete inventory.saved[path];
    }
  }
}

async function reviewFolders(looking: Looking, fresh: string[]): Promise<void> {
  const { repo, inventory, outside, round, authorOf } = looking;
  const having = (wanted: Kind, kinds: [string, Kind][]) =>
    kinds.flatMap(([path, kind]) => (kind === wanted ? path : []));
  const folders = having('dependencies', Object.entries(inventory.own));
  const outputs = having(
    'output',
    [...outside].map(([path, { kind }]) => [path, kind]),
  );
  const [recent, unseen] = await Promise.all([
    changedSince(repo, [...folders.filter((folder) => !fresh.includes(folder)), ...outputs], inventory.at),
    changedSince(repo, fresh, 0),
  ]);
  const isOutput = among(outputs.map((folder) => `${folder}/`));
  const touched = [...new Set([...recent.filter((path) => !isOutput(path)), ...unseen, ...inventory.edited])];
  const isCommands = (path: string) => ![undefined, 'user'].includes(authorOf(path));
  // A generator writes a package's files, and may add one next time.
  const written = touched.filter((path) => isCommands(path) && !fresh.some((folder) => within(folder, path)));
  inventory.generated = [...new Set([...inventory.generated, ...written.map(folderOf)])].filter(
    (place) => !folders.includes(place) && !/(^|\/)site-packages$/.test(place),
  );
  const isTrusted = (path: string) => authorOf(path) !== undefined || isGenerated(inventory, path);
  const { edited, added, differ } = await reviewDependencies(repo, {
    folders,
    touched,
    since: inventory.at,
    isTrusted,
  });
  inventory.edited = edited;
  inventory.packages = [...inventory.packages, ...added].filter(({ path }) => existsSync(join(repo.root, path)));
  if (differ || recent.some((path) => isOutput(path) && !authorOf(path))) inventory.changed = { round, at: Date.now() };
}

/** With no inventory of this run, all that is there is the user's. */
export function survey(repo: Repository, run: string, round: number, author?: Author): Promise<Survey> {
  return withLock(
    join(repo.privateDir, 'inventory'),
    async () => {
      const known = readInventory(repo);
      const isNew = known?.run !== run;
      // The digests outlast a run, so that only the first has to read all the dependencies.
      const digested = known && hasDigests(repo) && { at: known.at, own: known.own, edited: known.edited };
      const inventory = known && !isNew ? known : { ...emptyInventory(run), ...digested };
      const { by, since } = isNew ? { by: 'user' as const, since: 0 } : (author ?? {});
      const authorOf = (path: string) =>
        since === 0 || (since && timeOf(repo, path) > since - (by === 'user' ? CLOCK_MS / 2 : 0)) ? by : undefined;
      const at = Date.now() - CLOCK_MS;
      const looking = { repo, inventory, outside: await listOutside(repo), round, authorOf };
      const fresh = takeInNewcomers(looking);
      reviewSavedFiles(looking);
      await reviewFolders(looking, fresh);
      writeInventory(repo, { ...inventory, at });
      return { inventory, outside: looking.outside };
    },
    600_000,
  );
}

/**
 * Before a round: saves the user's small files. One that agents cannot write needs no copy, and they may not be allowed
 * to read it either.
 */
export async function saveLocalFiles(
  repo: Repository,
  run: string,
  round: number,
  mayWrite: () => (path: string) => boolean,
): Promise<void> {
  const known = readInventory(repo);
  const inventory = known?.run === run ? known : (await survey(repo, run, round)).inventory;
  const unsaved = Object.keys(inventory.own).filter(
    (path) => inventory.own[path] === 'file' && !Object.hasOwn(inventory.saved, path) && !isGenerated(inventory, path),
  );
  if (unsaved.length === 0) return;
  const isWritable = mayWrite();
  let room = MAX_SAVED_BYTES;
  // Those nearest the root come first, as `.env` does.
  for (const path of unsaved.sort((one, other) => one.split('/').length - other.split('/').length)) {
    const size = attempt(() => lstatSync(join(repo.root, path)).size) ?? 0;
    // A sandbox leaves empty files in the place of those that it guards.
    const version = size > 0 && size <= room && isWritable(join(repo.root, path)) ? saveFile(repo, path) : null;
    if (version) inventory.saved[path] = version;
    if (version) room -= size;
  }
  writeInventory(repo, { ...(readInventory(repo) ?? inventory), saved: inventory.saved });
}

/** A manager that replaces its run does not make what agents did in it the user's. `passed` is its last round that did. */
export function handOverInventory(repo: Repository, from: string, to: string, passed: number): void {
  const known = readInventory(repo);
  if (known?.run !== from) return;
  const overwrites = known.overwrites.flatMap((change) => (change.round > passed ? { ...change, round: 1 } : []));
  writeInventory(repo, {
    ...known,
    run: to,
    overwrites,
    rolledBack: {},
    changed: known.changed && { ...known.changed, round: 1 },
  });
}
