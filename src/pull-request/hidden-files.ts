// Files that the user hides from git, with `skip-worktree` or `assume-unchanged`, often for a local password. A commit
// gets only a round's own change to one.
import { diffArrays } from 'diff';
import { emptyTree } from '../git/commits.ts';
import { git, gitBytes, gitRawList } from '../git/git.ts';
import { inSnapshotRepo } from '../git/snapshot-repo.ts';
import { asAdded, entriesIn } from '../git/staging.ts';
import { amend, rawChanges } from '../git/trees.ts';
import type { BranchContext } from './context.ts';
import type { Work } from './work.ts';

/** By raw path: a hidden file stands for itself, and a copy that a round made of one for the file that it came from. */
export type Sources = Map<string, string>;

/** The copies that `work` made of hidden files. A round that moves or copies a file takes its local lines along. */
export async function copiesIn(
  { project: { repo }, start }: BranchContext,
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
  const fields = await gitRawList(args, inSnapshotRepo(repo));
  return new Map(fields.flatMap((copy, at) => (at % 3 === 2 ? [[copy, fields[at - 1] as string]] : [])));
}

/**
 * The entry to commit on `onto` in place of `entry`, which holds the file whole. There is none if the round's change
 * cannot be told from the local lines, or if the round wrote over a file that a sparse checkout had left out.
 */
export async function withoutLocalLines(
  { project: { repo }, start }: BranchContext,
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
    (await gitBytes(['cat-file', 'blob', idOf(line)], inSnapshotRepo(repo))).toString('latin1');
  const text = applyToCommitted(await read(committed), await read(local), await read(entry));
  if (text === undefined) return undefined;
  const id = await git(['hash-object', '-w', '--stdin'], {
    ...inSnapshotRepo(repo),
    input: Buffer.from(text, 'latin1'),
  });
  return entry.replace(idOf(entry), id);
}

/** The time that a diff takes grows with the square of this. */
const MAX_EDITS = 2000;

/** The lines that replace those from `from` up to `to`. */
interface Edit {
  from: number;
  to: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function editsBetween(before: string[], after: string[]): Edit[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of parts ?? []) {
    const from = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const adjoining = edits.at(-1)?.to === from ? edits.pop() : undefined;
    edits.push({
      from: adjoining?.from ?? from,
      to: at,
      lines: [...(adjoining?.lines ?? []), ...(added ? value : [])],
    });
  }
  return parts && edits;
}

/**
 * `committed` with the change from `local` to `changed`, if that neither touches nor repeats a line that only `local`
 * has. Git's own merge would refuse a line that is added next to one.
 */
export function applyToCommitted(committed: string, local: string, changed: string): string | undefined {
  if ([committed, local, changed].some((text) => text.includes('\0'))) return undefined;
  const [base, target] = [linesOf(local), linesOf(committed)];
  const [undoing, wanted] = [editsBetween(base, target), editsBetween(base, linesOf(changed))];
  if (!undoing || !wanted) return undefined;
  const known = new Set(target.map((line) => line.trim()));
  const secret = base.map((line) => line.trim()).filter((line) => !known.has(line) && /\w/.test(line));
  const collides = ({ from, to, lines }: Edit) =>
    undoing.some((other) => from < other.to && other.from < to) ||
    lines.some((line) => secret.some((text) => line.includes(text)));
  if (wanted.some(collides)) return undefined;
  const edits = [...undoing, ...wanted].sort((one, other) => one.from - other.from || one.to - other.to);
  const merged = edits.flatMap(({ from, lines }, at) => [...base.slice(edits[at - 1]?.to ?? 0, from), ...lines]);
  const all = [...merged, ...base.slice(edits.at(-1)?.to ?? 0)];
  return all.map((line, at) => (at < all.length - 1 && !line.endsWith('\n') ? `${line}\n` : line)).join('');
}
