// The user's own index.
import { join } from 'node:path';
import { stampOf } from '../system/files.ts';
import { gitBytes } from './git.ts';
import type { Repository } from './repository.ts';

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

/** The raw path of a row of the index or of a tree. */
export const pathOfRow = (row: string): string => row.slice(row.indexOf('\t') + 1);

export const isSubmoduleRow = (row: string): boolean => row.startsWith('160000');
