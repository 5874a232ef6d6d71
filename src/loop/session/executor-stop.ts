import { sentBack } from '../../../templates/executor.ts';
import { evidenceOf } from '../../../templates/manager.ts';
import { audit } from '../../audit/audit.ts';
import { keep } from '../../git/checkpoints.ts';
import { currentBranch } from '../../git/repository.ts';
import { snapshot } from '../../git/snapshot.ts';
import { pathsBetween } from '../../git/trees.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { EventOf } from '../../hosts/codex/events.ts';
import type { RunEvent } from '../../run/journal/events.ts';
import type { Project } from '../../run/project.ts';
import { hasPassed } from '../../run/results.ts';
import { branchChange, closeRound, interruption, pause, timeOut } from '../../run/round-end.ts';
import { type Round, type Run, runningRound } from '../../run/state.ts';
import { messageOf } from '../../system/errors.ts';
import { identify } from '../../system/liveness.ts';
import { clip, oneLine } from '../../system/text.ts';
import { type Decision, NOTHING, refusal } from '../decide/decision.ts';
import { concludeInvestigation } from '../decide/investigation.ts';
import { roundRules } from '../decide/rules.ts';
import { concludeRound, deservesRepair, missingWaivers } from '../decide/verdict.ts';
import { auditorOf, logsPath } from './turn.ts';

const BLOCKED = /^[\s*_#>`]*BLOCKED[*_`]*:[*_`]*/;

const silently = (events: RunEvent[]): Decision => ({ events, answer: {} });

/** The bound executor wants to finish: audits the tree, then sends it back or ends its round. */
export async function onExecutorStop(project: Project, event: EventOf<'agent-stop'>, runId: string): Promise<Answer> {
  // An audit is long, and the round can be closed or the run abandoned at any point of it.
  const whileOurs = (decide: (run: Run, round: Round) => Decision) =>
    project.store.update(runId, (run) => {
      const round = runningRound(run);
      return round?.agent === event.agent ? decide(run, round) : NOTHING;
    });

  const { run } = await whileOurs((now, { deadline }) =>
    silently(Date.now() > deadline ? timeOut(now) : [{ type: 'auditing', auditor: identify(process.pid) }]),
  );
  const round = runningRound(run);
  if (round?.agent !== event.agent) return {};
  try {
    return (await whileOurs(await examine(project, event, run, round))).answer;
  } catch (error) {
    // The user does not see a subagent's warnings, so the fault must travel as the round's reason.
    const why = `the audit itself failed: ${clip(oneLine(messageOf(error)), 400)}`;
    await whileOurs((now) => silently([...interruption(now, why), pause('cannot-run', why)]));
    throw error;
  }
}

async function examine(
  project: Project,
  event: EventOf<'agent-stop'>,
  run: Run,
  round: Round,
): Promise<(now: Run) => Decision> {
  const { repo } = project;
  const began = Date.now();
  const claim = event.message;
  const save = (tree: string, kind: string) =>
    keep(repo, tree, { run: run.id, label: `${kind}-${round.n}`, parent: run.base.commit });

  const switched = branchChange(run, await currentBranch(repo));
  if (switched) return (now) => silently([...interruption(now, switched), pause('branch', switched)]);

  if (BLOCKED.test(claim)) {
    const saved = await save((await snapshot(repo, run.base.tree)).tree, 'attempt');
    const reasons = [`the executor claims it is blocked: ${clip(oneLine(claim.replace(BLOCKED, '')), 600)}`];
    return (now) => silently(closeRound(now, { verdict: 'blocked', reasons, saved, strike: true }));
  }

  if (round.contract.investigate) {
    const { tree } = await snapshot(repo, run.base.tree);
    const paths = await pathsBetween(repo, round.tree ?? run.base.tree, tree);
    const facts = {
      answer: claim,
      changed: paths.filter((path) => !run.byproducts.includes(path)),
      saved: await save(tree, 'attempt'),
    };
    return (now) => concludeInvestigation(now, facts);
  }

  const result = await audit(auditorOf(project, run.id, event.transcript, round.turn.id), roundRules(run, round));
  if (deservesRepair(run, result)) {
    const reason = sentBack(evidenceOf(result.failures, logsPath(project, run)), missingWaivers(result).length > 0);
    // The audit's time is not the executor's.
    const deadline = round.deadline + Date.now() - began;
    const reasons = result.failures.map(({ text }) => text);
    return () => refusal(reason, { type: 'sent-back', reasons, deadline, byproducts: result.byproducts });
  }
  const saved = await save(result.tree, hasPassed(result) ? 'round' : 'attempt');
  return (now) => silently(concludeRound(now, result, saved, claim));
}
