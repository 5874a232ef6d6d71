import { fromRaw, gitBytes, gitRawList } from './git.ts';
import { ignoredByTree } from './ignore-rules.ts';
import type { Repository } from './repository.ts';
import { inSnapshotRepo } from './snapshot-repo.ts';
import { pathOfRow, treeRows } from './trees.ts';

/** The text of a file that `tree` holds; for a link, its target. */
export async function textIn(repo: Repository, tree: string, path: string): Promise<string> {
  return new TextDecoder().decode(await gitBytes(['cat-file', 'blob', `${tree}:${path}`], inSnapshotRepo(repo)));
}

export async function pathsIn(repo: Repository, tree: string): Promise<string[]> {
  return (await treeRows(repo, tree)).map((row) => fromRaw(pathOfRow(row)));
}

/** The text files of `tree` that match one of these extended regular expressions. With `among`, only of those. */
export async function pathsMatching(
  repo: Repository,
  tree: string,
  patterns: string[],
  among?: string[],
): Promise<string[]> {
  // Many names would not fit on a command line.
  const named = among && among.join().length < 8000 ? among : [];
  const options = {
    ...inSnapshotRepo(repo, { GIT_LITERAL_PATHSPECS: '1' }),
    input: `${patterns.join('\n')}\n`,
    allow: [1],
  };
  const found = await gitRawList(['grep', '-l', '-z', '-I', '-E', '-f', '-', tree, '--', ...named], options);
  const wanted = among && new Set(among);
  return found.map((name) => fromRaw(name.slice(tree.length + 1))).filter((path) => wanted?.has(path) ?? true);
}

/** Files that a `.gitignore` hides now and that the tree's own rules did not. Folders hidden whole are left out. */
export async function ignoredSince(repo: Repository, tree: string): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--directory', '--exclude-per-directory=.gitignore'];
  const files = (await gitRawList(args, { cwd: repo.root })).filter((path) => !path.endsWith('/'));
  const before = await ignoredByTree(repo, tree, files);
  return files.filter((path) => !before.has(path)).map(fromRaw);
}
