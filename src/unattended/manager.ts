import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Exec, type ExecProgress, type ExecRequest, startExec } from '../hosts/codex/exec.ts';
import { hookAtWork, hooksEnd } from '../loop/session/runner-mode.ts';
import { endTurn } from '../loop/session/turn-end.ts';
import { closeDeadRound } from '../recovery/dead-rounds.ts';
import { lastHookFile } from '../run/hook-log.ts';
import type { Project } from '../run/project.ts';
import { interruption } from '../run/round-end.ts';
import { type Run, runningRound } from '../run/state.ts';
import { publishMemory } from '../run/state-folder.ts';
import { ifPresent } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Lease } from './control.ts';
import { type Ending, type Limits, type ManagerEnd, overTime, overTokens, STOPPED } from './next-action.ts';
import { ownClock } from './own-clock.ts';
import type { Tally } from './progress.ts';

const TICK_MS = 200;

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
}

/** Left to the hooks, any halt would go down as the user's Esc, and a halted audit as a failure. */
async function closeRoundOf(project: Project, session: string | undefined, why: string): Promise<void> {
  const isOurs = (run: Run | null) => session !== undefined && runningRound(run)?.turn.session === session;
  const run = project.store.latest();
  if (!run || !isOurs(run)) return;
  await project.store.update(run.id, (now) => ({ events: isOurs(now) ? interruption(now, why) : [] }));
}

function failureOf({ failure, subagentFailure, crash }: ExecProgress & { crash?: string }): string | undefined {
  const short = (text: string) => clip(oneLine(text), 400).replace(/\.$/, '');
  if (failure) return `the manager's model request failed: ${short(failure)}`;
  return crash ?? (subagentFailure && `a subagent's model request failed: ${short(subagentFailure)}`);
}

/** Runs one manager to its end, or until a limit or the user halts it. No Codex is left when this returns. */
export async function runManager(watch: Watch, request: ExecRequest): Promise<ManagerEnd & { reachedModel: boolean }> {
  const { project, limits, tally } = watch;
  const lastHook = () => ifPresent(() => statSync(lastHookFile(project.repo.privateDir)).mtimeMs);
  const before = { lastHook: lastHook(), tokens: tally.tokens, round: project.store.latest()?.round?.agent };
  const ownSeconds = ownClock();

  function look(progress: ExecProgress): Ending | undefined {
    const run = project.store.latest();
    tally.tokens = before.tokens + progress.tokens;
    tally.observe(run);
    if (progress.reachedModel && lastHook() === before.lastHook) return UNCHECKED;
    if (watch.stopped.aborted) return STOPPED;
    const hookBusy = hookAtWork(project);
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
      const halt = look(codex.progress());
      if (halt) return halt;
    }
    return undefined;
  }

  const codex = startExec(request);
  let halt: Ending | undefined;
  try {
    watch.lease.track(codex.keeper);
    halt = await haltOf(codex);
    if (halt) await closeRoundOf(project, codex.progress().session, halt.why);
  } finally {
    codex.stop();
    await codex.ended;
    await hooksEnd(project);
  }

  const result = await codex.ended;
  const failure = halt ? undefined : failureOf(result);
  await closeRoundOf(project, result.session, halt?.why ?? failure ?? 'its Codex session ended');
  await closeDeadRound(project);
  // Only now is no agent left to edit, so what changes from here on is the user's.
  if (result.session && result.reachedModel) await endTurn(project, result.session);
  await publishMemory(project);
  const late = look(result);
  const round = project.store.latest()?.round;
  return {
    halt: late === UNCHECKED || late === STOPPED ? late : halt,
    failure,
    round: !round || round.agent === before.round ? 'none' : round.verdict === 'interrupted' ? 'interrupted' : 'judged',
    lastMessage: result.lastMessage,
    reachedModel: result.reachedModel,
  };
}
