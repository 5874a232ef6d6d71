import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { REFUSAL } from '../../templates/manager.ts';
import { HALF_RESTORED } from '../../templates/rollback.ts';
import { rehearse } from '../audit/rehearsal.ts';
import { type Answer, combine } from '../codex/answers.ts';
import type { EventOf } from '../codex/events.ts';
import { LAYOUT, ROLE } from '../codex/layout.ts';
import { freshSpawn } from '../codex/tools.ts';
import { currentBranch } from '../git/repository.ts';
import type { Contract } from '../run/contract.ts';
import { acceptCriteria } from '../run/criteria.ts';
import type { RunEvent, Turn } from '../run/events.ts';
import { collectNotes } from '../run/notes.ts';
import { networkAllowed, type Project } from '../run/project.ts';
import { nextRoundNumber, type Run, runningRound } from '../run/state.ts';
import { InputError } from '../system/errors.ts';
import { foldersWithin } from '../system/search-path.ts';
import { admit, omissions, openingProblem, pausedSpawn } from './admission.ts';
import { NOTICE, pathWarnings } from './notices.ts';
import { openRun, policyToPin } from './opening.ts';
import { runnerMode } from './runner-mode.ts';
import { siteOf, turnOf, unfinishedRun } from './scene.ts';
import { mayFinishRollback, setAside } from './set-aside.ts';
import { refusal, type Step } from './step.ts';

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
  const accept = acceptCriteria(contract.accept, { round: n, dir: turn.dir, spoken: run.followUps.length });
  const site = siteOf(project, run.id, event.transcript, turn.id);
  const { baseChecks, byproducts, flags, cannotRun } = await rehearse(site, run.base, run.policy, accept);
  const { name, input } = freshSpawn(event.call, executorRole(project, run));

  const { answer } = await project.store.update(run.id, (now): Step => {
    if (now.status !== 'open' || runningRound(now) || nextRoundNumber(now) !== n) return refusal(REFUSAL.overtaken);
    if (now.restoring || now.rollback?.saved.commit !== run.rollback?.saved.commit) return refusal(REFUSAL.overtaken);
    if (cannotRun) return pausedSpawn('cannot-run', cannotRun);
    const events: RunEvent[] = baseChecks
      ? [{ type: 'measured', tree: run.base.tree, checks: baseChecks, byproducts }]
      : [];
    events.push({
      type: 'sealed',
      seal: { contract, name, turn, flags, omissions: omissions(now, contract) },
      byproducts,
    });
    return { events, answer: { input } };
  });
  return answer;
}

function executorRole(project: Project, run: Run): 'executor' | 'retry' {
  const wanted = run.counts.failures > 0 || run.round?.verdict === 'fail';
  return wanted && existsSync(join(project.root, LAYOUT.roles, `${ROLE.retry}.toml`)) ? 'retry' : 'executor';
}
