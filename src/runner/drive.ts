import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PLAN } from '../../templates/plan.ts';
import { readPolicy, requirePolicy } from '../config/policy.ts';
import { readMark } from '../git/run-worktrees.ts';
import type { Ending, Message } from '../journal/calls.ts';
import { usersCriteria } from '../journal/criteria.ts';
import type { RunEvent } from '../journal/events.ts';
import type { Run } from '../journal/state.ts';
import { awaitsBranch } from '../journal/state.ts';
import { planned } from '../loop/decide/plan.ts';
import { notifierOf } from '../loop/notifier.ts';
import { type Checklist, withUsersEdits } from '../plan/users-edits.ts';
import { latestCall, waitingMessage } from '../project/calls.ts';
import { leavePlan, takeUpPlan } from '../project/checklist-file.ts';
import { collectNotes } from '../project/notes.ts';
import type { Project } from '../project/project.ts';
import { closeDeadRound } from '../recovery/dead-rounds.ts';
import { describeChecklist } from '../report/plan.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { clip, oneLine } from '../system/text.ts';
import { CallRecord } from './call-record.ts';
import { type CallContext, ourRun, sandboxOf } from './context.ts';
import { activeRunner, takeLease } from './control.ts';
import { manage, type waitUntil } from './manage.ts';
import { type Limits, SETTLED, STOPPED } from './next-action.ts';
import type { Notify, startCallWatcher } from './notify.ts';
import { planOfCall } from './plan.ts';
import { type Progress, Tally } from './progress.ts';
import { resultOf } from './result.ts';
import type { Choices, Roles } from './roles.ts';
import { openingMessage, type RunRequest } from './start.ts';
import { deliver } from './worktree/deliver.ts';
import { prepare } from './worktree/prepare.ts';

export interface RunOptions extends RunRequest {
  /** The real path of `--plan`. */
  plan?: string;
  limits: Limits;
  models: Choices;
  /** What the user should know of the worktree. */
  remarks: string[];
}

/** All by which a call starts other programs, waits, and is interrupted. */
export interface Surroundings {
  /** Throws unless each agent can start. */
  requireRoles(project: Project, choices: Choices): Promise<Roles>;
  startCallWatcher: typeof startCallWatcher;
  waitUntil: typeof waitUntil;
  interruption(): AbortSignal;
}

/** What can be told without starting an agent. */
export function requireInstalled(project: Project): void {
  if (!project.installed) throw new InputError(`The kit is not installed here. Run ${advice('init')}.`);
  requirePolicy(readPolicy(project.root));
  notifierOf(project);
}

/** A run goes on in its own folder, since the sandbox lets its executors and checks write nowhere above that. */
function workingFolder(project: Project, run: Run | null): string {
  const folder = run && join(project.repo.root, run.dir);
  return folder && existsSync(folder) ? folder : project.cwd;
}

function warningsOf(
  project: Project,
  options: RunOptions,
  words: Message | undefined,
  waiting: Message | undefined,
): string[] {
  const {
    task,
    resume,
    remarks,
    limits: { maxRounds = 0 },
  } = options;
  const allowed = requirePolicy(readPolicy(project.root)).maxRounds;
  const brief = ({ text }: Message) => clip(oneLine(text), 100);
  return [
    ...remarks,
    words && words.text !== task?.text && `Taking up words that no run has had yet: ${brief(words)}`,
    waiting &&
      !resume &&
      waiting.text !== task?.text &&
      `This takes the place of the task that waited: ${brief(waiting)}`,
    maxRounds > allowed && `The policy's max_rounds will pause the run after ${allowed}, before --max-rounds.`,
  ].flatMap((warning) => warning || []);
}

/** What a call asks of a run that has opened. */
interface Amendment {
  words?: Message;
  commands: string[];
  checklist?: Checklist;
  /** The user's edits to their plan leave an item open. */
  hasOpenItems: boolean;
}

/** Puts it on the run's record. A complete run is reopened for it. */
async function amend(
  project: Project,
  run: Run,
  { words, commands, checklist, hasOpenItems }: Amendment,
): Promise<void> {
  await project.store.update(run.id, (now) => {
    const spoken = now.followUps.length;
    const done = usersCriteria(commands, now.criteria, now.doneIds, { round: 0, dir: now.dir, spoken });
    const reopens = now.status === 'complete' && (words !== undefined || done.length > 0 || hasOpenItems);
    const events: RunEvent[] = reopens ? [{ type: 'reopened' }] : [];
    if (done.length > 0) events.push({ type: 'required', done });
    // The words that come with a checklist are no leave to drop its items.
    if (checklist) events.push(...planned('user', now.plan, withUsersEdits(now.plan, [], checklist, spoken + 1)));
    return { events };
  });
  await collectNotes(project, run.id);
}

