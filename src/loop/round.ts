// The loop, from the manager's contract to the end of the run. A host's hooks, or `run`, call these five in order.
// Each gathers facts outside the journal's lock, and then lets a pure decision from decide/ say what is recorded.
// test/loop/round.slow.test.ts drives them by hand.

import { join } from 'node:path';
import { NO_ROUND } from '../../templates/executor.ts';
import { audit as auditTree } from '../audit/audit.ts';
import type { Contract } from '../config/contract.ts';
import { keep } from '../git/checkpoints.ts';
import { currentBranch } from '../git/repository.ts';
import type { Answer } from '../hosts/answer.ts';
import { hasPassed } from '../journal/results.ts';
import { type Run, runningRound } from '../journal/state.ts';
import { saveLessons } from '../lessons/store.ts';
import { leavePlan, takeUpPlan } from '../project/checklist-file.ts';
import { collectNotes } from '../project/notes.ts';
import { logsPath, unfinishedRun } from '../project/project.ts';
import { forgetPrompts } from '../project/prompts.ts';
import { removeNext } from '../project/state-folder.ts';
import { setAside } from '../recovery/set-aside.ts';
import { runAsOf } from '../recovery/sleep.ts';
import { identify } from '../system/liveness.ts';
import { briefOf, lessonsFor, setbackOf } from './brief.ts';
import { admit } from './decide/admission.ts';
import { type Decision, NOTHING, silently } from './decide/decision.ts';
import { approachGate, type ExitFacts, overtaken, passGate } from './decide/gate.ts';
import { roundRules } from './decide/rules.ts';
import { type Executor, sealRound, startRound } from './decide/start.ts';
import { auditFailed, beginAudit, concludeRound, deservesRepair, sendBack } from './decide/verdict.ts';
import { awaitBranch, finalAudit } from './final-audit.ts';
import { newRun, obstacleTo } from './opening.ts';
import { planFacts } from './plan-file.ts';
import { rehearseRound } from './rehearsal.ts';
import { auditorOf, type Session } from './session/session.ts';
import { endWithoutAudit } from './unaudited.ts';

/** 1. The manager has written a contract. The first opens a run; a later one must fit the run that is open. */
export async function open(session: Session, contract: Contract): Promise<{ run?: Run; answer: Answer }> {
  const { project, turn, unattended } = session;
  const obstacle = obstacleTo(session, contract);
  if (obstacle) return { answer: obstacle };

  const current = unfinishedRun(project);
  const planned = await planFacts(session, contract, current);
  if ('refuse' in planned) return { answer: planned };
  const facts = { ...planned, turn, unattended, branch: await currentBranch(project.repo) };
  const admitted = current && (await project.store.update(current.id, (run) => admit(run, facts)));
  if (!admitted || admitted.next === 'open') return newRun(session, facts, current);
  if (!admitted.next) return { answer: admitted.answer };
  // This is a rollback in its own right: it stays on record, and can be undone, even if no executor ever starts.
  return contract.from === 'verified' ? setAside(project, admitted.run, session.mayWrite()) : admitted;
}

/** 2. The commands run once before any work, and the contract is recorded for the executor that will be `name`. */
export async function seal(session: Session, run: Run, contract: Contract, name: string): Promise<Answer> {
  const { project, turn } = session;
  takeUpPlan(project);
  await collectNotes(project, run.id);
  const rehearsed = await rehearseRound(session, run, contract);
  return (await project.store.update(run.id, (now) => sealRound(now, run, { contract, name, turn }, rehearsed))).answer;
}

/** 3. A fresh executor has started. It is bound to the sealed contract, and gets its brief. */
export async function start({ project, turn }: Session, before: Run, executor: Executor): Promise<Answer> {
  const { run, previous } = await project.store.update(before.id, (now) => {
    const decision = startRound(now, turn.session, executor, Date.now());
    // Before the round shows as started, because the manager may then write the next contract.
    if (decision.contractDir !== undefined) removeNext(join(project.repo.root, decision.contractDir));
    return decision;
  });
  const round = runningRound(run);
  if (round?.agent !== executor.agent) return { context: NO_ROUND };
  // The run holds the user's words now; they are no part of the next run's request.
  forgetPrompts(project.repo.privateDir, turn.session);
  const setback = setbackOf(previous, logsPath(project, run));
  return {
    context: briefOf(run, round, { setback, means: executor.means, lessons: await lessonsFor(project, round) }),
  };
}

/** 4. The executor says that it is done. The tree is audited, and it is sent back to repair or its round ends. */
export async function audit(session: Session, { id }: Run, agent: string, claim: string): Promise<Answer> {
  const { project } = session;
  // An audit is long, and the round can be closed or the run abandoned at any point of it.
  const decide = (decision: (run: Run) => Decision) =>
    project.store.update(id, (run) => (runningRound(run)?.agent === agent ? decision(run) : NOTHING));

  const began = Date.now();
  await runAsOf(project, began);
  const { run } = await decide((now) => beginAudit(now, identify(process.pid), began));
  const round = runningRound(run);
  if (round?.agent !== agent) return {};
  try {
    const ending = await endWithoutAudit(project, run, round, claim);
    if (ending) return (await decide(ending)).answer;

    const result = await auditTree(auditorOf(session, run, round.turn), roundRules(run, round));
    if (deservesRepair(run, result)) {
      return (await decide((now) => sendBack(now, result, logsPath(project, run), Date.now() - began))).answer;
    }
    const label = `${hasPassed(result) ? 'round' : 'attempt'}-${round.n}`;
    const saved = await keep(project.repo, result.tree, { run: id, label, parent: run.base.commit });
    const ended = await decide((now) => silently(concludeRound(now, result, saved, claim)));
    if (ended.run.round?.lessons) await saveLessons(project);
    return ended.answer;
  } catch (error) {
    await decide((now) => auditFailed(now, error));
    throw error;
  }
}

/** 5. The manager wants to end its turn. The run completes only after a final audit of all its rounds, and a review. */
export async function finish(session: Session, { id }: Run, exit: (run: Run) => ExitFacts): Promise<Answer> {
  const { project, turn, unattended } = session;
  const branch = await currentBranch(project.repo);
  const approach = await project.store.update(id, (now) =>
    approachGate(now, { ...exit(now), turn, branch, unattended }),
  );
  if (!approach.audit) return approach.answer;

  const { run } = approach;
  const facts = await finalAudit(session, run);
  const end = await project.store.update(id, (now) =>
    now.updatedAt === run.updatedAt ? passGate(now, facts) : overtaken(now),
  );
  if (end.run.status === 'complete') {
    removeNext(project.cwd);
    leavePlan(project, run.plan);
    forgetPrompts(project.repo.privateDir, turn.session);
    if (!unattended) return (await awaitBranch(project, id)) ?? end.answer;
  }
  return end.answer;
}
