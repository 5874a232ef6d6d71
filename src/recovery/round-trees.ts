import { snapshot } from '../git/snapshot.ts';
import type { Entry } from '../journal/events.ts';
import type { Round } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import type { History } from '../project/store.ts';

/** Stands for the working tree as it is now. */
export const PRESENT = 'present';

/** What a round's changes lie between. */
export interface RoundTrees {
  /** The checkpoint before it. */
  base: string;
  /** What its executor was given: the base, with any unverified work from before. */
  start: string;
  /** What it left, which may be `PRESENT`; null if that was never saved. */
  end: string | null;
}

function treeSeen(entry: Entry): string | undefined {
  switch (entry.type) {
    case 'turn-ended':
      return entry.left?.tree;
    case 'sealed':
      return entry.seal.tree;
    case 'rolled-back':
      return entry.saved.tree;
    case 'final-audit':
      return entry.audit.tree;
    default:
      return undefined;
  }
}

/** A round that is cut short saves no tree, since its executor may still be editing. The next tree on record is its. */
function endOf({ entries }: History, { n, saved }: Round, isLatestRun: boolean): RoundTrees['end'] {
  if (saved) return saved.tree;
  const ended = entries.findIndex((entry) => entry.type === 'ended' && entry.n === n);
  for (const entry of ended < 0 ? [] : entries.slice(ended)) {
    if (entry.type === 'started' || entry.type === 'user-changes') return null;
    const tree = treeSeen(entry);
    if (tree) return tree;
  }
  return isLatestRun ? PRESENT : null;
}

export function treesOf({ store }: Project, history: History, round: Round): RoundTrees {
  const base = round.base.tree;
  return { base, start: round.tree ?? base, end: endOf(history, round, store.latestId() === history.run.id) };
}

export async function presentTree({ repo }: Project, { run }: History): Promise<string> {
  return (await snapshot(repo, run.base.tree)).tree;
}
