import { git } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';

export interface Checkpoint {
  tree: string;
  commit: string;
}

const IDENTITY = {
  GIT_AUTHOR_NAME: 'lh-codex-kit',
  GIT_AUTHOR_EMAIL: 'lh-codex-kit@localhost',
  GIT_COMMITTER_NAME: 'lh-codex-kit',
  GIT_COMMITTER_EMAIL: 'lh-codex-kit@localhost',
};

/**
 * Commits `tree` under `refs/lh/RUN/LABEL-COMMIT`, which keeps it from `git gc`. The commit's id is part of the name,
 * so no ref is ever moved and a lock left by a killed git is never in the way.
 */
export async function keep(
  repo: Repository,
  tree: string,
  { run, label, parent }: { run: string; label: string; parent?: string },
): Promise<Checkpoint> {
  const args = ['commit-tree', tree, '-m', `lh-codex-kit: ${label} of run ${run}`, ...(parent ? ['-p', parent] : [])];
  const commit = await git(args, shadow(repo, IDENTITY));
  await git(['update-ref', `refs/lh/${run}/${label}-${commit.slice(0, 8)}`, commit], { cwd: repo.root });
  return { tree, commit };
}
