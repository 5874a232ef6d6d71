import { git } from './git.ts';
import type { Repository } from './repository.ts';

export interface KeptRef {
  name: string;
  run: string;
  commit: string;
  /** Milliseconds since the epoch. */
  made: number;
}

/** The refs of all runs, in every worktree. */
export async function keptRefs({ root }: Repository): Promise<KeptRef[]> {
  const format = '--format=%(refname) %(objectname) %(committerdate:unix)';
  const rows = (await git(['for-each-ref', format, 'refs/lh/'], { cwd: root })).split('\n');
  return rows.flatMap((row) => {
    const [, name, run, commit, seconds] = /^(refs\/lh\/(\d+-[0-9a-f]+)\/\S+) (\w+) (\d+)$/.exec(row) ?? [];
    return name && run && commit ? [{ name, run, commit, made: Number(seconds) * 1000 }] : [];
  });
}

/** Paths from the repository's root. `which` holds the flags and the patterns of `git ls-files`. */
export async function listFiles({ root }: Repository, ...which: string[]): Promise<string[]> {
  return (await git(['ls-files', '-z', ...which], { cwd: root })).split('\0').filter(Boolean);
}

/** Git refuses to judge a path behind a link, so that one is not ignored. */
export async function isIgnored(folder: string, name: string): Promise<boolean> {
  return (await git(['check-ignore', '--', name], { cwd: folder, allow: [1, 128] })) !== '';
}
