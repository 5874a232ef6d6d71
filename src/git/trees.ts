import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fromRaw, git, gitBytes, gitRawList, rawInput } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';

export interface Change {
  /** From the repository's root, with forward slashes. */
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

interface RawChange extends Change {
  /** The new side, as a line for `update-index --index-info`. */
  entry: string;
}

async function rawChanges(repo: Repository, from: string, to: string): Promise<RawChange[]> {
  if (from === to) return [];
  const fields = await gitRawList(['diff-tree', '-r', '-z', '--no-renames', from, to], shadow(repo));
  const changes: RawChange[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode, , blob, letter] = (fields[at] as string).split(' ');
    const path = fields[at + 1] as string;
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
    changes.push({ path: fromRaw(path), status, entry: `${mode} ${blob}\t${path}` });
  }
  return changes;
}

export async function changesBetween(repo: Repository, from: string, to: string): Promise<Change[]> {
  return (await rawChanges(repo, from, to)).map(({ path, status }) => ({ path, status }));
}

/** A unified diff, or with `--stat` and the like a summary. No diff driver or text converter runs. */
export async function patchBetween(
  repo: Repository,
  from: string,
  to: string,
  flags = ['-p'],
  paths: string[] = [],
): Promise<string> {
  const args = ['diff-tree', '-r', '-M', '--no-ext-diff', '--no-textconv', ...flags, from, to, '--', ...paths];
  return (await gitBytes(args, shadow(repo, { GIT_LITERAL_PATHSPECS: '1' }))).toString();
}

/** `onto` with the changes between `from` and `to`, except those to paths where `onto` and `from` differ. */
export async function carryOver(repo: Repository, from: string, to: string, onto: string): Promise<string> {
  if (from === onto) return to;
  const contested = new Set((await rawChanges(repo, onto, from)).map(({ path }) => path));
  const entries = (await rawChanges(repo, from, to)).filter(({ path }) => !contested.has(path));
  const index = join(repo.vault, `${randomUUID()}.index`);
  const options = shadow(repo, { GIT_INDEX_FILE: index });
  try {
    await git(['read-tree', onto], options);
    const input = rawInput(entries.map(({ entry }) => entry));
    await git(['update-index', '--replace', '-z', '--index-info'], { ...options, input });
    return await git(['write-tree'], options);
  } finally {
    rmSync(index, { force: true });
  }
}

/** Whether two trees are the same, leaving these paths aside. */
export async function sameApartFrom(
  repo: Repository,
  first: string,
  second: string,
  paths: string[],
): Promise<boolean> {
  return (await changesBetween(repo, first, second)).every(({ path }) => paths.includes(path));
}
