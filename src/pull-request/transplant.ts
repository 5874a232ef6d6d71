import { diffArrays } from 'diff';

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
export function transplant(committed: string, local: string, changed: string): string | undefined {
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
