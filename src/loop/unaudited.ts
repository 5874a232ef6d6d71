import { installedPaths } from '../audit/installation.ts';
import { keep } from '../git/checkpoints.ts';
import { currentBranch } from '../git/repository.ts';
import { snapshot } from '../git/snapshot.ts';
import { changesBetween } from '../git/trees.ts';
import { branchChange, closeRound, interruption, pause } from '../journal/round-end.ts';
import type { Round, Run } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { clip, oneLine } from '../system/text.ts';
import { type Decision, silently } from './decide/decision.ts';
import { concludeInvestigation } from './decide/investigation.ts';

const BLOCKED = /^[\s*_#>`]*BLOCKED[*_`]*:[*_`]*/;

/** How a round ends if no command is to run: the branch has changed, the executor is blocked, or it only investigated. */
export async function endWithoutAudit(
  project: Project,
  run: Run,
  round: Round,
  claim: string,
): Promise<((now: Run) => Decision) | undefined> {
  const { repo } = project;
  const switched = branchChange(run, await currentBranch(repo));
  if (switched) return (now) => silently([...interruption(now, switched), pause('branch', switched)]);
  if (!BLOCKED.test(claim) && !round.contract.investigate) return undefined;

  const { tree } = await snapshot(repo, run.base.tree);
  const saved = await keep(repo, tree, { run: run.id, label: `attempt-${round.n}`, parent: run.base.commit });
  if (BLOCKED.test(claim)) {
    const reasons = [`the executor claims it is blocked: ${clip(oneLine(claim.replace(BLOCKED, '')), 600)}`];
    return (now) => silently(closeRound(now, { verdict: 'blocked', reasons, saved, strike: true }));
  }
  const start = round.tree ?? run.base.tree;
  const changes = await changesBetween(repo, start, tree);
  const users = await installedPaths(project, start, tree, changes);
  const changed = changes.map(({ path }) => path).filter((path) => !run.byproducts.includes(path) && !users.has(path));
  return (now) => concludeInvestigation(now, { answer: claim, changed, saved });
}
