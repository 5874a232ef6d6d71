// Each call of `run` has a file of its own, which its runner alone writes. A call can come before its run, and so
// before any journal.

import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentRole, ModelFailure } from '../hosts/model-failure.ts';
import type { Plan } from '../plan/plan.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { isAlive, type ProcessId } from '../system/liveness.ts';
import { readStored } from '../system/stored-json.ts';
import type { Run } from './state.ts';

/** Why a call ends. `settled`: the run itself is complete, paused or abandoned, and says why. */
export interface Ending {
  cause:
    | 'settled'
    | 'stopped'
    | 'budget'
    | 'failed'
    | 'timeout'
    | 'idle'
    | 'unchecked'
    | 'taken-over'
    | 'crashed'
    | 'killed';
  why: string;
}

export interface Activity {
  /** `preparing`: a new worktree. `checking`: a hook runs commands. `waiting`: for a usage limit to end, or before a retry. */
  what: 'preparing' | 'planning' | 'executing' | 'checking' | 'reviewing' | 'waiting';
  since: string;
  /** For `waiting`. */
  until?: string;
}

/** A task or a follow-up that no journal holds yet. */
export interface Message {
  text: string;
  /** Whether it is for a run of its own, or for the latest. */
  opensRun: boolean;
  /** The latest run when it was said, and how many follow-ups that had. */
  after: { run: string | null; followUps: number };
  /** The commands of `--done`, for the run that it is to open. */
  done?: string[];
  /** Likewise, the items of `--plan`. */
  plan?: Plan;
}

/** The shape of a call in `status --json`, which is public: add to it, and take nothing away. */
export interface Call {
  /** From 1, in each worktree. */
  n: number;
  /** The run that it worked on; null while its task has opened none. */
  run: string | null;
  /** The user's words that it was to pass on, with any that earlier calls could not. Null if it only went on. */
  task: string | null;
  startedAt: string;
  /** Null while it is at work, as is `ending`. For a runner that was killed, its last sign of life. */
  endedAt: string | null;
  ending: Ending | null;
  /** Null once it has ended. */
  doing: Activity | null;
  /** What a manager asked, or was blocked by, before a run had opened. After that it is the run's `pause`. */
  question: string | null;
  /** The latest failed model request, unless a manager has since got through without one. */
  failure: (ModelFailure & { role: AgentRole }) | null;
  /** All its agents' tokens, and its whole time, waits included. */
  usage: { tokens: number; seconds: number };
}

export interface StoredCall extends Omit<Call, 'task' | 'usage'> {
  runner: ProcessId;
  message: Message | null;
  /** Whether its message began with an earlier call. */
  takesUp: boolean;
  /** The user has given its message up. */
  dropped?: true;
  tokens: number;
}

/** Where a worktree's calls are. A `Project` is one. */
type Place = { repo: { privateDir: string } };
export type CallStore = Place & { store: { latest(): Run | null } };

const KILLED: Ending = { cause: 'killed', why: 'the runner was killed, or its machine went down' };

const folderOf = ({ repo }: Place): string => join(repo.privateDir, 'calls');
const fileOf = (place: Place, n: number): string => join(folderOf(place), `${n}.json`);

function numbers(place: Place): number[] {
  const names = ifPresent(() => readdirSync(folderOf(place))) ?? [];
  return names.flatMap((name) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : [])).sort((a, b) => a - b);
}

export const nextCallNumber = (place: Place): number => (numbers(place).at(-1) ?? 0) + 1;

export function saveCall(place: Place, call: StoredCall): void {
  mkdirSync(folderOf(place), { recursive: true });
  writeAtomic(fileOf(place, call.n), JSON.stringify(call), { flush: true });
}

/** A file that cannot be read hides one call, and stands in the way of nothing. */
function stored(place: Place, n = numbers(place).at(-1)): StoredCall | undefined {
  return n === undefined ? undefined : readStored<StoredCall>(fileOf(place, n), ({ runner }) => Boolean(runner));
}

function asItStands(place: Place, call: StoredCall): StoredCall {
  if (call.ending || isAlive(call.runner)) return call;
  // It may have ended well since the file was read.
  const last = stored(place, call.n) ?? call;
  if (last.ending) return last;
  return { ...last, ending: KILLED, doing: null, endedAt: statSync(fileOf(place, call.n)).mtime.toISOString() };
}

function shown({ n, run, message, startedAt, endedAt, ending, doing, question, failure, tokens }: StoredCall): Call {
  const seconds = Math.round(((endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)) / 1000);
  const task = message?.text ?? null;
  return { n, run, task, startedAt, endedAt, ending, doing, question, failure, usage: { tokens, seconds } };
}

function allStored(place: Place): StoredCall[] {
  const calls = numbers(place)
    .flatMap((n) => stored(place, n) ?? [])
    .map((call) => asItStands(place, call));
  let later: StoredCall | undefined;
  for (const call of calls.toReversed()) {
    if (later?.takesUp) call.run ??= later.run;
    later = call;
  }
  return calls;
}

/** This worktree's calls of `run`, oldest first. Those that led up to a run count as that run's. */
export const readCalls = (place: Place): Call[] => allStored(place).map(shown);

/** A task that has opened no run. */
export interface UnopenedTask {
  /** The latest run when it was given. */
  after: string | null;
  /** The call that it came with, and those that took it up. */
  calls: Call[];
}

/** Oldest first. */
export function unopenedTasks(place: Place): UnopenedTask[] {
  const tasks: UnopenedTask[] = [];
  for (const call of allStored(place).filter(({ run }) => run === null)) {
    if (!call.takesUp) tasks.push({ after: call.message?.after.run ?? null, calls: [] });
    tasks.at(-1)?.calls.push(shown(call));
  }
  return tasks;
}

/** The last of `readCalls`, at a cost that does not grow. */
export function latestCall(place: Place): Call | null {
  const call = stored(place);
  return call ? shown(asItStands(place, call)) : null;
}

export const markOf = (run: Run | null): Message['after'] => ({
  run: run?.id ?? null,
  followUps: run?.followUps.length ?? 0,
});

/** A message stops waiting once the journal has anything newer from the user: this one, or a later one sent in a session. */
export function stillWaiting(message: Message | undefined, run: Run | null): Message | undefined {
  const now = markOf(run);
  return message?.after.run === now.run && message.after.followUps === now.followUps ? message : undefined;
}

/** The latest call's message, if no run has had it yet. With `opensRun`, the latest run is not that call's. */
export function waitingMessage(project: CallStore): Message | undefined {
  const call = stored(project);
  return call?.message && !call.dropped ? stillWaiting(call.message, project.store.latest()) : undefined;
}

/** Gives up the waiting message, and says whether there was one. No runner may be at work. */
export function dropWaitingMessage(project: CallStore): boolean {
  const call = waitingMessage(project) && stored(project);
  if (call) saveCall(project, { ...asItStands(project, call), dropped: true });
  return Boolean(call);
}

/** The same, but only for a task that has opened no run. */
export const dropWaitingTask = (project: CallStore): boolean =>
  Boolean(waitingMessage(project)?.opensRun) && dropWaitingMessage(project);
