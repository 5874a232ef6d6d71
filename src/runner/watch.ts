// What `run` does around a manager, whether Codex's hooks take the loop through its steps or `run` itself does.

import { type Ending, waitingMessage } from '../journal/calls.ts';
import { interruption } from '../journal/round-end.ts';
import { isUnfinished, type Run, runningRound } from '../journal/state.ts';
import type { RunnerMode } from '../loop/session/runner-mode.ts';
import { takeExit } from '../loop/session/stop.ts';
import type { Project } from '../project/project.ts';
import { isFull } from '../system/disk.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { clip } from '../system/text.ts';
import type { CallRecord } from './call-record.ts';
import type { Lease } from './control.ts';
import { type Limits, type ManagerEnd, overTime, overTokens, STOPPED } from './next-action.ts';
import type { Tally } from './progress.ts';

export const TICK_MS = 200;
const MAX_QUESTION = 2000;

/** What all the managers of one call share. */
export interface Watch {
  project: Project;
  lease: Lease;
  stopped: AbortSignal;
  limits: Limits;
  tally: Tally;
  record: CallRecord;
}

/** Runs one manager to its end, or until a limit or the user halts it. No agent is left when it returns. */
export type RunManager = (prompt: string, mode: RunnerMode) => Promise<ManagerEnd & { reachedModel: boolean }>;

/** The run that this call is about. While a new task waits for its own, the latest is someone else's. */
export function ourRun(project: Project): Run | null {
  return waitingMessage(project)?.opensRun ? null : project.store.latest();
}

/** Left to the hooks, any halt would go down as the user's Esc, and a halted audit as a failure. */
export async function closeRoundOf(project: Project, session: string | undefined, why: string): Promise<void> {
  const isOurs = (run: Run | null) => session !== undefined && runningRound(run)?.turn.session === session;
  const run = project.store.latest();
  if (!run || !isOurs(run)) return;
  await project.store.update(run.id, (now) => ({ events: isOurs(now) ? interruption(now, why) : [] }));
}

/** Tells the user and the call's record how things stand. `tokens` is all that the call has spent. */
export function publish({ tally, record }: Watch, run: Run | null, tokens: number, isChecking: boolean): void {
  tally.tokens = tokens;
  tally.observe(run, isChecking);
  record.update({ tokens, ...(isUnfinished(run) && { run: run.id }) });
}

/** Why a manager must be cut short now, after `ownSeconds` of its own. */
export function haltNow(
  { stopped, limits, tally }: Watch,
  ownSeconds: number,
  isChecking: boolean,
): Ending | undefined {
  if (stopped.aborted) return STOPPED;
  if (ownSeconds > limits.managerTimeout) {
    return { cause: 'timeout', why: `the manager timed out after ${limits.managerTimeout} s (--manager-timeout)` };
  }
  // An audit costs no tokens, so work that is already paid for gets its verdict.
  return overTime(limits, tally.spent) ?? (isChecking ? undefined : overTokens(limits, tally.spent));
}

/** With a run open, the hooks have made a pause of it. */
function questionOf(project: Project, cwd: string): string | undefined {
  const { exit } = isUnfinished(project.store.latest()) ? {} : takeExit({ ...project, cwd });
  return exit && exit.stop !== 'done' ? clip(exit.why, MAX_QUESTION) || 'no reason was given' : undefined;
}

/** What a manager in `cwd` has come to. `earlier` is the executor of the last round before it. */
export function outcomeOf(project: Project, cwd: string, earlier?: string): Pick<ManagerEnd, 'round' | 'question'> {
  const latest = project.store.latest()?.round;
  const round =
    !latest || latest.agent === earlier ? 'none' : latest.verdict === 'interrupted' ? 'interrupted' : 'judged';
  // The hooks could not even log this, and every further manager would be paid for in vain.
  if (round !== 'judged' && ourRun(project)?.status !== 'complete' && isFull(project.repo.privateDir)) {
    throw new InputError(`Nothing more could be recorded. Go on with ${advice('run --resume')}.`);
  }
  return { round, question: questionOf(project, cwd) };
}