/** Gives why the call cannot go on, if a new worktree could not be got ready. */
async function getReady({ project, record, tally, stopped }: CallContext): Promise<Ending | undefined> {
  const mark = readMark(project.repo);
  if (!mark || mark.prepared) return undefined;
  record.does('preparing');
  try {
    tally.tell({ type: 'prepared', warnings: await prepare(project, mark, stopped) });
    return undefined;
  } catch (error) {
    if (stopped.aborted) return STOPPED;
    if (error instanceof InputError) return { cause: 'failed', why: error.message };
    throw error;
  }
}

/** One call of `run`. Says whether the run is complete. A fault in the set-up is thrown before any model is called. */
export async function drive(
  project: Project,
  options: RunOptions,
  around: Surroundings,
  listener: (progress: Progress) => void,
): Promise<boolean> {
  const { store } = project;
  const interrupted = around.interruption();
  requireInstalled(project);
  // Before the lease, which tells when a killed runner was last alive.
  if (!activeRunner(project)) await closeDeadRound(project);
  const lease = await takeLease(project);
  let record: CallRecord | undefined;
  let notify: Notify | undefined;
  let result: Progress | undefined;
  try {
    await closeDeadRound(project);
    const latest = store.latest();
    const waiting = waitingMessage(project);
    const { checklist, opening, hasOpenItems, remark } = await (options.resume
      ? planOfCall(project, options.plan, latest, waiting)
      : planOfCall(project, options.plan, null));
    const task = options.task ?? (checklist && { text: PLAN.task(checklist.file) });
    const message = openingMessage({ ...options, task }, latest, waiting, latestCall(project)?.question);
    const words = message?.opensRun ? { ...message, plan: opening } : message;
    const run = words?.opensRun ? null : latest;
    if (run?.status === 'complete' && (words || options.done || hasOpenItems) && store.isPruned(run.id)) {
      throw new InputError(
        `Run ${run.id} was pruned, so its checkpoints are gone. Leave out --resume to start a new run.`,
      );
    }
    const atWork = { ...project, cwd: workingFolder(project, run) };
    const roles = await around.requireRoles(atWork, options.models);

    const id = run?.id ?? null;
    const takesUp = options.resume && waiting !== undefined;
    record = await CallRecord.begin(project, { message: words ?? null, takesUp, run: id });
    if (run) await amend(project, run, { words, commands: options.done ?? [], checklist, hasOpenItems });
    else takeUpPlan(project);
    const isDone = ourRun(project)?.status === 'complete' || (awaitsBranch(ourRun(project)) && !words && !hasOpenItems);
    notify = isDone ? undefined : around.startCallWatcher(project, record.n);
    const tally = new Tally(store, listener);
    tally.tell({
      type: 'start',
      run: id,
      warnings: warningsOf(project, { ...options, task }, words, waiting).concat(remark ?? [], roles.warnings),
      plan: checklist && describeChecklist(checklist),
    });
    const stopped = AbortSignal.any([interrupted, lease.stopped]);
    const context = { project: atWork, roles, lease, tally, record, stopped, limits: options.limits };
    const ending = isDone ? SETTLED : ((await getReady(context)) ?? (await manage(context, around.waitUntil)));

    const ours = ourRun(project);
    if (!ours && opening) leavePlan(project, opening);
    const auditor =
      ours && !stopped.aborted && readMark(project.repo)
        ? { project: atWork, sandbox: sandboxOf(context), logs: store.logs(ours.id), turn: null, halted: stopped }
        : undefined;
    const delivery = await deliver(project, ours?.id, auditor);
    await record.end(ending);
    result = tally.tell(resultOf(project, ours?.id ?? null, ending, delivery));
    return ourRun(project)?.status === 'complete';
  } catch (error) {
    await record?.end({ cause: 'crashed', why: messageOf(error) });
    throw error;
  } finally {
    lease.release();
    await notify?.(result);
  }
}
