import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UNATTENDED } from '../../templates/manager.ts';
import type { ExecRequest } from '../hosts/codex/exec.ts';
import type { ModelChoice } from '../hosts/codex/exec-roles.ts';
import { pathWarnings } from '../loop/notices.ts';
import { RUNNER_VARIABLE, type RunnerMode, runnerFolder } from '../loop/session/runner-mode.ts';
import { closeDeadRound, currentHistory } from '../recovery/dead-rounds.ts';
import { type Fault, faultFile } from '../run/hook-log.ts';
import { readPolicy, requirePolicy } from '../run/input/policy.ts';
import { collectNotes } from '../run/notes.ts';
import type { Project } from '../run/project.ts';
import { reportOf } from '../run/render/report.ts';
import type { Run } from '../run/state.ts';
import { InputError } from '../system/errors.ts';
import { tailLines } from '../system/line-tail.ts';
import { foldersWithin } from '../system/search-path.ts';
import { clip, oneLine } from '../system/text.ts';
import { takeLease } from './control.ts';
import { runManager, type Watch } from './manager.ts';
import { keepMessage, type Message, waitingMessage } from './message.ts';
import { type Ending, type Limits, NO_SETBACKS, nextAction, overTime, SETTLED, STOPPED } from './next-action.ts';
import { type Progress, Tally } from './progress.ts';
import { requireInstalled, roleOverrides, withoutProjectBins } from './readiness.ts';
import { openingMessage, type RunRequest } from './start.ts';
import { summarise } from './summary.ts';

export interface RunOptions extends RunRequest {
  limits: Limits;
  models: Record<'manager' | 'executor' | 'reviewer', ModelChoice>;
  /** Throws unless Codex would run the hooks. */
  requireHooks(): Promise<void>;
}

/** The run that this call is about. While a new task waits for its own, the latest is someone else's. */
function ourRun(project: Project): Run | null {
  return waitingMessage(project)?.opensRun ? null : project.store.latest();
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
    ...pathWarnings(foldersWithin(project.repo.root, process.env.PATH)),
  ];
}

/** `codex exec` shows no hook's warning, so the user hears of a fault only from us. */
function followFaults(project: Project): () => Fault[] {
  const newLines = tailLines(faultFile(project.repo.privateDir));
  newLines();
  return () => newLines().map((line) => JSON.parse(line));
}

async function backOff({ limits, tally, stopped }: Watch, seconds: number): Promise<Ending | undefined> {
  const until = tally.spent.seconds + seconds;
  while (tally.spent.seconds < until && !stopped.aborted && !overTime(limits, tally.spent)) await sleep(100);
  return stopped.aborted ? STOPPED : overTime(limits, tally.spent);
}

async function manage(watch: Watch, request: Omit<ExecRequest, 'prompt' | 'env'>): Promise<Ending> {
  const { project, tally, limits } = watch;
  let setbacks = NO_SETBACKS;
  let heard = false;
  const newFaults = followFaults(project);
  for (let waitSeconds = 0; ; ) {
    const halt = await backOff(watch, waitSeconds);
    if (halt) return halt;
    const words = waitingMessage(project);
    const mode: RunnerMode = words ? 'task' : heard ? 'continue' : 'resume';
    const prompt = words?.text ?? UNATTENDED.carryOn;
    const wasPaused = ourRun(project)?.status === 'paused';
    const manager = await runManager(watch, { ...request, prompt, env: { [RUNNER_VARIABLE]: mode } });
    for (const { hook, message } of newFaults()) tally.tell({ type: 'fault', hook, message });
    const run = ourRun(project);
    heard ||= words ? !waitingMessage(project) : manager.reachedModel || (wasPaused && run?.status === 'open');
    const action = nextAction({ run, heard, manager, setbacks, spent: tally.spent }, limits);
    if (action.end) return action.end;
    if (action.retry) tally.tell({ type: 'retry', ...action.retry });
    setbacks = action.setbacks;
    waitSeconds = action.retry?.waitSeconds ?? 0;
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
  process.env.PATH = withoutProjectBins(process.env.PATH ?? '', project.repo.root);
  const lease = await takeLease(project);
  try {
    await closeDeadRound(project);
    const before = store.latest();
    const words = openingMessage(options, before, waitingMessage(project));
    const reopens = words?.opensRun === false && before?.status === 'complete';
    if (reopens && store.isPruned(before.id)) {
      throw new InputError(
        `Run ${before.id} was pruned, so its checkpoints are gone. Leave out --resume to start a new run.`,
      );
    }
    const cwd = workingFolder(project, words?.opensRun ? null : before);
    const overrides = roleOverrides(project, options.models);
    await options.requireHooks();

    keepMessage(project, words);
    if (reopens) {
      await store.record(before.id, { type: 'reopened' });
      await collectNotes(project, before.id);
    }
    const tally = new Tally(before, listener);
    tally.tell({ type: 'start', run: ourRun(project)?.id ?? null, warnings: warningsOf(project, options, words) });
    const watch = {
      project,
      lease,
      tally,
      limits: options.limits,
      stopped: AbortSignal.any([interrupted, lease.stopped]),
    };
    const request = { ...options.models.manager, cwd, overrides, folder: runnerFolder(project) };
    const ending = ourRun(project)?.status === 'complete' ? SETTLED : await manage(watch, request);

    const id = ourRun(project)?.id;
    const history = id === undefined ? null : currentHistory(project, id);
    const status = history?.run.status ?? 'not-started';
    const summary = summarise(history, ending);
    tally.tell({ type: 'result', status, cause: ending.cause, summary, run: history && reportOf(history) });
    return status === 'complete';
  } finally {
    lease.release();
  }
}
