import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../journal/calls.ts';
import { waitingMessage } from '../project/calls.ts';
import { type Fault, faultFile, parseFault, recordFault } from '../project/hook-log.ts';
import type { Project } from '../project/project.ts';
import { witnessSleep } from '../recovery/sleep.ts';
import { messageOf } from '../system/errors.ts';
import { tailLines } from '../system/line-tail.ts';
import { TICK_MS } from './agents.ts';
import { type CallContext, ourRun } from './context.ts';
import { runManager } from './manager.ts';
import { NO_SETBACKS, nextAction, overTime, SETTLED, STOPPED } from './next-action.ts';
import { deliver } from './worktree/deliver.ts';

/** A headless agent shows no hook's warning, so the user hears of a fault only from us. */
function followFaults(project: Project): () => Fault[] {
  const newLines = tailLines(faultFile(project.repo.privateDir));
  newLines();
  return () => newLines().flatMap(parseFault);
}

/** By the wall clock, because a usage limit ends at its time whether or not this machine has been asleep. */
export async function waitUntil(until: string, isHalted: () => boolean): Promise<void> {
  while (Date.now() < Date.parse(until) && !isHalted()) await sleep(TICK_MS);
}

/** Gives the run one fresh manager after another, until it, a limit or the user ends that. */
export async function manage(context: CallContext, pause: typeof waitUntil): Promise<Ending> {
  const { project, tally, limits, record, stopped } = context;
  const haltNow = () => (stopped.aborted ? STOPPED : overTime(limits, tally.spent));
  let setbacks = NO_SETBACKS;
  let heard = false;
  let waited = false;
  const newFaults = followFaults(project);
  witnessSleep(project, (error) => recordFault(project.repo.privateDir, 'wake', messageOf(error)));
  for (let until: string | undefined; ; ) {
    if (until) {
      record.does('waiting', until);
      await pause(until, () => haltNow() !== undefined);
    }
    const halt = haltNow();
    if (halt) return halt;
    // In hours of waiting the user may have edited files, or taken the run on in a session of their own.
    if (waited && heard && ourRun(project)?.status !== 'open') return SETTLED;
    const words = waitingMessage(project);
    const manager = await runManager(context, { words, afterUser: words !== undefined || !heard || waited });
    for (const { hook, message } of newFaults()) tally.tell({ type: 'fault', hook, message });
    const run = ourRun(project);
    record.update({ run: run?.id ?? null, failure: manager.failure ?? null, question: manager.question ?? null });
    if (manager.failure?.kind === 'limit' && manager.round === 'interrupted') tally.refundRound();
    heard ||= !waitingMessage(project);
    const action = nextAction({ run, heard, manager, setbacks, spent: tally.spent, now: Date.now() }, limits);
    if (action.end) return action.end;
    if (manager.round === 'judged') await deliver(project, run?.id);
    const { retry, wait } = action;
    if (retry) tally.tell({ type: 'retry', ...retry });
    if (wait) tally.tell({ type: 'wait', ...wait });
    setbacks = action.setbacks;
    waited = wait !== undefined;
    until = retry?.waitSeconds ? new Date(Date.now() + retry.waitSeconds * 1000).toISOString() : wait?.until;
  }
}
