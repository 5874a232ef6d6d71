import { existsSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { dotenvList } from '../git/dotenv.ts';
import { securePrivateFolder } from '../git/private-folder.ts';
import { repoPath } from '../git/repo-path.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { isUnfinished, type Run } from '../journal/state.ts';
import { useDotenvList } from '../system/secrets.ts';
import { RunStore } from './store.ts';

/** A repository with the kit, seen from one folder in it. */
export interface Project {
  repo: Repository;
  /** The folder that holds AGENTS.md and `.codex`: the repository's root, or a package of a monorepo. */
  root: string;
  /** The folder that the session or the command was started in. */
  cwd: string;
  installed: boolean;
  store: RunStore;
}

/** Like the hook entry, takes the outermost installation: an agent can write a lookalike further down. */
export async function findProject(start: string): Promise<Project> {
  const cwd = realpathSync.native(start);
  const repo = await findRepository(cwd);
  const names = repoPath(repo, cwd).split('/');
  const candidates = ['', ...names.map((_, depth) => names.slice(0, depth + 1).join('/'))];
  const checkouts = [join(repo.commonDir, '..'), repo.root];
  const found = candidates.find((dir) => checkouts.some((top) => existsSync(join(top, dir, LAYOUT.scripts))));
  if (existsSync(repo.privateDir)) securePrivateFolder(repo);
  useDotenvList(dotenvList(repo));
  return {
    repo,
    root: join(repo.root, found ?? ''),
    cwd,
    installed: found !== undefined,
    store: new RunStore(repo.privateDir),
  };
}

export function unfinishedRun(project: Project): Run | null {
  const run = project.store.latest();
  return isUnfinished(run) ? run : null;
}

/** The run's logs, as a path that an agent in this session can open. */
export function logsPath(project: Project, run: Run): string {
  return relative(project.cwd, project.store.logs(run.id)).split(sep).join('/');
}
