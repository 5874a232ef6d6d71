import { setTimeout as sleep } from 'node:timers/promises';
import { UNATTENDED } from '../../templates/manager.ts';
import { type Ending, waitingMessage } from '../journal/calls.ts';
import type { RunnerMode } from '../loop/session/runner-mode.ts';
import { type Fault, faultFile, parseFault } from '../project/hook-log.ts';
import type { Project } from '../project/project.ts';
import { tailLines } from '../system/line-tail.ts';
import { NO_SETBACKS, nextAction, overTime, SETTLED, STOPPED } from './next-action.ts';
import { ourRun, type RunManager, type Watch } from './watch.ts';
import { deliver } from './worktree/deliver.ts';

/** `codex exec` shows no hook's warning, so the user hears of a fault only from us. */
function followFaults(project: Project): () => Fault[] {
  const newLines = tailLines(faultFile(project.repo.privateDir));
  newLines();
  return () => newLines().flatMap(parseFault);
}

/** By the wall clock, because a usage limit ends at its time whether or not this machine has been asleep. */
async function waitUntil({ limits, tally, stopped, record }: Watch, until?: string): Promise<Ending | undefined> {
  if (until) record.does('waiting', until);
  const halt = () => (stopped.aborted ? STOPPED : overTime(limits, tally.spent));
  while (until && Date.now() < Date.parse(until) && !halt()) await sleep(200);
  return halt();
}

/** Gives the run one fresh manager after another, until it, a limit or the user ends that. */
export async function manage(watch: Watch, runManager: RunManager): Promise<Ending> {
  const { project, tally, limits, record } = watch;
  let setbacks = NO_SETBACKS;
  let heard = false;
  let waited = false;
  const newFaults = followFaults(project);
  for (let until: string | undefined; ; ) {
    const halt = await waitUntil(watch, until);
    if (halt) return halt;
    const status = ourRun(project)?.status;
    // In hours of waiting the user may have edited files, or taken the run on in a session of their own.
    if (waited && heard && status !== 'open') return SETTLED;
    const words = waitingMessage(project);
    const mode: RunnerMode = words ? 'task' : heard && !waited ? 'continue' : 'resume';
    const manager = await runManager(words?.text ?? UNATTENDED.carryOn, mode);
    for (const { hook, message } of newFaults()) tally.tell({ type: 'fault', hook, message });
    const run = ourRun(project);
    record.update({ run: run?.id ?? null, failure: manager.failure ?? null, question: manager.question ?? null });
    if (manager.failure?.kind === 'limit' && manager.round === 'interrupted') tally.refundRound();
    heard ||= words
      ? !waitingMessage(project)
      : manager.reachedModel || (status === 'paused' && run?.status === 'open');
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
