// The user's own index.
import { join } from 'node:path';
import { stampOf } from '../system/files.ts';
import { git, gitBytes, gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { rawChanges } from './trees.ts';

export const indexStamp = (repo: Repository): string => stampOf(join(repo.privateDir, '..', 'index'));

let latest: { key: string; rows: Buffer } | undefined;

/** What `git ls-files -z --stage` prints. Git is asked again only once the index has been written. */
export async function indexRows(repo: Repository): Promise<Buffer> {
  const key = `${repo.privateDir}\0${indexStamp(repo)}`;
  if (latest?.key === key) return latest.rows;
  const rows = await gitBytes(['ls-files', '-z', '--stage'], { cwd: repo.root });
  latest = { key, rows };
  return rows;
}

/** Paths from the repository's root. `which` holds the flags and the patterns of `git ls-files`. */
export async function listFiles({ root }: Repository, ...which: string[]): Promise<string[]> {
  return (await git(['ls-files', '-z', ...which], { cwd: root })).split('\0').filter(Boolean);
}

export async function isSparse({ root }: Repository): Promise<boolean> {
  return (await git(['config', '--type=bool', 'core.sparseCheckout'], { cwd: root, allow: [1] })) === 'true';
}

const HIDING = { '--skip-worktree': /^s/i, '--assume-unchanged': /^[a-z]/ };

/** The raw paths of the index, each with the flags of `update-index` by which git passes over its file. */
export async function indexFlags({ root }: Repository): Promise<Map<string, string[]>> {
  // In a sparse checkout git would drop the flag of each file that is there.
  const rows = await gitRawList(['-c', 'sparse.expectFilesOutsideOfPatterns=true', 'ls-files', '-z', '-v'], {
    cwd: root,
  });
  const flagsOf = (row: string) => Object.entries(HIDING).flatMap(([flag, tag]) => (tag.test(row) ? flag : []));
  return new Map(rows.map((row) => [row.slice(2), flagsOf(row)]));
}

/** Gives this worktree's index what changed between two commits. Flags, other entries and the files stay as they are. */
export async function advanceIndex(repo: Repository, from: string, to: string): Promise<void> {
  const [changes, flags] = await Promise.all([rawChanges(repo, from, to), indexFlags(repo)]);
  const update = (args: string[], items: string[]) =>
    items.length > 0 && git(['update-index', '-z', ...args], { cwd: repo.root, input: rawInput(items) });
  await update(
    ['--add', '--replace', '--index-info'],
    changes.map(({ entry }) => entry),
  );
  for (const flag of Object.keys(HIDING)) {
    const paths = changes.flatMap(({ raw, status }) =>
      status !== 'deleted' && flags.get(raw)?.includes(flag) ? raw : [],
    );
    await update([flag, '--stdin'], paths);
  }
}
