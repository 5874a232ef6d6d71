import { isSignedOut } from '../hosts/codex/exec-events.ts';
import { type Run, runningRound } from '../run/state.ts';
import { clip, count, oneLine } from '../system/text.ts';

/** Managers in a row that may start no round or time out. */
export const MAX_STALLS = 3;
const MAX_BACKOFF_SECONDS = 900;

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

/** Why the runner ends. `settled`: the run itself is complete, paused or abandoned, and says why. */
export interface Ending {
  cause: 'settled' | 'stopped' | 'budget' | 'failed' | 'timeout' | 'idle' | 'unchecked' | 'taken-over';
  why: string;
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

function overRounds({ maxRounds }: Limits, { rounds }: Spent): Ending | undefined {
  if (maxRounds === undefined || rounds < maxRounds) return undefined;
  return { cause: 'budget', why: `the budget of ${count(maxRounds, 'round')} is spent (--max-rounds)` };
}

/** How one manager's turn went. */
export interface ManagerEnd {
  /** Why the runner cut it short. */
  halt?: Ending;
  /** A model request of any of its threads failed, or Codex itself did. */
  failure?: string;
  /** `judged`: its round came to a verdict. */
  round: 'none' | 'interrupted' | 'judged';
  lastMessage?: string;
}

/** Since the last round that came to a verdict. Neither count clears the other, so no mix of the two goes on for ever. */
export interface Setbacks {
  failures: number;
  stalls: number;
}

export const NO_SETBACKS: Setbacks = { failures: 0, stalls: 0 };

export interface Retry {
  cause: 'failed' | 'timeout' | 'idle';
  why: string;
  waitSeconds: number;
}

export type Action = { end: Ending } | { end?: undefined; setbacks: Setbacks; retry?: Retry };

export interface Situation {
  /** Null until a new task has opened its run. */
  run: Run | null;
  /** Whether the hooks have had the user's words, or their wish to resume. Until then the run's status is an old one. */
  heard: boolean;
  manager: ManagerEnd;
  setbacks: Setbacks;
  spent: Spent;
}

/** After a manager: end, or start another. What is done about the work itself is the hooks' to decide. */
export function nextAction({ run, heard, manager, setbacks, spent }: Situation, limits: Limits): Action {
  const { halt, failure } = manager;
  if (run?.status === 'complete' || run?.status === 'abandoned') return { end: SETTLED };
  if (halt && halt.cause !== 'timeout') return { end: halt };
  if (run?.status === 'paused' && heard) return { end: failure ? { cause: 'failed', why: failure } : SETTLED };
  const live = runningRound(run);
  if (live) return { end: { cause: 'taken-over', why: `another Codex session is running round ${live.n}` } };
  const budget = overRounds(limits, spent) ?? overTokens(limits, spent) ?? overTime(limits, spent);
  if (budget) return { end: budget };

  const { failures, stalls } = manager.round === 'judged' ? NO_SETBACKS : setbacks;
  if (failure && !halt) {
    if (isSignedOut(failure)) return { end: { cause: 'failed', why: `${failure}. Sign in with \`codex login\`` } };
    if (failures >= limits.retries) {
      return { end: { cause: 'failed', why: `${failure} (tried ${count(failures + 1, 'time')})` } };
    }
    const waitSeconds = Math.min(2 ** (failures + 1), MAX_BACKOFF_SECONDS);
    return { setbacks: { failures: failures + 1, stalls }, retry: { cause: 'failed', why: failure, waitSeconds } };
  }
  if (!halt && manager.round !== 'none') return { setbacks: { failures, stalls } };

  const claim = manager.lastMessage ? `. It said (not evidence): ${clip(oneLine(manager.lastMessage), 1000)}` : '';
  const stall = halt
    ? ({ cause: 'timeout', why: halt.why } as const)
    : ({ cause: 'idle', why: `the manager started no round${claim}` } as const);
  // Before a run opens, the hooks keep no `stop: ask`. A second manager must not go on where the first had a question.
  if (!halt && !run) return { end: stall };
  if (stalls + 1 >= MAX_STALLS) {
    return { end: { ...stall, why: `${MAX_STALLS} managers in a row got nowhere; the last time, ${stall.why}` } };
  }
  return { setbacks: { failures, stalls: stalls + 1 }, retry: { ...stall, waitSeconds: 0 } };
}
