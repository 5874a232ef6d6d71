import { fromRaw, gitBytes, gitRawList } from './git.ts';
import type { Repository } from './repository.ts';
import { shadow } from './shadow.ts';

/** The text of a file that `tree` holds; for a link, its target. */
export async function textIn(repo: Repository, tree: string, path: string): Promise<string> {
  return new TextDecoder().decode(await gitBytes(['cat-file', 'blob', `${tree}:${path}`], shadow(repo)));
}

export async function pathsIn(repo: Repository, tree: string): Promise<string[]> {
  return (await gitRawList(['ls-tree', '-r', '-z', '--full-tree', '--name-only', tree], shadow(repo))).map(fromRaw);
}
