import { blindChecks } from '../audit/blind.ts';
import { criterionCommands } from '../audit/commands.ts';
import { rehearse } from '../audit/rehearsal.ts';
import type { Contract } from '../config/contract.ts';
import { keep } from '../git/checkpoints.ts';
import { noteModesIn } from '../git/modes.ts';
import { snapshot } from '../git/snapshot.ts';
import { noteIgnored } from '../git/withholding.ts';
import { acceptCriteria } from '../journal/criteria.ts';
import type { Turn } from '../journal/events.ts';
import { nextRoundNumber, type Run } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { roundRules } from './decide/rules.ts';
import type { Rehearsed } from './decide/start.ts';

/** What has to be known before an executor starts. The tree that it gets is kept, to tell its changes from earlier ones. */
export async function rehearseRound(auditor: Auditor, run: Run, contract: Contract, turn: Turn): Promise<Rehearsed> {
  const { repo } = auditor.project;
  await Promise.all([noteIgnored(repo), noteModesIn(repo, run.base.tree, 'folders')]);
  const rehearsed = await runCommandsFirst(auditor, run, contract, turn);
  const { tree = run.base.tree } = rehearsed;
  if (tree !== run.base.tree && tree !== run.round?.saved?.tree) {
    await keep(repo, tree, { run: run.id, label: `start-${nextRoundNumber(run)}` });
  }
  return rehearsed;
}

/** An investigation runs no command, so it needs only the tree. */
async function runCommandsFirst(auditor: Auditor, run: Run, contract: Contract, turn: Turn): Promise<Rehearsed> {
  if (contract.investigate) {
    return { events: [], byproducts: [], flags: [], tree: (await snapshot(auditor.project.repo, run.base.tree)).tree };
  }
  const origin = { round: nextRoundNumber(run), dir: turn.dir, spoken: run.followUps.length };
  const rules = roundRules(run, { accept: acceptCriteria(contract.accept, origin), contract, turn });
  const { measured, accepts, cannotRun, ...found } = await rehearse(auditor, rules, run.userEdited.length > 0);
  if (cannotRun) return { ...found, events: [], obstacle: { cause: 'cannot-run', why: cannotRun } };
  if (!measured) return { ...found, events: [] };

  const asked = [...run.criteria.filter(({ kind }) => kind === 'done'), ...acceptCriteria(contract.done, origin)];
  const task = { accepts, done: criterionCommands(asked, run.policy) };
  const blind = (measured.partial ? [] : await blindChecks(auditor, run.base.tree, measured.checks, task)).filter(
    ({ id }) => !run.blind.accepted.includes(id),
  );
  if (blind.length === 0) return { ...found, events: [{ type: 'measured', ...measured }] };
  return {
    ...found,
    // The user may fix it outside the tree, so the next try measures again.
    events: [{ type: 'measured', ...measured, checks: run.base.checks, partial: true }],
    obstacle: {
      cause: 'cannot-run',
      why: `${blind.map(({ text }) => text).join(' ')} Or reply, and the run goes on without it`,
      checks: blind.map(({ id }) => id),
    },
  };
}
