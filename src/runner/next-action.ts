import { type AgentRole, describeFailure } from '../hosts/model-failure.ts';
import { agentTitle } from '../hosts/worker.ts';
import type { Call, Ending } from '../journal/calls.ts';
import { type Run, runningRound } from '../journal/state.ts';
import { localTime } from '../report/calls.ts';
import { clip, count, oneLine } from '../system/text.ts';

/** Managers in a row that may start no round or time out. */
export const MAX_STALLS = 3;
const MAX_BACKOFF_SECONDS = 900;
const RESETS_BELIEVED = 3;
const MAX_LIMIT_POLL_SECONDS = 1800;

/** For one call of `run`. */
export interface Limits {
  maxRounds?: number;
  maxMinutes?: number;
  maxTokens?: number;
  /** Seconds. */
  managerTimeout: number;
  retries: number;
}

export interface Spent {
  rounds: number;
  seconds: number;
  tokens: number;
}

export const SETTLED: Ending = { cause: 'settled', why: '' };
export const STOPPED: Ending = { cause: 'stopped', why: 'the user stopped the run' };

export function overTime({ maxMinutes }: Limits, { seconds }: Spent): Ending | undefined {
  if (maxMinutes === undefined || seconds < maxMinutes * 60) return undefined;
  return { cause: 'budget', why: `the time budget of ${count(maxMinutes, 'minute')} is spent (--max-minutes)` };
}

export function overTokens({ maxTokens }: Limits, { tokens }: Spent): Ending | undefined {
  if (maxTokens === undefined || tokens < maxTokens) return undefined;
  return { cause: 'budget', why: `the budget of ${count(maxTokens, 'token')} is spent (--max-tokens)` };
}

export function overRounds({ maxRounds }: Limits, { rounds }: Spent): Ending | undefined {
  if (maxRounds === undefined || rounds < maxRounds) return undefined;
  return { cause: 'budget', why: `the budget of ${count(maxRounds, 'round')} is spent (--max-rounds)` };
}

/** How one manager's turn went. */
export interface ManagerEnd {
  /** Why the runner cut it short. */
  halt?: Ending;
  /** The model request that ended one of its agents. */
  failure?: NonNullable<Call['failure']>;
  /** Why an agent's program failed. */
  crash?: string;
  /** `judged`: its round came to a verdict. */
  round: 'none' | 'interrupted' | 'judged';
  lastMessage?: string;
  /** Why its last contract was refused. */
  refusal?: string;
  /** Its `stop: ask` or `stop: blocked`, where no run was open to be paused. */
  question?: string;
}

/** Since the last round that came to a verdict. Neither count clears the other, so no mix of the two goes on for ever. */
export interface Setbacks {
  failures: number;
  stalls: number;
  /** Usage limits in a row. They bound nothing, and only space the tries out. */
  limits: number;
}

export const NO_SETBACKS: Setbacks = { failures: 0, stalls: 0, limits: 0 };

export interface Retry {
  cause: 'failed' | 'timeout' | 'idle';
  why: string;
  waitSeconds: number;
}

/** For a usage limit to end. */
export interface Wait {
  role: AgentRole;
  why: string;
  until: string;
}

export type Action = { end: Ending } | { end?: undefined; setbacks: Setbacks; retry?: Retry; wait?: Wait };

export interface Situation {
  /** Null until a new task has opened its run. */
  run: Run | null;
  /** Whether the run has had the user's words, or their wish to resume. Until then the run's status is an old one. */
  heard: boolean;
  manager: ManagerEnd;
  setbacks: Setbacks;
  spent: Spent;
  /** Milliseconds since the epoch. */
  now: number;
}

/** A limit that names no end is tried again ever more rarely, and so is one that keeps coming back. */
function limitWait(resetsAt: string | undefined, earlier: number, now: number): number {
  const left = resetsAt ? Math.ceil((Date.parse(resetsAt) - now) / 1000) : 0;
  const polled = Math.min(60 * 2 ** earlier, MAX_LIMIT_POLL_SECONDS);
  return resetsAt && earlier < RESETS_BELIEVED ? Math.max(left, 0) + 1 : Math.max(left + 1, polled);
}

function afterFailure(why: string, { manager: { failure }, setbacks, spent, now }: Situation, limits: Limits): Action {
  if (failure?.kind === 'limit') {
    const waitSeconds = limitWait(failure.resetsAt, setbacks.limits, now);
    const until = new Date(now + waitSeconds * 1000).toISOString();
    if (overTime(limits, { ...spent, seconds: spent.seconds + waitSeconds })) {
      return { end: { cause: 'budget', why: `${why}. A wait until ${localTime(until)} would outlast --max-minutes` } };
    }
    return { setbacks: { ...setbacks, limits: setbacks.limits + 1 }, wait: { role: failure.role, why, until } };
  }
  const { failures } = setbacks;
  if (failures >= limits.retries)
    return { end: { cause: 'failed', why: `${why} (tried ${count(failures + 1, 'time')})` } };
  const waitSeconds = Math.min(2 ** (failures + 1), MAX_BACKOFF_SECONDS);
  return { setbacks: { ...setbacks, failures: failures + 1 }, retry: { cause: 'failed', why, waitSeconds } };
}

/** After a manager: end, or start another. What is done about the work itself is the loop's to decide. */
export function nextAction(situation: Situation, limits: Limits): Action {
  const { run, heard, manager, spent } = situation;
  const { halt, failure } = manager;
  const failed = failure ? describeFailure(failure.role, failure) : manager.crash;
  if (run?.status === 'complete' || run?.status === 'abandoned') return { end: SETTLED };
  if (halt && halt.cause !== 'timeout') return { end: halt };
  if (failure?.kind === 'lasting')
    return { end: { cause: 'failed', why: [failed, ...(failure.fix ? [failure.fix] : [])].join('. ') } };
  if (run?.status === 'paused' && heard) return { end: failed ? { cause: 'failed', why: failed } : SETTLED };
  const live = runningRound(run);
  if (live)
    return {
      end: { cause: 'taken-over', why: `another ${agentTitle(live.turn.agent)} session is running round ${live.n}` },
    };
  if (manager.question) return { end: { cause: 'idle', why: `the manager asks: ${manager.question}` } };
  const budget = overRounds(limits, spent) ?? overTokens(limits, spent) ?? overTime(limits, spent);
  if (budget) return { end: budget };

  const setbacks = manager.round === 'judged' ? NO_SETBACKS : situation.setbacks;
  if (failed && !halt) return afterFailure(failed, { ...situation, setbacks }, limits);
  if (!halt && manager.round !== 'none') return { setbacks };

  const claim = manager.lastMessage ? `. It said (not evidence): ${clip(oneLine(manager.lastMessage), 1000)}` : '';
  const refused = manager.refusal && `. Its contract was refused: ${clip(oneLine(manager.refusal), 400)}`;
  const stall = halt
    ? ({ cause: 'timeout', why: halt.why } as const)
    : ({ cause: 'idle', why: `the manager started no round${refused ?? claim}` } as const);
  // A second manager must not go on where the first may have put a question in plain words.
  if (!halt && !run) return { end: stall };
  const stalls = setbacks.stalls + 1;
  if (stalls >= MAX_STALLS) {
    return { end: { ...stall, why: `${MAX_STALLS} managers in a row got nowhere; the last time, ${stall.why}` } };
  }
  return { setbacks: { ...setbacks, stalls }, retry: { ...stall, waitSeconds: 0 } };
}
