import type { Round } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import type { History } from '../../project/store.ts';
import { PRESENT, presentTree, treesOf } from '../../recovery/round-trees.ts';
import type { Span } from './diffs.ts';
import { Refusal } from './refusal.ts';

export interface Wanted {
  /** Without one, the whole run's changes. */
  round?: Round;
  /** Of a round `own` or `earlier`, and of the run `unverified`. Else all that lies between two checkpoints. */
  part?: string;
  /** The working tree as an earlier answer had it. */
  tree?: string;
}

/** Finds the two trees of a diff. A request can name only a tree that this has handed out. */
export class Spans {
  private readonly handedOut = new Set<string>();

  constructor(private readonly project: Project) {}

  async of(history: History, wanted: Wanted): Promise<Span> {
    const [from, to] = this.ends(history, wanted);
    if (to !== PRESENT) return [from, to];
    const tree = wanted.tree ?? (await presentTree(this.project, history));
    if (wanted.tree && !this.handedOut.has(tree)) throw new Refusal(410, 'This list is out of date. Reload the page.');
    this.handedOut.add(tree);
    return [from, tree];
  }

  private ends(history: History, { round, part }: Wanted): Span {
    const { baseline, base: checkpoint } = history.run;
    if (!round) return part === 'unverified' ? [checkpoint.tree, PRESENT] : [baseline.tree, checkpoint.tree];
    const { base, start, end } = treesOf(this.project, history, round);
    if (part === 'earlier') return [base, start];
    if (!end) throw new Refusal(404, 'This round saved no tree.');
    return [part === 'own' ? start : base, end];
  }
}
