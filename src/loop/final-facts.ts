import { keep } from '../git/checkpoints.ts';
import { sameApartFrom } from '../git/trees.ts';
import { logsPath } from '../journal/project.ts';
import type { Audit } from '../journal/results.ts';
import type { Run } from '../journal/state.ts';
import type { FinalFacts } from './decide/gate.ts';
import { carriedFlags } from './decide/rules.ts';
import type { Session } from './session/session.ts';

/** Keeps the tree that the final audit saw, and gathers what the gate must know beside the audit. */
export async function finalFacts({ project, turn, unattended }: Session, run: Run, audit: Audit): Promise<FinalFacts> {
  const { repo } = project;
  const { tree } = audit;
  const { base, review } = run;
  return {
    audit: { ...audit, flags: [...carriedFlags(run), ...audit.flags] },
    checkpoint:
      tree === base.tree
        ? { tree, commit: base.commit }
        : await keep(repo, tree, { run: run.id, label: 'final', parent: base.commit }),
    reviewIsCurrent: review !== null && (await sameApartFrom(repo, review.tree, tree, run.byproducts)),
    logs: logsPath(project, run),
    hasHadItsRound: unattended && run.round?.turn.id === turn.id,
  };
}
