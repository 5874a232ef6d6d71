import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { REFUSAL } from '../../../templates/manager.ts';
import { HALF_RESTORED } from '../../../templates/rollback.ts';
import { currentBranch } from '../../git/repository.ts';
import { type Answer, combine } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/codex/events.ts';
import { freshSpawn } from '../../hosts/codex/tools.ts';
import { LAYOUT, ROLE } from '../../hosts/layout.ts';
import { mayFinishRollback, setAside } from '../../recovery/set-aside.ts';
import type { Contract } from '../../run/input/contract.ts';
import type { Turn } from '../../run/journal/events.ts';
import { collectNotes } from '../../run/notes.ts';
import { networkAllowed, type Project } from '../../run/project.ts';
import { nextRoundNumber, type Run, runningRound, unsettledRound } from '../../run/state.ts';
import { InputError } from '../../system/errors.ts';
import { foldersWithin } from '../../system/search-path.ts';
import { admit, omissions, openingProblem, pausedSpawn } from '../decide/admission.ts';
import { type Decision, refusal } from '../decide/decision.ts';
import { NOTICE, pathWarnings } from '../notices.ts';
import { openRun, policyToPin } from '../opening.ts';
import { prepareRound } from '../preparation.ts';
import { runnerMode } from './runner-mode.ts';
import { auditorOf, turnOf, unfinishedRun } from './turn.ts';

/** The manager spawns with a contract waiting: opens the run if need be, and seals the contract for one executor. */
export async function sealContract(project: Project, event: EventOf<'spawn'>, contract: Contract): Promise<Answer> {
  const latest = project.store.latest();
  if (latest?.restoring && !mayFinishRollback(latest, contract)) return HALF_RESTORED;
  const current = unfinishedRun(project);
  const problem = current ? undefined : openingProblem(contract);
  if (problem) return { refuse: problem };
  try {
    networkAllowed(project);
    if (!current || contract.replaces) policyToPin(project, event.session);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refuse: REFUSAL.badSetup(error.message), notice: `[lh] ${error.message}` };
  }

  const turn = turnOf(project, event);
  const branch = await currentBranch(project.repo);
  const facts = { contract, session: event.session, turn: event.turn, branch, unattended: runnerMode() !== undefined };
  const admitted = current && (await project.store.update(current.id, (run) => admit(run, facts)));
  if (admitted && !admitted.next) return admitted.answer;
  if (admitted?.next === 'continue') {
    // Before the rehearsal, which must see the tree that the executor will. It is a rollback in its own right, so it
    // stands, on record and undoable, even if Codex then rejects the spawn.
    const { run, answer } =
      contract.from === 'verified'
        ? await setAside(project, admitted.run, event)
        : { ...admitted, answer: {} as Answer };
    return answer.refuse ? answer : combine(answer, await seal(project, event, run, contract, turn));
  }

  const run = await openRun(project, { contract, turn, branch, replaced: current, transcript: event.transcript });
  if (!run) return { refuse: REFUSAL.overtaken };
  const warnings = pathWarnings(foldersWithin(project.repo.root, process.env.PATH));
  return { notice: NOTICE.opened(run.goal, warnings), ...(await seal(project, event, run, contract, turn)) };
}

async function seal(
  project: Project,
  event: EventOf<'spawn'>,
  run: Run,
  contract: Contract,
  turn: Turn,
): Promise<Answer> {
  await collectNotes(project, run.id);
  const n = nextRoundNumber(run);
  const auditor = auditorOf(project, run.id, event.transcript, turn.id);
  const { events, obstacle, byproducts, ...found } = await prepareRound(auditor, run, contract, turn);
  const { name, input } = freshSpawn(event.call, executorRole(project, run));

  const { answer } = await project.store.update(run.id, (now): Decision => {
    if (now.status !== 'open' || runningRound(now) || nextRoundNumber(now) !== n) return refusal(REFUSAL.overtaken);
    if (now.restoring || now.rollback?.saved.commit !== run.rollback?.saved.commit) return refusal(REFUSAL.overtaken);
    if (obstacle) return pausedSpawn(obstacle, ...events);
    const seal = { contract, name, turn, ...found, omissions: omissions(now, contract) };
    return { events: [...events, { type: 'sealed', seal, byproducts }], answer: { input } };
  });
  return answer;
}

function executorRole(project: Project, run: Run): 'executor' | 'retry' {
  const wanted = run.counts.failures > 0 || unsettledRound(run)?.verdict === 'fail';
  return wanted && existsSync(join(project.root, LAYOUT.roles, `${ROLE.retry}.toml`)) ? 'retry' : 'executor';
}
