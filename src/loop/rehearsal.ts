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
import { nextRoundNumber, type Run, roundAtHand } from '../journal/state.ts';
import type { Auditor } from '../workspace/auditor.ts';
import { readInventory } from '../workspace/ignored/inventory.ts';
import { saveLocalFiles } from '../workspace/ignored/survey.ts';
import { roundRules } from './decide/rules.ts';
import type { Rehearsed } from './decide/start.ts';
import type { Session } from './session/session.ts';
import { auditorOf } from './session/session.ts';

/** What has to be known before an executor starts. The tree that it gets is kept, to tell its changes from earlier ones. */
export async function rehearseRound(session: Session, run: Run, contract: Contract): Promise<Rehearsed> {
  const [auditor, { turn }, { repo }] = [auditorOf(session, run), session, session.project];
  await Promise.all([noteIgnored(repo), noteModesIn(repo, run.base.tree, 'folders')]);
  if (readInventory(repo)?.run !== run.id) await snapshot(repo, run.base.tree);
  await saveLocalFiles(repo, run.id, roundAtHand(run), () => session.mayWrite());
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
