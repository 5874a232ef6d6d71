// Files that the user hides from git, with `skip-worktree` or `assume-unchanged`, often for a local password. A commit
// gets only a round's own change to one.
import { emptyTree } from '../git/commits.ts';
import { git, gitBytes, gitRawList } from '../git/git.ts';
import { shadow } from '../git/shadow.ts';
import { asAdded, entriesIn } from '../git/staging.ts';
import { amend, rawChanges } from '../git/trees.ts';
import type { Origin } from './origin.ts';
import { transplant } from './transplant.ts';
import type { Work } from './work.ts';

/** By raw path: a hidden file stands for itself, and a copy that a round made of one for the file that it came from. */
export type Sources = Map<string, string>;

/** The copies that `work` made of hidden files. A round that moves or copies a file takes its local lines along. */
export async function copiesIn(
  { project: { repo }, start }: Origin,
  { base, audit }: Work,
  sources: Sources,
): Promise<Sources> {
  const edited = sources.size > 0 ? await rawChanges(repo, start, base.tree) : [];
  const originals = edited.filter(({ raw, status }) => status !== 'deleted' && sources.has(raw));
  if (originals.length === 0) return new Map();
  const fresh = (await rawChanges(repo, base.tree, audit.tree)).filter(({ status }) => status === 'added');
  const empty = await emptyTree(repo);
  const trees = [await amend(repo, empty, originals), await amend(repo, empty, fresh)];
  const args = ['diff-tree', '-r', '-z', '-C', '--name-status', '--diff-filter=RC', ...trees];
  const fields = await gitRawList(args, shadow(repo));
  return new Map(fields.flatMap((copy, at) => (at % 3 === 2 ? [[copy, fields[at - 1] as string]] : [])));
}

/**
 * The entry to commit on `onto` in place of `entry`, which holds the file whole. There is none if the round's change
 * cannot be told from the local lines, or if the round wrote over a file that a sparse checkout had left out.
 */
export async function withoutLocalLines(
  { project: { repo }, start }: Origin,
  { base }: Work,
  onto: string,
  { entry, source }: { entry: string; source: string },
): Promise<string | undefined> {
  const [before, committed] = [
    (await entriesIn(repo, base.tree)).get(source),
    (await entriesIn(repo, onto)).get(source),
  ];
  if (!before || !committed) return undefined;
  const adding = { onto, snapshot: base.tree, trusted: start };
  const local = (await asAdded(repo, adding, [{ raw: source, entry: before }])).get(source) as string;
  const idOf = (line: string) => line.split(/[ \t]/)[1] as string;
  if (idOf(local) === idOf(committed)) return entry;
  const read = async (line: string) =>
    (await gitBytes(['cat-file', 'blob', idOf(line)], shadow(repo))).toString('latin1');
  const text = transplant(await read(committed), await read(local), await read(entry));
  if (text === undefined) return undefined;
  const id = await git(['hash-object', '-w', '--stdin'], { ...shadow(repo), input: Buffer.from(text, 'latin1') });
  return entry.replace(idOf(entry), id);
}
