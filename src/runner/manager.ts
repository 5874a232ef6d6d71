import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Exec, type ExecProgress, type ExecRequest, startExec } from '../hosts/codex/exec.ts';
import { failureOf } from '../hosts/codex/failures.ts';
import { describeFailure } from '../hosts/model-failure.ts';
import type { Activity, Ending } from '../journal/calls.ts';
import { type Run, runningRound } from '../journal/state.ts';
import { hookAtWork, RUNNER_VARIABLE } from '../loop/session/runner-mode.ts';
import { endTurn } from '../loop/session/turn-end.ts';
import { leavePlanUntouched } from '../project/checklist-file.ts';
import { lastHookFile } from '../project/hook-log.ts';
import { publishMemory } from '../project/state-folder.ts';
import { closeDeadRound } from '../recovery/dead-rounds.ts';
import { ifPresent } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { agentEnds } from './control.ts';
import { type ManagerEnd, STOPPED } from './next-action.ts';
import { ownClock } from './own-clock.ts';
import { closeRoundOf, haltNow, outcomeOf, publish, type RunManager, TICK_MS, type Watch } from './watch.ts';

/** A hook that is busy for this many ticks on end is running commands. */
const CHECKING_TICKS = 10;

const UNCHECKED: Ending = {
  cause: 'unchecked',
  why: `Codex did not run the hooks, so nothing would be checked. Run ${advice('doctor')}`,
};

/** One error often strikes an executor and then its manager, and it is told of the first. */
function gravestFailure({ failures, error }: ExecProgress): ManagerEnd['failure'] {
  const told =
    error === undefined ? undefined : { ...failureOf({ message: error }, new Date()), role: 'manager' as const };
  const ofKind = (wanted: string) => failures.find(({ kind }) => kind === wanted);
  return ofKind('lasting') ?? ofKind('limit') ?? told ?? failures[0];
}

function activityOf(run: Run | null, { working }: ExecProgress, busyTicks: number): Activity['what'] {
  const round = runningRound(run);
  if (round) return round.auditor ? 'checking' : 'executing';
  if (run?.reviewer && working.includes(run.reviewer.agent)) return 'reviewing';
  return busyTicks >= CHECKING_TICKS ? 'checking' : 'planning';
}

/** Managers that are each one `codex exec`, whose hooks take the loop through its steps. */
export const codexManagers =
  (watch: Watch, request: Omit<ExecRequest, 'prompt' | 'env'>): RunManager =>
  (prompt, mode) =>
    runManager(watch, { ...request, prompt, env: { [RUNNER_VARIABLE]: mode } });

async function runManager(watch: Watch, request: ExecRequest): ReturnType<RunManager> {
  const { project, tally, record } = watch;
  const lastHook = () => ifPresent(() => statSync(lastHookFile(project.repo.privateDir)).mtimeMs);
  const before = { lastHook: lastHook(), tokens: tally.tokens, round: project.store.latest()?.round?.agent };
  const ownSeconds = ownClock();
  let busyTicks = 0;

  function look(progress: ExecProgress): Ending | undefined {
    const run = project.store.latest();
    const hookBusy = hookAtWork(project);
    busyTicks = hookBusy ? busyTicks + 1 : 0;
    publish(watch, run, before.tokens + progress.tokens, hookBusy);
    record.does(activityOf(run, progress, busyTicks));
    if (progress.reachedModel && lastHook() === before.lastHook) return UNCHECKED;
    return haltNow(watch, ownSeconds({ run, hookBusy, working: progress.working }), hookBusy);
  }

  async function haltOf(codex: Exec): Promise<Ending | undefined> {
    let over = false;
    const finish = () => (over = true);
    codex.ended.then(finish, finish);
    for (; !over; await sleep(TICK_MS)) {
      const progress = codex.progress();
      const halt = look(progress);
      if (halt) return halt;
      // Left to itself, the manager would only send one subagent after another into the same error.
      if (progress.failures.some(({ role, kind }) => role !== 'manager' && kind !== 'passing')) break;
    }
    return undefined;
  }

  const codex = startExec(request);
  let halt: Ending | undefined;
  try {
    watch.lease.track(codex.keeper);
    halt = await haltOf(codex);
    if (halt) await closeRoundOf(project, codex.progress().session, halt.why);
    else if (codex.progress().failures.some(({ role }) => role !== 'manager')) await closeDeadRound(project);
  } finally {
    codex.stop();
    await codex.ended;
    await agentEnds(project);
  }

  const result = await codex.ended;
  const failure = halt ? undefined : gravestFailure(result);
  const crash = halt ? undefined : result.crash;
  const failed = failure ? describeFailure(failure.role, failure) : crash;
  await closeRoundOf(project, result.session, halt?.why ?? failed ?? 'its Codex session ended');
  await closeDeadRound(project);
  // Only now is no agent left to edit, so what changes from here on is the user's.
  if (result.session && result.reachedModel) await endTurn(project, result.session);
  else if (!result.reachedModel) leavePlanUntouched(project);
  await publishMemory(project);
  const late = look(result);
  return {
    halt: late === UNCHECKED || late === STOPPED ? late : halt,
    failure,
    crash,
    ...outcomeOf(project, request.cwd, before.round),
    lastMessage: result.lastMessage,
    reachedModel: result.reachedModel,
  };
}
