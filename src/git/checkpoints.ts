import { git } from './git.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';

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
  const commit = await git(args, inSnapshotRepo(repo, IDENTITY));
  await git(['update-ref', `refs/lh/${run}/${label}-${commit.slice(0, 8)}`, commit], { cwd: repo.root });
  return { tree, commit };
}

export interface KeptRef {
  name: string;
  run: string;
  commit: string;
  /** Milliseconds since the epoch. */
  createdAt: number;
}

/** The refs of all runs, in every worktree. */
export async function keptRefs({ root }: Repository): Promise<KeptRef[]> {
  const format = '--format=%(refname) %(objectname) %(committerdate:unix)';
  const rows = (await git(['for-each-ref', format, 'refs/lh/'], { cwd: root })).split('\n');
  return rows.flatMap((row) => {
    const [, name, run, commit, seconds] = /^(refs\/lh\/(\d+-[0-9a-f]+)\/\S+) (\w+) (\d+)$/.exec(row) ?? [];
    return name && run && commit ? [{ name, run, commit, createdAt: Number(seconds) * 1000 }] : [];
  });
}

export async function deleteRefs(repo: Repository, refs: KeptRef[]): Promise<void> {
  const input = refs.map(({ name, commit }) => `delete ${name} ${commit}\n`).join('');
  if (input) await git(['update-ref', '--no-deref', '--stdin'], { cwd: repo.root, input });
}

/**
 * The bytes of the objects that these refs keep and that neither `others` nor the files of HEAD do. A file that is
 * also further back in the user's history is counted, since finding that out would mean walking all of it.
 */
export async function bytesKeptBy(repo: Repository, refs: KeptRef[], others: KeptRef[]): Promise<number> {
  if (refs.length === 0) return 0;
  const shared = ['HEAD', ...others.map(({ commit }) => commit)].map((commit) => `^${commit}^{tree}`);
  const input = `${[...refs.map(({ commit }) => commit), ...shared].join('\n')}\n`;
  const args = ['rev-list', '--objects', '--disk-usage', '--ignore-missing', '--stdin'];
  return Number(await git(args, { cwd: repo.root, input }));
}
