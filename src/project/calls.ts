// A worktree's calls of `run`, gathered from its journals.

import type { Call, Ending, Message, RecordedCall } from '../journal/calls.ts';
import type { RunEvent } from '../journal/events.ts';
import { isUnfinished, mayTakeBack } from '../journal/state.ts';
import { attempt } from '../system/errors.ts';
import { isAlive } from '../system/liveness.ts';
import { format2Calls, withdrawFormat2Call } from './format-2-calls.ts';
import type { Project } from './project.ts';

interface FoundCall extends RecordedCall {
  journal?: string;
  /** The latest run when its journal was opened. */
  after: string | null;
}

/** A task that has opened no run. */
export interface UnopenedTask {
  /** The latest run when it was given. */
  after: string | null;
  /** The commands of `--done`. */
  done: string[];
  /** The call that it came with, and those that took it up. */
  calls: Call[];
}

export interface Calls {
  /** Changes whenever a call starts, finds its run or ends, and when its message stops waiting. */
  stamp: string;
  /** Oldest first. Those that led up to a run count as that run's. */
  all: Call[];
  latest: Call | null;
  /** The latest call's message, if no run has had it yet. With `opensRun`, the latest run is not that call's. */
  waiting: Message | undefined;
  /** Oldest first. */
  tasks: UnopenedTask[];
}

const KILLED: Ending = { cause: 'killed', why: 'the runner was killed, or its machine went down' };

const hasDied = ({ ending, runner }: RecordedCall): boolean => !ending && !isAlive(runner);

function recorded(project: Project): FoundCall[] {
  const ids = project.store.folders();
  const inJournals = ids.flatMap((journal, index) =>
    project.store.calls(journal).map((call) => ({ ...call, journal, after: ids[index - 1] ?? null })),
  );
  return [...format2Calls(project), ...inJournals].sort((one, other) => one.n - other.n);
}

function asTheyStand(project: Project): FoundCall[] {
  const first = recorded(project);
  const dead = first.filter(hasDied).map(({ n }) => n);
  // One may have ended well since it was read.
  const calls = (dead.length > 0 ? recorded(project) : first).map((call) =>
    dead.includes(call.n) && !call.ending ? { ...call, ending: KILLED, doing: null, endedAt: call.seenAt } : call,
  );
  let later: FoundCall | undefined;
  for (const call of calls.toReversed()) {
    if (later?.takesUp) call.run ??= later.run;
    later = call;
  }
  return calls;
}

function shown({ n, run, message, startedAt, endedAt, ending, doing, question, failure, tokens }: RecordedCall): Call {
  const seconds = Math.round(((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)) / 1000);
  const task = message?.text ?? null;
  return { n, run, task, startedAt, endedAt, ending, doing, question, failure, usage: { tokens, seconds } };
}

/** A follow-up is for the latest run alone, and a new task gives way to a run that the user has taken up again. */
function messageWaitingIn({ store }: Project, call: RecordedCall | undefined): Message | undefined {
  if (!call?.waits || !call.message) return undefined;
  const stands = call.message.opensRun
    ? !isUnfinished(attempt(() => store.latest()) ?? null)
    : call.run === store.latestId();
  return stands ? call.message : undefined;
}

export function readCalls(project: Project): Calls {
  const calls = asTheyStand(project);
  const tasks: UnopenedTask[] = [];
  for (const call of calls.filter(({ run }) => run === null)) {
    if (!call.takesUp) tasks.push({ after: call.after, done: call.message?.done ?? [], calls: [] });
    tasks.at(-1)?.calls.push(shown(call));
  }
  const all = calls.map(shown);
  const [latest, waiting] = [all.at(-1) ?? null, messageWaitingIn(project, calls.at(-1))];
  return {
    stamp: `${latest?.n}:${latest?.run}:${latest?.endedAt}:${waiting !== undefined}`,
    all,
    latest,
    waiting,
    tasks,
  };
}

export const latestCall = (project: Project): Call | null => readCalls(project).latest;

export const nextCallNumber = (project: Project): number => (latestCall(project)?.n ?? 0) + 1;

export const waitingMessage = (project: Project): Message | undefined => readCalls(project).waiting;

/** Gives up the waiting message, and says whether there was one. No runner may be at work. */
export async function withdrawMessage(project: Project): Promise<boolean> {
  const call = waitingMessage(project) && asTheyStand(project).at(-1);
  if (!call) return false;
  if (call.journal) await project.store.recordCall(call.journal, { type: 'withdrawn' });
  else withdrawFormat2Call(project, call);
  return true;
}

/** Withdraws a follow-up that no work rests on, whether or not a manager has had it. A run that it reopened is complete again. */
export async function withdrawFollowUp(project: Project, id: string): Promise<boolean> {
  const waited = await withdrawMessage(project);
  const { events } = await project.store.update(id, (run): { events: RunEvent[] } => ({
    events: mayTakeBack(run) ? [{ type: 'taken-back' }] : [],
  }));
  return waited || events.length > 0;
}

/** Gives up a task that has opened no run. */
export const withdrawTask = async (project: Project): Promise<boolean> =>
  Boolean(waitingMessage(project)?.opensRun) && withdrawMessage(project);
