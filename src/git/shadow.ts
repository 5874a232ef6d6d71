import { existsSync, mkdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { writeAtomic } from '../system/files.ts';
import type { GitOptions } from './git.ts';
import type { Repository } from './repository.ts';

/**
 * Options for git in the shadow repository. It shares the real one's objects and nothing else: it has its own index,
 * reads nobody's configuration, and converts nothing, so no filter runs and bytes come back as they went in.
 */
export function shadow(repo: Repository, env: Record<string, string> = {}): GitOptions {
  const dir = join(repo.vault, 'shadow');
  if (!existsSync(join(dir, 'HEAD'))) create(dir, repo.objectFormat);
  return {
    cwd: env.GIT_WORK_TREE ?? repo.root,
    env: {
      GIT_DIR: dir,
      GIT_WORK_TREE: repo.root,
      GIT_OBJECT_DIRECTORY: join(repo.commonDir, 'objects'),
      GIT_CONFIG_GLOBAL: devNull,
      GIT_CONFIG_NOSYSTEM: '1',
      ...env,
    },
  };
}

function create(dir: string, objectFormat: string): void {
  for (const folder of ['info', 'refs']) mkdirSync(join(dir, folder), { recursive: true });
  writeAtomic(join(dir, 'info', 'attributes'), '* -text -eol -filter -ident -working-tree-encoding\n');
  const core = `[core]\nrepositoryformatversion = 1\nfilemode = ${process.platform !== 'win32'}\n`;
  writeAtomic(join(dir, 'config'), `${core}[extensions]\nobjectformat = ${objectFormat}\n`);
  writeAtomic(join(dir, 'HEAD'), 'ref: refs/heads/unused\n');
}
