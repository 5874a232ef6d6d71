import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import type { Platform } from '../system/platform.ts';
import type { GitOptions } from './git.ts';
import { NO_FILE } from './git.ts';
import type { Repository } from './repository.ts';

export const snapshotGitDir = (repo: Repository): string => join(repo.privateDir, 'shadow');

/**
 * Options for git in the snapshot repository. It shares the real one's objects and nothing else: it has its own index,
 * reads nobody's configuration, and converts nothing, so no filter runs and bytes come back as they went in.
 */
export function inSnapshotRepo(repo: Repository, env: Record<string, string> = {}): GitOptions {
  const dir = snapshotGitDir(repo);
  if (!existsSync(join(dir, 'HEAD'))) create(dir, repo.objectFormat);
  return {
    cwd: env.GIT_WORK_TREE ?? repo.root,
    env: {
      GIT_DIR: dir,
      GIT_WORK_TREE: repo.root,
      GIT_OBJECT_DIRECTORY: join(repo.commonDir, 'objects'),
      GIT_CONFIG_GLOBAL: NO_FILE,
      GIT_CONFIG_NOSYSTEM: '1',
      ...env,
    },
  };
}

/** Empties the snapshot repository. It stays a repository meanwhile, since reading trees takes no lock. */
export function resetSnapshotRepo(repo: Repository): void {
  const dir = snapshotGitDir(repo);
  create(dir, repo.objectFormat);
  for (const name of readdirSync(dir).filter((entry) => !/^(HEAD|config|info|refs)/.test(entry))) {
    rmSync(join(dir, name), { recursive: true, force: true });
  }
}

export function snapshotRepoConfig(platform: Platform, objectFormat: string): string {
  const core =
    platform === 'win32'
      ? // By default git would restore a link as a file there, and pass over a path of more than 260 characters.
        ['filemode = false', 'protectNTFS = true', 'symlinks = true', 'longpaths = true']
      : // Here `git~1` is a name like any other, and git would pass over it.
        ['filemode = true', 'protectNTFS = false'];
  return `[core]\nrepositoryformatversion = 1\n${core.join('\n')}\n[extensions]\nobjectformat = ${objectFormat}\n`;
}

function create(dir: string, objectFormat: string): void {
  for (const folder of ['info', 'refs']) mkdirSync(join(dir, folder), { recursive: true });
  writeAtomic(join(dir, 'info', 'attributes'), '* -text -eol -filter -ident -working-tree-encoding\n');
  writeAtomic(join(dir, 'config'), snapshotRepoConfig(process.platform, objectFormat));
  writeAtomic(join(dir, 'HEAD'), 'ref: refs/heads/unused\n');
}
