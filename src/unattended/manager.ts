import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Exec, type ExecProgress, type ExecRequest, startExec } from '../hosts/codex/exec.ts';
import { failureOf } from '../hosts/codex/failures.ts';
import { describeFailure } from '../hosts/model-failure.ts';
import { hookAtWork } from '../loop/session/runner-mode.ts';
import { takeExit } from '../loop/session/stop.ts';
import { endTurn } from '../loop/session/turn-end.ts';
import { closeDeadRound } from '../recovery/dead-rounds.ts';
import { type Activity, type Ending, waitingMessage } from '../run/calls.ts';
import { lastHookFile } from '../run/hook-log.ts';
import { leavePlanUntouched } from '../run/plan/file.ts';
import type { Project } from '../run/project.ts';
import { interruption } from '../run/round-end.ts';
import { isUnfinished, type Run, runningRound } from '../run/state.ts';
import { publishMemory } from '../run/state-folder.ts';
import { isFull } from '../system/disk.ts';
import { InputError } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { clip } from '../system/text.ts';
import type { CallRecord } from './call-record.ts';
import { codexEnds, type Lease } from './control.ts';
import { type Limits, type ManagerEnd, overTime, overTokens, STOPPED } from './next-action.ts';
import { ownClock } from './own-clock.ts';
import type { Tally } from './progress.ts';

const TICK_MS = 200;
const MAX_QUESTION = 2000;
/** A hook that is busy for this many ticks on end is running commands. */
const CHECKING_TICKS = 10;

const UNCHECKED: Ending = {
  cause: 'unchecked',
  why: `Codex did not run the hooks, so nothing would be checked. Run ${advice('doctor')}`,
};

/** What all the managers of one call share. */
export interface Watch {
  project: Project;
  lease: Lease;
  stopped: AbortSignal;
  limits: Limits;
  tally: Tally;
  record: CallRecord;
}

/** The run that this call is about. While a new task waits for its own, the latest is someone else's. */
export function ourRun(project: Project): Run | null {
  return waitingMessage(project)?.opensRun ? null : project.store.latest();
}

/** Left to the hooks, any halt would go down as the user's Esc, and a halted audit as a failure. */
async function closeRoundOf(project: Project, session: string | undefined, why: string): Promise<void> {
  const isOurs = (run: Run | null) => session !== undefined && runningRound(run)?.turn.session === session;
  const run = project.store.latest();
  if (!run || !isOurs(run)) return;
  await project.store.update(run.id, (now) => ({ events: isOurs(now) ? interruption(now, why) : [] }));
}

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

/** With a run open, the hooks have made a pause of it. */
function questionOf(project: Project, cwd: string): string | undefined {
  const { exit } = isUnfinished(project.store.latest()) ? {} : takeExit({ ...project, cwd });
  return exit && exit.stop !== 'done' ? clip(exit.why, MAX_QUESTION) || 'no reason was given' : undefined;
}

/** Runs one manager to its end, or until a limit or the user halts it. No Codex is left when this returns. */
export async function runManager(watch: Watch, request: ExecRequest): Promise<ManagerEnd & { reachedModel: boolean }> {
  const { project, limits, tally, record } = watch;
  const lastHook = () => ifPresent(() => statSync(lastHookFile(project.repo.privateDir)).mtimeMs);
  const before = { lastHook: lastHook(), tokens: tally.tokens, round: project.store.latest()?.round?.agent };
  const ownSeconds = ownClock();
  let busyTicks = 0;

  function look(progress: ExecProgress): Ending | undefined {
    const run = project.store.latest();
    tally.tokens = before.tokens + progress.tokens;
    const hookBusy = hookAtWork(project);
    busyTicks = hookBusy ? busyTicks + 1 : 0;
    tally.observe(run, hookBusy);
    record.update({ tokens: tally.tokens, ...(isUnfinished(run) && { run: run.id }) });
    record.does(activityOf(run, progress, busyTicks));
    if (progress.reachedModel && lastHook() === before.lastHook) return UNCHECKED;
    if (watch.stopped.aborted) return STOPPED;
    if (ownSeconds({ run, hookBusy, working: progress.working }) > limits.managerTimeout) {
      return { cause: 'timeout', why: `the manager timed out after ${limits.managerTimeout} s (--manager-timeout)` };
    }
    // An audit costs no tokens, so work that is already paid for gets its verdict.
    return overTime(limits, tally.spent) ?? (hookBusy ? undefined : overTokens(limits, tally.spent));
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
    await codexEnds(project);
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
  const round = project.store.latest()?.round;
  const got =
    !round || round.agent === before.round ? 'none' : round.verdict === 'interrupted' ? 'interrupted' : 'judged';
  // The hooks could not even log this, and every further manager would be paid for in vain.
  if (got !== 'judged' && ourRun(project)?.status !== 'complete' && isFull(project.repo.privateDir)) {
    throw new InputError(`Nothing more could be recorded. Go on with ${advice('run --resume')}.`);
  }
  return {
    halt: late === UNCHECKED || late === STOPPED ? late : halt,
    failure,
    crash,
    question: questionOf(project, request.cwd),
    round: got,
    lastMessage: result.lastMessage,
    reachedModel: result.reachedModel,
  };
}
