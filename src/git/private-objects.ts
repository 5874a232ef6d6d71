// The contents of private files go into packs that only their owner can read. A loose object of that mode would not do:
// `git gc` would move it into a pack for everyone. It leaves alone a pack that has a `.keep` file.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../system/files.ts';
import { readersOf } from '../system/modes.ts';
import { git, gitRawList } from './git.ts';
import { foldersAbove, type Lstat } from './raw-paths.ts';
import { gitDirsOf, privateDirIn, type Repository } from './repository.ts';
import { inSnapshotRepo, snapshotGitDir } from './snapshot-repo.ts';

/** Git looks through every pack for an object, so more than these are merged. */
const MAX_PACKS = 20;

type Env = Record<string, string>;

const objectsOf = (repo: Repository): string => join(repo.commonDir, 'objects');
const packFolder = (repo: Repository): string => join(objectsOf(repo), 'pack');

/** Each by its path without the extension. */
function privatePacks(repo: Repository): string[] {
  const names = ifPresent(() => fs.readdirSync(packFolder(repo))) ?? [];
  return names.filter((name) => /^lh-\w+\.idx$/.test(name)).map((name) => join(packFolder(repo), name.slice(0, -4)));
}

/** Tells whether someone who can read git's objects cannot read the file at a raw path. */
export function privacyWithin(repo: Repository, lstat: Lstat): (path: string) => boolean {
  const readers = readersOf(fs.statSync(objectsOf(repo)));
  const isClosed = (path: string) => {
    const stats = lstat(path);
    return typeof stats === 'object' && (readers & ~readersOf(stats)) !== 0;
  };
  return (path) => [path, ...foldersAbove(path)].some(isClosed);
}

/** Runs `work` with a closed folder in place of git's objects, through which it still sees them. */
async function inQuarantine(repo: Repository, work: (folder: string, env: Env) => Promise<void>): Promise<void> {
  // `git gc` removes a folder of this name that a killed process has left.
  const folder = fs.mkdtempSync(join(objectsOf(repo), 'tmp_objdir-lh-'));
  try {
    for (const name of ['info', 'pack']) fs.mkdirSync(join(folder, name));
    fs.writeFileSync(join(folder, 'info/alternates'), '..\n');
    await work(folder, { GIT_OBJECT_DIRECTORY: folder });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives the new pack, if there is anything to put in one. */
async function pack(repo: Repository, folder: string, env: Env, ids: string[]): Promise<string | undefined> {
  if (ids.length === 0) return undefined;
  const input = `${ids.join('\n')}\n`;
  const name = `lh-${await git(['pack-objects', '-q', '--window=0', join(folder, 'lh')], { ...inSnapshotRepo(repo, env), input })}`;
  const path = join(packFolder(repo), name);
  fs.mkdirSync(packFolder(repo), { recursive: true });
  fs.writeFileSync(`${path}.keep`, 'lh-codex-kit: checkpoints of files that only their owner may read\n');
  // Git finds a pack by its index, so that comes last.
  fs.chmodSync(join(folder, `${name}.pack`), 0o400);
  for (const extension of ['.pack', '.idx']) fs.renameSync(join(folder, name + extension), path + extension);
  return path;
}

/** Runs a git command with `env`, and puts the objects that it makes into a private pack. */
export async function storePrivately(repo: Repository, store: (env: Env) => Promise<unknown>): Promise<void> {
  await inQuarantine(repo, async (folder, env) => {
    await store(env);
    const groups = fs.readdirSync(folder).filter((name) => name.length === 2);
    const ids = groups.flatMap((group) => fs.readdirSync(join(folder, group)).map((rest) => group + rest));
    await pack(repo, folder, env, ids);
  });
  const packs = privatePacks(repo);
  if (packs.length > MAX_PACKS) await repack(repo, packs, () => true);
}

/** Replaces these packs with one that holds the wanted objects. */
async function repack(repo: Repository, packs: string[], isWanted: (id: string) => boolean): Promise<void> {
  const ids = new Set<string>();
  for (const path of packs) {
    // Another worktree may be merging them too.
    const input = ifPresent(() => fs.readFileSync(`${path}.idx`));
    const listing = input ? await git(['show-index'], { ...inSnapshotRepo(repo), input }) : '';
    for (const [id] of listing.matchAll(/\w{40,}/g)) if (isWanted(id)) ids.add(id);
  }
  await inQuarantine(repo, async (folder, env) => {
    const made = await pack(repo, folder, env, [...ids]);
    // `git maintenance` keeps an index of all packs, and makes it again. One that names a missing pack fails `git fsck`.
    fs.rmSync(join(packFolder(repo), 'multi-pack-index'), { force: true });
    for (const path of packs.filter((each) => each !== made))
      for (const extension of ['.idx', '.pack', '.keep']) fs.rmSync(path + extension, { force: true });
  });
}

/** Does what `git gc` does for other objects: drops those that nothing needs, from packs written `before` a time. */
export async function prunePrivateObjects(repo: Repository, before: number): Promise<void> {
  const packs = privatePacks(repo).filter(
    (path) => (ifPresent(() => fs.statSync(`${path}.pack`).mtimeMs) ?? before) < before,
  );
  if (packs.length === 0) return;
  const roots = ['--all', '--reflog', '--indexed-objects'];
  const reached = await git(['rev-list', '--objects', '--no-object-names', '--missing=allow-any', ...roots], {
    cwd: repo.root,
  });
  const needed = new Set(reached.split('\n'));
  // Git knows nothing of the snapshot index that each worktree has.
  for (const dir of gitDirsOf(repo.commonDir)) {
    const index = join(snapshotGitDir({ ...repo, privateDir: privateDirIn(dir) }), 'index');
    const entries = await gitRawList(['ls-files', '-z', '--stage'], inSnapshotRepo(repo, { GIT_INDEX_FILE: index }));
    for (const entry of entries) needed.add(entry.split(' ')[1] as string);
  }
  await repack(repo, packs, (id) => needed.has(id));
}
