import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UNATTENDED } from '../../templates/manager.ts';
import type { ExecRequest } from '../hosts/codex/exec.ts';
import type { ModelChoice } from '../hosts/codex/exec-roles.ts';
import { RUNNER_VARIABLE, type RunnerMode, runnerFolder } from '../loop/session/runner-mode.ts';
import { closeDeadRound, currentHistory } from '../recovery/dead-rounds.ts';
import { type Ending, latestCall, type Message, waitingMessage } from '../run/calls.ts';
import { type Fault, faultFile, parseFault } from '../run/hook-log.ts';
import { readPolicy, requirePolicy } from '../run/input/policy.ts';
import { collectNotes } from '../run/notes.ts';
import type { Project } from '../run/project.ts';
import { reportOf } from '../run/render/report.ts';
import type { Run } from '../run/state.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { tailLines } from '../system/line-tail.ts';
import { clip, oneLine } from '../system/text.ts';
import { CallRecord } from './call-record.ts';
import { takeLease } from './control.ts';
import { ourRun, runManager, type Watch } from './manager.ts';
import { type Limits, NO_SETBACKS, nextAction, overTime, SETTLED, STOPPED } from './next-action.ts';
import { type Progress, Tally } from './progress.ts';
import { requireInstalled, roleOverrides } from './readiness.ts';
import { openingMessage, type RunRequest } from './start.ts';
import { summarise } from './summary.ts';

export interface RunOptions extends RunRequest {
  limits: Limits;
  models: Record<'manager' | 'executor' | 'reviewer', ModelChoice>;
  /** Throws unless Codex would run the hooks. */
  requireHooks(): Promise<void>;
}

/** A run goes on in its own folder, since the sandbox lets its executors and checks write nowhere above that. */
function workingFolder(project: Project, run: Run | null): string {
  const folder = run && join(project.repo.root, run.dir);
  return folder && existsSync(folder) ? folder : project.cwd;
}

function warningsOf(
  project: Project,
  { task, limits: { maxRounds = 0 } }: RunOptions,
  words: Message | undefined,
): string[] {
  const allowed = requirePolicy(readPolicy(project.root)).maxRounds;
  return [
    ...(words && words.text !== task
      ? [`Taking up words that no run has had yet: ${clip(oneLine(words.text), 100)}`]
      : []),
    ...(maxRounds > allowed
      ? [`The policy's max_rounds will pause the run after ${allowed}, before --max-rounds.`]
      : []),
  ];
}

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

async function manage(watch: Watch, request: Omit<ExecRequest, 'prompt' | 'env'>): Promise<Ending> {
  const { project, tally, limits, record } = watch;
  let setbacks = NO_SETBACKS;
  let heard = false;
  let waited = false;
  const newFaults = followFaults(project);
  for (let until: string | undefined; ; ) {
    const halt = await waitUntil(watch, until);
    if (halt) return halt;
    const status = ourRun(project)?.status;
    // In hours of waiting the user may have edited files, or taken the run on in plain `codex`.
    if (waited && heard && status !== 'open') return SETTLED;
    const words = waitingMessage(project);
    const mode: RunnerMode = words ? 'task' : heard && !waited ? 'continue' : 'resume';
    const prompt = words?.text ?? UNATTENDED.carryOn;
    const manager = await runManager(watch, { ...request, prompt, env: { [RUNNER_VARIABLE]: mode } });
    for (const { hook, message } of newFaults()) tally.tell({ type: 'fault', hook, message });
    const run = ourRun(project);
    record.update({ run: run?.id ?? null, failure: manager.failure ?? null, question: manager.question ?? null });
    if (manager.failure?.kind === 'limit' && manager.round === 'interrupted') tally.refundRound();
    heard ||= words
      ? !waitingMessage(project)
      : manager.reachedModel || (status === 'paused' && run?.status === 'open');
    const action = nextAction({ run, heard, manager, setbacks, spent: tally.spent, now: Date.now() }, limits);
    if (action.end) return action.end;
    const { retry, wait } = action;
    if (retry) tally.tell({ type: 'retry', ...retry });
    if (wait) tally.tell({ type: 'wait', ...wait });
    setbacks = action.setbacks;
    waited = wait !== undefined;
    until = retry?.waitSeconds ? new Date(Date.now() + retry.waitSeconds * 1000).toISOString() : wait?.until;
  }
}

/**
 * Gives the run one fresh manager after another until it, a limit or the user ends that. Says whether the run is
 * complete. A fault in the set-up is thrown before any model is called.
 */
export async function drive(
  project: Project,
  options: RunOptions,
  interrupted: AbortSignal,
  listener: (progress: Progress) => void,
): Promise<boolean> {
  const { store } = project;
  requireInstalled(project);
  const lease = await takeLease(project);
  let record: CallRecord | undefined;
  try {
    await closeDeadRound(project);
    const before = store.latest();
    const waiting = waitingMessage(project);
    const words = openingMessage(options, before, waiting, latestCall(project)?.question);
    const reopens = words?.opensRun === false && before?.status === 'complete';
    if (reopens && store.isPruned(before.id)) {
      throw new InputError(
        `Run ${before.id} was pruned, so its checkpoints are gone. Leave out --resume to start a new run.`,
      );
    }
    const cwd = workingFolder(project, words?.opensRun ? null : before);
    const overrides = roleOverrides(project, options.models);
    await options.requireHooks();

    const run = words?.opensRun ? null : (before?.id ?? null);
    record = new CallRecord(project, { message: words, takesUp: options.resume && waiting !== undefined, run });
    if (reopens) {
      await store.record(before.id, { type: 'reopened' });
      await collectNotes(project, before.id);
    }
    const tally = new Tally(store, listener);
    tally.tell({ type: 'start', run, warnings: warningsOf(project, options, words) });
    const watch = {
      project,
      lease,
      tally,
      record,
      limits: options.limits,
      stopped: AbortSignal.any([interrupted, lease.stopped]),
    };
    const request = { ...options.models.manager, cwd, overrides, folder: runnerFolder(project) };
    const ending = ourRun(project)?.status === 'complete' ? SETTLED : await manage(watch, request);
    record.end(ending);

    const id = ourRun(project)?.id;
    const history = id === undefined ? null : currentHistory(project, id);
    const status = history?.run.status ?? 'not-started';
    const summary = summarise(history, ending);
    tally.tell({ type: 'result', status, cause: ending.cause, summary, run: history && reportOf(history) });
    return status === 'complete';
  } catch (error) {
    record?.end({ cause: 'crashed', why: messageOf(error) });
    throw error;
  } finally {
    lease.release();
  }
}
